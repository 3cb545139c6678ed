// The record that precedes each round's core tasks. It passes from a source to `pmu_decode` and `summarize`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "decode/records.hpp"
#include "pypto/trace.hpp"

namespace npupipe::actors {

/// What stays the same from round to round.
struct CoreDevice {
    const wire::CoreArch* arch;
    std::uint32_t id = 0;
    std::uint32_t rated_mhz = 0;  ///< 0 if unknown
    bool is_anchored = false;
    bool has_counters = false;
};

struct CoreRound {
    static constexpr core::Kind kind = core_round_kind;

    /// The longest chains of dependent tasks, by their durations.
    struct Paths {
        std::int64_t longest_ns = 0;
        std::int64_t in_turn_ns = 0;  ///< the sum of each device task's longest
    };

    CoreDevice device;
    std::uint32_t number = 0;
    std::int64_t start_ns = 0;  ///< of its first task; 0 without tasks, like the end
    std::int64_t end_ns = 0;
    std::optional<Paths> paths;   ///< if its dependencies are known
    std::span<const Core> cores;  ///< that were in use, idle ones included
    std::span<const StageStamp> stamps;
};

}  // namespace npupipe::actors
