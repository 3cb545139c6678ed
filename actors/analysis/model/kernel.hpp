// What is kept of a kernel until its place in the model is known.
#pragma once

#include <cstdint>
#include <span>

#include "host/task_order.hpp"
#include "model/labels.hpp"

namespace npupipe::actors {

inline constexpr std::uint64_t no_step = UINT64_MAX;

struct ModelKernel {
    Stretch stretch;
    std::int64_t start_ns;  ///< on the device's clock
    std::int64_t duration_ns;
    std::int64_t call_ns;  ///< when the program asked for it, or 0
    core::Name name;
    std::uint64_t step;    ///< or no_step
    std::uint32_t thread;  ///< that asked for it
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
