// Joins a round's runs with the topology: what each task waited for, and the critical path. Linear in tasks and edges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pypto/core_device.hpp"
#include "pypto/rounds.hpp"
#include "pypto/topology.hpp"

namespace npupipe::actors {

class LinkedRound {
public:
    /// A run, or a task of the topology that has none. That one takes no time, at the moment when it became ready.
    struct Node {
        const CoreRun* run = nullptr;
        const Topology::Task* task = nullptr;
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;
        std::int64_t ready_ns = 0;   ///< the latest end of its predecessors, or else the round's start
        std::int64_t wait_ns = 0;    ///< for which its core was idle before it
        std::uint32_t position = 0;  ///< in `nodes()`
        bool is_critical = false;

        std::int64_t schedule_wait_ns() const { return std::clamp<std::int64_t>(start_ns - ready_ns, 0, wait_ns); }
    };

    /// `topology` may be null, and must outlive this. `idle_cores` serve if no stamp says which cores were in use.
    LinkedRound(Round round, const Topology* topology, std::span<const Core> idle_cores, core::Account& account);
    LinkedRound(const LinkedRound&) = delete;
    LinkedRound& operator=(const LinkedRound&) = delete;
    ~LinkedRound() = default;

    /// It points into this object, and has no stages yet.
    CoreRound summary(const CoreDevice& device) const;
    std::span<const StageStamp> stamps() const { return round_.stamps; }
    /// By start. Of those that start together, a task comes before the ones that depend on it.
    const std::vector<const Node*>& nodes() const { return in_order_; }
    /// Appends the positions of those that depend on a node and come after it.
    void add_successors(const Node& node, std::uint64_t first_id, std::vector<std::uint64_t>& ids) const;

private:
    void place_runs(core::Account& account);
    void follow_edges(core::Account& account);
    void find_critical_path();
    void put_in_order();
    void list_cores(std::span<const Core> idle_cores, core::Account& account);
    void measure_waits();

    Round round_;
    const Topology* topology_;
    std::int64_t start_ns_ = 0;
    std::int64_t end_ns_ = 0;
    std::vector<Node> nodes_;  ///< one for each task of the topology, by its index, and then the runs that it lacks
    std::vector<const Node*> in_order_;
    std::vector<Core> cores_;
    std::optional<CoreRound::Paths> paths_;
};

}  // namespace npupipe::actors
