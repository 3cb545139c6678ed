// Turns a round's stamps into stages, and those into its start-up, wind-down and the like.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pypto/trace.hpp"

namespace npupipe::actors {

/// It starts where the one before it on its lane ended. The first takes no time.
struct Stage {
    StageStamp stamp;
    std::int64_t start_ns;

    std::int64_t ns() const { return stamp.end_ns - start_ns; }
    std::string_view name() const;
    /// Such as "AICPU-SCHED 1" or "AIC 0".
    std::string lane_name() const;
};

/// Lane by lane, each in order of time.
std::vector<Stage> stages_of(std::span<const StageStamp> stamps);

inline constexpr std::array<std::string_view, 7> stage_figure_names{
    "Core Start-up(us)", "Core End-to-end(us)",     "Core Wind-down(us)", "Core Total(us)",
    "Control Build(us)", "Scheduler Wind-down(us)", "Scheduler Total(us)"};

/// One for each name; empty where the stamps are missing. Those of the schedulers are the slowest one's.
std::array<std::optional<std::int64_t>, stage_figure_names.size()> stage_figures(std::span<const Stage> stages);

}  // namespace npupipe::actors
