// Runs the pipelines of many profiles side by side, as many at a time as the cores and the memory allow.
#pragma once

#include <npupipe/run_options.hpp>

#include <cstddef>
#include <functional>

namespace npupipe::api {

struct SideBySide {
    std::size_t count;
    unsigned memory_mib;  ///< for all of them
    /// Is called on a thread of its own, and must not throw. It passes `threads` and `callbacks` on to its run.
    std::function<void(std::size_t index, unsigned threads, const Callbacks& callbacks)> work;
    /// Is called on the caller's thread, like the callbacks of `run`. `ended` counts from 1.
    std::function<void(std::size_t index, std::size_t ended)> on_ended;
};

/// Returns whether it was cancelled. Then some of the work may never have begun.
bool run_side_by_side(const SideBySide& jobs, const RunOptions& run);

}  // namespace npupipe::api
