// What a thread launches: steps of transformer layers, each followed by one graph if the scenario has any.
#pragma once

#include <optional>
#include <vector>

#include "sim/annotations.hpp"
#include "sim/collectives.hpp"
#include "sim/graph.hpp"
#include "sim/host_thread.hpp"

namespace npupipe::sim {

class Workload final : public HostThread {
public:
    /// `index` counts the threads of the device. The first one starts profiling on it.
    Workload(Runtime& shared, Device& own_device, std::uint32_t index);

private:
    enum class Stage : std::uint8_t { layers, replays, end_of_step, leaving, ended };

    void plan_more() override;
    void plan_layer();
    void plan_graph();
    void plan_replay();
    void plan_end_of_step();
    void plan_synchronize();
    void plan_kernel(const Operation& kernel, Stream* const& stream);

    Stream* control_stream_;
    Stream* xpu_stream_;  ///< null if the scenario has no XPU
    std::vector<Graph::Origin> graph_origins_;
    std::optional<Graph> graph_;
    std::optional<Collectives> collectives_;  ///< this and the next only in a device's first thread
    std::optional<Annotations> annotations_;
    Stage stage_ = Stage::layers;
    std::int64_t layers_ = 0;
    Time step_began_{};
    std::size_t graph_turn_;  ///< threads start with different kinds of graph
};

}  // namespace npupipe::sim
