// Turns a round's stamps into stages, and those into its start-up, wind-down and the like.
#pragma once

#include <cstdint>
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

StageFigures stage_figures(std::span<const Stage> stages);

}  // namespace npupipe::actors
