// The record that precedes each round's core tasks. It passes from a source to `pmu_decode` and `summarize`.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <span>

#include "record/batch.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

/// The type of the core at an index changes with the block count, so it takes both to name a core.
struct Core {
    std::uint32_t index;
    npupipe_core_type type;

    friend auto operator<=>(const Core&, const Core&) = default;  // NOLINT(modernize-use-nullptr): misreads <=>
};

/// A part of a round's work on one AI CPU thread or one core.
struct CoreStage {
    core::Name lane;  ///< such as "AICPU-SCHED 1" or "AIC 0"
    core::Name name;
    std::uint32_t device_task;  ///< or NPUPIPE_NONE
    std::int64_t start_ns;
    std::int64_t end_ns;
};

struct LeafName {
    std::uint32_t leaf;
    core::Name name;
};

/// A figure is empty where its stages were not recorded. Those of the schedulers are the slowest one's.
struct StageFigures {
    std::optional<std::int64_t> core_start_up_ns;
    std::optional<std::int64_t> core_end_to_end_ns;
    std::optional<std::int64_t> core_wind_down_ns;
    std::optional<std::int64_t> core_total_ns;
    std::optional<std::int64_t> control_build_ns;
    std::optional<std::int64_t> scheduler_wind_down_ns;
    std::optional<std::int64_t> scheduler_total_ns;
};

/// What only the decoder of a core's counters needs. Its layer defines it.
struct CoreDevice;

struct CoreRound {
    static constexpr core::Kind kind = core::first_shared_kind;

    /// The longest chains of dependent tasks, by their durations.
    struct Paths {
        std::int64_t longest_ns = 0;
        std::int64_t in_turn_ns = 0;  ///< the sum of each device task's longest
    };

    std::uint32_t device = 0;
    std::uint32_t number = 0;
    std::int64_t start_ns = 0;  ///< of its first task; 0 without tasks, like the end
    std::int64_t end_ns = 0;
    std::optional<Paths> paths;         ///< if its dependencies are known
    std::span<const Core> cores;        ///< that were in use, idle ones included
    std::span<const CoreStage> stages;  ///< lane by lane, each in order of time
    StageFigures figures;
    const CoreDevice* source = nullptr;
    std::span<const LeafName> leaf_names;  ///< as far as the files have them
};

}  // namespace npupipe::actors
