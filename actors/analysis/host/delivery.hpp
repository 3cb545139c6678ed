// What passes from one stage of the analyses to the next.
#pragma once

#include "host/task_order.hpp"

namespace npupipe::actors {

/// The records of one batch, in the forms in which analyses take them. Its own batch keeps them alive.
struct Delivery {
    static constexpr core::Kind kind = core::first_control_kind + 18;

    enum class Event : std::uint8_t { none, profile, flush, end };

    Event event = Event::none;
    std::span<const npupipe_task> tasks;
    std::span<const TaskFacts> facts;  ///< of `tasks`
    std::span<OrderedTask> by_start;   ///< mostly those of earlier batches
    std::span<const npupipe_span> framework_spans;
    std::span<const npupipe_span> calls;
    std::span<const npupipe_span> scopes;
    Selections selections;  ///< of `calls` or `scopes`
    core::Batch* records = nullptr;
};

}  // namespace npupipe::actors
