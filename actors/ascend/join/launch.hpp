// A launch: its launch record, and what the spans around it tell about it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decode/records.hpp"
#include "join/communication.hpp"
#include "join/pool.hpp"

namespace npupipe::actors {

/// Whether the vendor's tables ignore launch records of this type.
constexpr bool is_housekeeping(TaskClass task_class) {
    return task_class == TaskClass::maintenance || task_class == TaskClass::flip;
}

struct LaunchFacts {
    LaunchRecord record{};
    std::int64_t time_ns = 0;
    std::int64_t seen_ns = 0;       ///< when the join saw it: `time_ns`, or later if its record came late
    std::int64_t unwrapped_id = 0;  ///< its id, plus 65,536 for each wrap of its stream's ids

    // From the spans of its thread.
    std::uint64_t correlation_id = 0;
    Name node_item = nullptr;  ///< the operator that the innermost node span names
    Name communication_item = nullptr;
    std::uint32_t model = NPUPIPE_NONE;
    std::uint8_t spans_around = 0;
    bool in_node = false;
    bool is_only_in_calls = true;  ///< all the spans around it are of the levels acl and runtime
    bool has_contexts = false;
    bool awaits_model = false;  ///< it may lie in a model span that has not ended yet

    /// From the details in its node or, for a captured graph's kernel, from its own description.
    std::optional<OperatorInfo> info;

    // Of a copy, if its call was described.
    std::uint64_t copy_bytes = 0;
    Name copy_direction = nullptr;

    std::uint32_t graph_model = NPUPIPE_NONE;
    std::uint32_t replays = 0;
    bool was_emitted = false;
};

struct Launch : LaunchFacts, Pooled<Launch> {
    std::vector<npupipe_tensor> tensors;
    std::vector<std::uint32_t> contexts;
    std::shared_ptr<Communication> communication;
    /// Of an AI CPU kernel whose node lies inside the node of a collective.
    std::shared_ptr<Collective> outer_collective;

    void clear() {
        static_cast<LaunchFacts&>(*this) = {};
        tensors.clear();
        contexts.clear();
        communication.reset();
        outer_collective.reset();
    }
};
using LaunchRef = boost::intrusive_ptr<Launch>;

}  // namespace npupipe::actors
