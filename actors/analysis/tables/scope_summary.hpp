// The time spent in each type of scope: the summary of the vendor's dump analyser, and self time.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "host/analysis.hpp"
#include "ledger/account.hpp"
#include "tables/self_time.hpp"

namespace npupipe::actors {

class ScopeSummary final : public Analysis {
public:
    ScopeSummary(core::Names& names, core::Account& account);

    void on_spans(std::span<const npupipe_span> spans) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    struct Group {
        core::Name type;
        std::int64_t first_start_ns = INT64_MAX;
        Durations whole;
        Durations self;
    };

    std::int64_t reference_ns() const;

    core::Account& account_;
    std::array<core::Name, 3> ignored_levels_;
    boost::unordered_flat_map<core::Name, Group> groups_;
    boost::unordered_flat_map<std::uint64_t, SelfTime> threads_;
};

}  // namespace npupipe::actors
