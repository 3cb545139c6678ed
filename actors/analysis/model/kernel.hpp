// What is kept of a kernel until its place in the model is known.
#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "host/task_order.hpp"
#include "model/labels.hpp"

namespace npupipe::actors {

inline constexpr std::uint64_t no_step = UINT64_MAX;

/// A moment on a thread of the host. Its time is 0 if it is unknown.
struct ThreadMoment {
    std::int64_t time_ns;
    std::uint32_t thread;
};

/// With torch_npu's task queue, one thread asks for a kernel and another launches it. Modules are recorded on the
/// first, but mstx ranges can pass through the queue too.
struct KernelOrigin {
    std::int64_t call_ns;  ///< 0 if unknown, like the next
    std::int64_t launch_ns;
    std::uint32_t call_thread;
    std::uint32_t launch_thread;

    /// The call, unless nothing was recorded on its thread. `threads` are those that have a module or a range.
    ThreadMoment among(const std::set<std::uint32_t>& threads) const {
        return call_ns != 0 && threads.contains(call_thread) ? ThreadMoment{call_ns, call_thread}
                                                             : ThreadMoment{launch_ns, launch_thread};
    }
};

struct ModelKernel {
    Stretch stretch;
    std::int64_t start_ns;  ///< on the device's clock
    std::int64_t duration_ns;
    KernelOrigin origin;
    core::Name name;
    std::uint64_t step;  ///< or no_step
    std::uint32_t stream;
    std::uint32_t rows;  ///< see TaskFacts, like the next
    std::uint32_t operator_row;
    OperatorKnowledge known;
    Selection selection;
    bool communicates;
    bool is_replayed;
    bool starts_replay;
    bool starts_layer = false;
    Label label;  ///< its step and pass are filled in last

    OpRole role() const { return known.role; }
    bool is_kept() const { return selection == Selection::kept; }
    bool is_inside() const { return selection != Selection::outside; }
};

/// Of one device, in order of start.
using ModelKernels = std::span<ModelKernel>;

}  // namespace npupipe::actors
