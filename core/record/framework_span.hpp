// The spans of PyTorch's own work. They travel in batches of their own, and only to the sinks that ask for them.
#pragma once

#include <npupipe/plugin.h>

#include <span>

#include "record/batch.hpp"
#include "record/scope_levels.hpp"

namespace npupipe::actors {

struct FrameworkSpan {
    static constexpr core::Kind kind = NPUPIPE_KIND_FRAMEWORK_SPAN;

    npupipe_span span;
};
static_assert(sizeof(FrameworkSpan) == sizeof(npupipe_span));

/// Their correlation ids count on from these, clear of a capture's and of the scope profiler's.
inline constexpr std::uint64_t operator_span_ids = host_scope_ids / 4;
inline constexpr std::uint64_t other_framework_span_ids = host_scope_ids / 2;

/// The records of a batch of either kind of span. Any other batch has none.
inline std::span<const npupipe_span> spans_of(core::Batch& batch) {
    if (!batch.holds<npupipe_span>() && !batch.holds<FrameworkSpan>()) return {};
    return {static_cast<const npupipe_span*>(batch.view().data), batch.size()};
}

}  // namespace npupipe::actors
