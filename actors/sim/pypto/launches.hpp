// Works out each launch of the operator: where and when each leaf task runs, and why not sooner. This is the truth.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/pypto/leaf_graph.hpp"
#include "sim/random.hpp"

namespace npupipe::sim {

/// Times are ticks, here and below.
struct LeafRun {
    std::uint32_t task;  ///< its index in the graph
    std::uint32_t core;
    std::int64_t start;
    std::int64_t end;
    std::int64_t ready;      ///< when its last predecessor ended; 0 if it has none
    std::int64_t core_free;  ///< when the task before it on its core ended; 0 if there is none in the round
    std::vector<std::int64_t> sets;
    std::vector<std::int64_t> waits;
    std::uint64_t cycles;
    std::array<std::uint32_t, 10> counters;
};

struct Stamp {
    std::uint32_t stage;
    std::uint64_t device_task;  ///< or wire::CoreStamp::no_device_task
    std::int64_t time;
};

struct CoreLaunch {
    std::uint32_t number;
    std::uint32_t blocks;  ///< cube cores in use
    std::int64_t begin;
    std::int64_t end;
    std::vector<LeafRun> runs;                      ///< by end
    std::vector<std::vector<Stamp>> core_stamps;    ///< of each core in use
    std::vector<std::vector<Stamp>> thread_stamps;  ///< of the control thread, and then of each scheduler

    std::int32_t core_type(std::uint32_t core) const;
    /// From 0. Each drives a share of the cube cores, with their vector cores.
    std::uint32_t scheduler_of(std::uint32_t core) const;
};

class Launches {
public:
    explicit Launches(const CoreScenario& scenario);

    const LeafGraph& graph() const { return graph_; }
    /// The index of the AI CPU's buffer.
    std::uint32_t ai_cpu() const { return scenario_.cube_cores * (1 + wire::vector_cores_per_cube); }

    bool has_more() const { return scenario_.rounds == 0 || number_ < scenario_.rounds; }
    CoreLaunch next();

private:
    std::int64_t ticks(std::int64_t ns) const { return ns * scenario_.arch->ticks_per_us / 1000; }
    std::int64_t delay(std::int64_t typical_ns) {
        return 1 + ticks(typical_ns * 7 / 8 + static_cast<std::int64_t>(random_.below(typical_ns / 4 + 1)));
    }
    /// Runs the tasks from `first` to `last`, and returns when the last one ends.
    std::int64_t run_device_task(CoreLaunch& launch, std::uint32_t first, std::uint32_t last, std::int64_t from);
    void add_details(LeafRun& run);
    void stamp_device_task(CoreLaunch& launch, std::size_t first_run, std::uint32_t device_task, std::int64_t from,
                           std::int64_t until) const;

    CoreScenario scenario_;
    LeafGraph graph_;
    Random random_;
    std::uint32_t number_ = 0;
    std::int64_t now_;
    std::vector<std::int64_t> core_free_;
    std::vector<std::int64_t> scheduler_free_;
};

}  // namespace npupipe::sim
