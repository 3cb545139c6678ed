// Says which ranks hold the others up, and what they spend the extra time on. docs/ranks.md states the rules.
#pragma once

#include <vector>

#include "ranks/cluster.hpp"
#include "ranks/work.hpp"

namespace npupipe::actors::ranks {

/// With fewer, a rank can be found slow, but a job cannot be found healthy.
inline constexpr std::int64_t least_collectives = 8;
/// Of the run.
inline constexpr double least_idling = 0.02;
/// The free time of a real step varies by some 3% of it. Whole profiles also include the profiler's start.
inline constexpr double least_idling_in_short_run = 0.04;

using Ranks = std::vector<Rank*>;

/// How far a verdict can be trusted, from how much of the run it has seen.
Confidence confidence_in(const Cluster& cluster, const Rank& rank);

/// Sets all of a rank's verdict. It needs their stages.
std::vector<Explanation> judge_ranks(Cluster& cluster, OperatorKinds& kinds);

}  // namespace npupipe::actors::ranks
