// Splits each device's time into computing, communication, both at once, and neither.
#pragma once

#include <map>

#include "host/activity.hpp"
#include "host/analysis.hpp"
#include "support/interval_union.hpp"

namespace npupipe::actors {

/// The window runs from the first operator, copy or wait to the last.
class DeviceTime final : public Analysis {
public:
    explicit DeviceTime(core::Names& names) : activities_{names} {}

    void on_tasks(std::span<const npupipe_task> tasks) override;
    core::TableBuilder table(core::Names& names) const override;

private:
    struct Device {
        std::int64_t tasks = 0;
        std::int64_t start_ns = INT64_MAX;
        std::int64_t end_ns = INT64_MIN;
        IntervalUnion computing;
        IntervalUnion communicating;
        IntervalUnion busy;
    };

    Activities activities_;
    std::map<std::uint32_t, Device> devices_;
};

}  // namespace npupipe::actors
