// The vendor's api_statistic: the time spent in each kind of host call.
#pragma once

#include <vector>

#include "host/analysis.hpp"
#include "record/profile.hpp"

namespace npupipe::actors {

class ApiStatistic final : public Analysis {
public:
    /// Spans from before profiling started that are kept in case a model's load turns out to enclose them.
    static constexpr std::size_t max_early_spans = 1 << 17;

    ApiStatistic(std::int64_t start_ns, core::Names& names);

    void on_spans(std::span<const npupipe_span> spans) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    struct Group {
        core::Name name;
        core::Name level;
        Durations durations;
        __uint128_t sum_of_squares = 0;
    };

    void add(const npupipe_span& span);
    void add_early_spans_in(const npupipe_span& load);

    std::int64_t start_ns_;
    core::Name communication_;
    core::Name model_load_;
    std::vector<std::vector<Group>> by_name_id_;
    std::vector<npupipe_span> early_;
};

}  // namespace npupipe::actors
