// The pipes of an AI core, and what a profile must say so that analyses can tell how busy each one was.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace npupipe::actors {

struct CorePipe {
    std::string_view name;
    bool on_vector_cores;
};

inline constexpr std::array<CorePipe, 11> core_pipes{{
    {"mac", false},
    {"vec", false},
    {"scalar", false},
    {"mte1", false},
    {"mte2", false},
    {"mte3", false},
    {"fixpipe", false},
    {"vec", true},
    {"scalar", true},
    {"mte2", true},
    {"mte3", true},
}};

/// For each of `core_pipes`, a bit for each raw counter that counts its busy cycles. 0 if the pipe was not counted.
using PipeCounterSets = std::array<std::uint16_t, core_pipes.size()>;

/// A number is 0 where it is unknown.
struct CoreCapacity {
    std::uint32_t rated_mhz = 0;
    std::uint32_t cube_cores = 0;
    std::uint32_t vector_cores = 0;

    /// Whether the cores cannot have had as many cycles as the task's raw counters report.
    bool is_exceeded_by(const npupipe_task& task) const {
        // Counting starts a little before a mixed kernel's sub-task does, and cores may run above their rated speed.
        const double duration_us = static_cast<double>(task.end_ns - task.start_ns) / 1000;
        const double most_for_each_core = 2 * (duration_us + 10) * rated_mhz;
        const auto exceeds = [&](const npupipe_counters& counters, std::uint32_t cores) {
            return cores > 0 && rated_mhz > 0 && static_cast<double>(counters.cycles) > most_for_each_core * cores;
        };
        return exceeds(task.pmu->cube, cube_cores) || exceeds(task.pmu->vector, vector_cores);
    }
};

}  // namespace npupipe::actors
