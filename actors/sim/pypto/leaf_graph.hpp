// A made-up operator: leaf tasks, and which wait for which.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/pypto/scenario.hpp"

namespace npupipe::sim {

struct LeafTask {
    std::uint32_t device_task;
    std::uint32_t task_id;
    std::int32_t core_type;  ///< a wire::core_type. A hub runs nowhere, and only passes dependencies on
    std::int32_t leaf;
    std::int64_t typical_ns;
    std::vector<std::uint32_t> successors;  ///< indices, all later and in the same device task
};

using LeafGraph = std::vector<LeafTask>;

/// Layers of cube and vector tasks, some narrow and some wide, now and then joined by a hub or an AI CPU task.
LeafGraph make_leaf_graph(const CoreScenario& scenario);

/// As dyn_topo.txt.
std::string spell_topology(const LeafGraph& graph);

}  // namespace npupipe::sim
