// A graph: tasks that are launched once, on streams of their own, and run at every execution.
#pragma once

#include <memory>
#include <vector>

#include "sim/host_thread.hpp"

namespace npupipe::sim {

/// No graph of the scenario has more streams than this.
std::int64_t most_graph_streams(const Scenario& scenario);

/// Its `plan_` functions add calls to the thread's plan. It must live until they have been made.
class Graph {
public:
    /// A captured graph is one chain of streams. The graph engine's model has several that run side by side.
    enum class Origin : std::uint8_t { captured, engine };

    Graph(HostThread& thread, Origin origin);
    /// A captured graph of these kernels.
    Graph(HostThread& thread, const std::vector<Task>& kernels);

    /// The rows of the truth that one execution adds.
    std::uint64_t tasks_per_replay() const;
    std::uint32_t replays() const { return replays_; }

    void plan_build();
    /// The tasks keep their own layers, and get the rest of their place from `step`.
    void plan_replay(ModelPlace step = {});
    void plan_destroy();

private:
    struct Lane {
        Stream* stream = nullptr;
        std::vector<Task> tasks;
    };

    void lay_out_chain(const std::vector<Task>& kernels);
    void lay_out_side_by_side(const std::vector<Task>& kernels);
    void begin_build();
    void add(Lane& lane, Task& task);
    void report_captured();
    void queue_replay(const Task& execute, const Task& wait, std::uint32_t replay, ModelPlace step);
    void report_load_event();

    HostThread& thread_;
    Origin origin_;
    std::vector<Lane> lanes_;
    std::uint16_t model_ = 0;
    Time build_began_{};
    std::uint32_t replays_ = 0;  ///< planned so far
    bool touched_ = false;       ///< a fault hit a record about the whole graph
};

}  // namespace npupipe::sim
