// How much of the time each device was running an operator: the vendor's "computing" and "free".
#pragma once

#include <map>
#include <vector>

#include "analyses/analysis.hpp"
#include "analyses/interval_union.hpp"

namespace npupipe::actors {

/// The window runs from the first operator, copy or wait to the last. Copies and waits count as idle.
class DeviceTime final : public Analysis {
public:
    explicit DeviceTime(core::Names& names);

    void on_tasks(std::span<const npupipe_task> tasks) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    struct Device {
        std::int64_t tasks = 0;
        std::int64_t start_ns = INT64_MAX;
        std::int64_t end_ns = INT64_MIN;
        IntervalUnion busy;
    };

    std::vector<core::Name> outside_window_;  ///< host types that do not widen it by themselves
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace npupipe::actors
