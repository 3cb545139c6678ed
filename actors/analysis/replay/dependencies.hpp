// What each task and each piece of the host's work has to wait for. docs/what-if.md states the rules.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "replay/delays.hpp"

namespace npupipe::actors::replay {

/// Something that takes time. It starts when all its edges allow.
struct Node {
    enum class Kind : std::uint8_t {
        task,
        launch,  ///< the host's work up to a launch, or up to the call that puts it into the task queue
        enter,   ///< the host's work up to a blocking call
        leave,   ///< the rest of that call, once the device is done
    };

    std::int64_t measured_end_ns = 0;
    std::int64_t ns = 0;
    std::int64_t stall_ns = 0;     ///< for which a task was held up by nothing that the profile shows
    std::int64_t doubtful_ns = 0;  ///< taken for waiting, but the host may have been working
    std::uint32_t task = NPUPIPE_NONE;
    Kind kind = Kind::task;
    bool opens_graph = false;  ///< this work comes before a graph could be launched, so a graph does not remove it
    bool awaits_collective = false;  ///< a wait that the program would make later, if collectives were overlapped
};

struct Edge {
    enum class Kind : std::uint8_t {
        stream,
        dispatch,
        signal,     ///< from one stream to another
        host,       ///< from the host or the device to the host
        result,     ///< holds only when collectives run in the background: this node needs the result of one
        graph_end,  ///< holds only for a graph: none of its streams starts before the graph before it has ended
        possible,   ///< the order that was seen between two streams, which may be a dependency
    };

    std::uint32_t to;
    std::uint32_t from;
    std::int64_t delay_ns;
    Kind kind;
};

struct Dependencies {
    std::vector<LabelledTask> tasks;
    std::vector<Node> nodes;                 ///< first one for each task, then the host's
    std::vector<Edge> edges;                 ///< by `to`. They form no cycle
    std::vector<std::uint32_t> first_edges;  ///< for each node, and one more
    std::vector<std::uint32_t> order;        ///< a node comes after all that it waits for

    std::int64_t usual_work_ns = 0;  ///< of the host, for one launch
    bool knows_gaps = false;
    bool step_has_blocking_call = false;
    /// The launches of the last kernel before the step, and of the step's last kernel. NPUPIPE_NONE if unknown.
    std::uint32_t launch_before_step = NPUPIPE_NONE;
    std::uint32_t last_launch = NPUPIPE_NONE;

    std::span<const Edge> edges_to(std::uint32_t node) const {
        return {edges.data() + first_edges[node], edges.data() + first_edges[node + 1]};
    }
};

Dependencies dependencies_of(Recording recording);

/// Adds the host's nodes, with the edges from them to the tasks and back.
void add_host(Dependencies& graph, std::vector<BlockingCall> calls, std::span<const Place> places,
              std::int64_t dispatch_ns, bool lists_calls);

}  // namespace npupipe::actors::replay
