// Gives a profile's tasks one by one.
#pragma once

#include <npupipe/plugin.h>

#include "record/arena.hpp"

namespace npupipe::imports {

class TaskStream {
public:
    TaskStream() = default;
    TaskStream(const TaskStream&) = delete;
    TaskStream& operator=(const TaskStream&) = delete;
    virtual ~TaskStream() = default;

    /// Fills in the next task, whose details go into the arena. Returns false at the end.
    virtual bool next(npupipe_task& task, core::Arena& arena) = 0;
};

}  // namespace npupipe::imports
