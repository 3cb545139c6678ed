// What the streams of one device share when they match tasks with launches.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <limits>
#include <set>

#include "join/clock_skew.hpp"
#include "join/launch.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

inline constexpr std::int64_t far_future = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t long_ago = std::numeric_limits<std::int64_t>::min();

struct LaunchEvidence {
    core::Account& account;
    std::uint32_t device;
    bool has_process_wide_ids;
    ClockSkew skew;
    bool logs_control_tasks = true;

    /// Host times after which an unknown number of launch records are missing.
    std::set<std::int64_t> host_gaps;
    /// When the device's log last resumed after an unknown number of missing entries.
    std::int64_t log_resumed_ns = long_ago;
    /// With process-wide ids, the stream of each launch that is held.
    boost::unordered_flat_map<std::uint32_t, std::uint16_t> stream_of;

    /// The start of the last gap in the launch records before a host time.
    std::int64_t host_gap_before(std::int64_t time_ns) const {
        const auto later = host_gaps.lower_bound(time_ns);
        return later == host_gaps.begin() ? long_ago : *std::prev(later);
    }

    /// Whether it is normal that the device's log has nothing of a launch.
    bool may_be_unlogged(const Launch& launch) const {
        const TaskClass task_class = launch.record.task_class;
        return is_housekeeping(task_class) || (!logs_control_tasks && !is_kernel(task_class));
    }

    /// Accounts for a launch that is no longer kept. `reason` is null if its task has run.
    void retire(const Launch& launch, const core::Reason* reason) {
        if (has_process_wide_ids) stream_of.erase(launch.record.id);
        if (reason == nullptr || may_be_unlogged(launch)) {
            account.consumed += 1;
        } else {
            account.drop(*reason, 1, {device, launch.time_ns});
        }
    }
};

}  // namespace npupipe::actors
