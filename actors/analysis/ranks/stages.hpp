// Finds each rank's stage of a pipeline, and how each stage spends a step.
#pragma once

#include <string>
#include <vector>

#include "ranks/cluster.hpp"

namespace npupipe::actors::ranks {

/// The times are those of its median rank, in one step.
struct Stage {
    std::int64_t number;
    std::vector<Rank*> ranks;
    double computing_ns = 0;
    double bubble_ns = 0;         ///< in sends and receives that no computing overlaps
    double communication_ns = 0;  ///< in other communication that no computing overlaps
    double free_ns = 0;
};

struct Pipeline {
    std::vector<Stage> stages;  ///< by rising number. There are none unless at least two were seen
    double micro_batches = 0;   ///< in a step; 0 if unknown

    /// Null if the rank is in no stage of a pipeline.
    const Stage* stage_of(const Rank& rank) const;
    /// What a step gains if a stage computes for so much less. Every stage delays the first micro-batch, but only the
    /// busiest one delays the others.
    double gain_ns(const Stage& stage, double less_ns) const;
    /// The share of a stage's time that lies in all micro-batches but one.
    double steady_share() const { return micro_batches > 0 ? 1 - 1 / micro_batches : 1; }
};

/// Sets each rank's `stage`, from its metadata, or else from its groups, sends and receives.
void find_stages(Cluster& cluster);

/// After the verdicts: a slow rank is no measure of its stage.
Pipeline measure_stages(Cluster& cluster);

/// Such as "2 pipeline stages x 4 data-parallel". Empty if nothing is known.
std::string spell_layout(const Cluster& cluster, const Pipeline& pipeline);

}  // namespace npupipe::actors::ranks
