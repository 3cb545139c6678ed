// Where the time of one core, or of several, went.
#pragma once

#include <npupipe/plugin.h>

#include <algorithm>
#include <cstdint>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {

struct CoreTime {
    std::int64_t available_ns = 0;  ///< the length of each round that it was in
    std::int64_t tasks = 0;
    std::int64_t linked_tasks = 0;  ///< whose wait can be split
    std::int64_t busy_ns = 0;
    std::int64_t wait_ns = 0;
    std::int64_t schedule_wait_ns = 0;
    std::int64_t predecessor_wait_ns = 0;
    std::int64_t sync_wait_ns = 0;

    void add(const npupipe_core_task& task) {
        const bool is_linked = (task.flags & NPUPIPE_CORE_TASK_LINKED) != 0;
        merge({0, 1, is_linked ? 1 : 0, task.end_ns - task.start_ns, task.wait_ns, task.schedule_wait_ns,
               is_linked ? task.wait_ns - task.schedule_wait_ns : 0, task.sync_wait_ns});
    }

    void merge(const CoreTime& other) {
        for (const auto sum : {&CoreTime::available_ns, &CoreTime::tasks, &CoreTime::linked_tasks, &CoreTime::busy_ns,
                               &CoreTime::wait_ns, &CoreTime::schedule_wait_ns, &CoreTime::predecessor_wait_ns,
                               &CoreTime::sync_wait_ns}) {
            this->*sum = saturated_sum(this->*sum, other.*sum);
        }
    }

    /// From its last task to the end of each round.
    std::int64_t idle_after_ns() const {
        return std::max<std::int64_t>(available_ns - saturated_sum(busy_ns, wait_ns), 0);
    }
    double percent(std::int64_t ns) const {
        return available_ns == 0 ? 0 : 100 * static_cast<double>(ns) / static_cast<double>(available_ns);
    }
};

}  // namespace npupipe::actors
