// The figures of StepTraceTime. torch_npu works them out from its database, by other rules than step_trace_time.csv:
// a step holds the kernels that start while its launches run, and the time before and after those is left out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sqlite/database.hpp"

namespace npupipe::torch_db {

struct StepSplit {
    std::int64_t device = 0;
    std::optional<std::int64_t> step;  ///< nothing for the whole of a profile without steps
    std::int64_t computing_ns = 0;
    std::int64_t communicating_ns = 0;
    std::int64_t exposed_ns = 0;  ///< communication with no computing beside it
    std::int64_t free_ns = 0;
    std::int64_t receiving_ns = 0;
    std::int64_t whole_ns = 0;
    std::int64_t preparing_ns = 0;
};

/// Gives each step of each device that ran a kernel. `profile` must have all of msprof's tables, and STEP_TIME.
/// `first_operator_ns` is 0 if PyTorch recorded no operator.
void split_steps(sqlite::Database& profile, std::int64_t first_operator_ns,
                 const std::function<void(const StepSplit&)>& take);

}  // namespace npupipe::torch_db
