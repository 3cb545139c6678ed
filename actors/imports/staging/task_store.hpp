// Turns a task into a record of fixed size that can be sorted, and back.
#pragma once

#include <string>

#include "record/arena.hpp"
#include "staging/records.hpp"

namespace npupipe::imports {

/// A task with no ids yet.
constexpr npupipe_task blank_task{.stream = NPUPIPE_NONE,
                                  .task_id = NPUPIPE_NONE,
                                  .context = NPUPIPE_NONE,
                                  .thread = NPUPIPE_NONE,
                                  .model = NPUPIPE_NONE};
constexpr npupipe_communication blank_communication{
    .local_rank = NPUPIPE_NONE, .remote_rank = NPUPIPE_NONE, .rank_count = NPUPIPE_NONE, .plane = NPUPIPE_NONE};

class TaskStore {
public:
    /// All its names must be interned, but for its op_name. Its `device` is taken as its owner.
    StagedTask store(const npupipe_task& task, std::size_t metric_count);
    /// The task's details go into the arena. It has no framework yet.
    npupipe_task load(const StagedTask& staged, core::Arena& arena);

private:
    BlobStore details_;
    std::string bytes_;
    std::int64_t serial_ = 0;
};

}  // namespace npupipe::imports
