// A training loop that can be run with or without a change, so that the true gain of that change is known.
#pragma once

#include <optional>
#include <vector>

#include "sim/annotations.hpp"
#include "sim/host_thread.hpp"

namespace npupipe::sim {

/// The kernels that a trial needs beside those of a layer. `like` is a vector kernel.
std::vector<Operation> trial_operations(const Scenario& scenario, const Operation& like);

class Trial final : public HostThread {
public:
    Trial(Runtime& shared, Device& own_device);

private:
    /// A task of a step. The lanes are the thread's streams, and then that of the collectives.
    struct Entry {
        std::size_t lane;
        Task task;
    };
    using Script = std::vector<Entry>;

    void plan_more() override;
    const Operation& operation(std::string_view type) const;
    Script script_of_step() const;
    void add_layer(std::int64_t number, Script& script) const;
    static void add_kernel(const Operation& kernel, std::size_t lane, Script& script);
    void add_event(std::size_t from, std::size_t to, Script& script) const;
    void add_collective(Script& script, Script& waits) const;

    void plan_launches(const Script& script);
    void plan_collective(Script::const_iterator first, Script::const_iterator end);
    void plan_graph(Script script);
    void capture(const Script& script);

    Choices changes_;
    std::vector<Stream*> lanes_;
    std::optional<Annotations> annotations_;
    std::uint32_t steps_ = 0;  ///< planned so far
    bool has_ended_ = false;
    std::uint64_t collectives_ = 0;
    Time collective_began_{};

    std::uint16_t model_;
    std::vector<Stream*> graph_lanes_;
    std::vector<Task> captured_;  ///< in the script's order, with their streams and ids
};

}  // namespace npupipe::sim
