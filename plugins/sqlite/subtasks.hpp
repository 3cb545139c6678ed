// How the vendor's database sees a task that has sub-tasks.
#pragma once

#include <npupipe/records.hpp>

namespace npupipe::sqlite {

/// The vendor gives the launch of a mixed or FFTS+ task to its sub-tasks, and knows the outer record only from the
/// device's log.
inline bool is_outer(Task task) {
    return !task.context() && !task.has(NPUPIPE_TASK_PRIMARY) && !task.has(NPUPIPE_TASK_COLLECTIVE);
}

}  // namespace npupipe::sqlite
