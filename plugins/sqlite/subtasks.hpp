// How the vendor's database sees a task that has sub-tasks.
#pragma once

#include <npupipe/records.hpp>

namespace npupipe::sqlite {

/// The record of a mixed or FFTS+ task that only holds its sub-tasks.
inline bool is_outer(Task task) {
    return !task.context() && !task.has(NPUPIPE_TASK_PRIMARY) && !task.has(NPUPIPE_TASK_COLLECTIVE);
}

/// The vendor gives a launch outside any call to the sub-task alone, and knows the outer record only by the device's
/// log.
inline const npupipe_text* host_type_of(Task task) {
    return is_outer(task) && task.correlation_id() == 0 ? nullptr : task.raw().host_type;
}

}  // namespace npupipe::sqlite
