// Tells a device's own computing from its communication, which includes the operators that wait for other ranks.
#pragma once

#include <algorithm>

#include "host/task_order.hpp"

namespace npupipe::actors {

/// The vendor's overlap analysis counts those operators as computing, and so does a task's `cut`.
inline bool is_own_work(const TaskFacts& task) { return task.role == Role::computing && !task.known.waits_for_ranks; }

/// Takes one device's kernels in order of start.
class WorkTime {
public:
    /// Returns the time that the kernel adds to the device's own work, or else to its communication.
    std::int64_t add(const TaskFacts& kernel) {
        std::int64_t& until_ns = is_own_work(kernel) ? computing_until_ns_ : communicating_until_ns_;
        now_ns_ = std::max(now_ns_, kernel.start_ns);
        const std::int64_t from_ns = std::max(now_ns_, until_ns);
        until_ns = std::max(from_ns, kernel.end_ns);
        return until_ns - from_ns;
    }

private:
    std::int64_t now_ns_ = INT64_MIN;
    std::int64_t computing_until_ns_ = INT64_MIN;
    std::int64_t communicating_until_ns_ = INT64_MIN;
};

}  // namespace npupipe::actors
