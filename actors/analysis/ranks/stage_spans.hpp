// One step of a pipeline over time, on one rank of each stage.
#pragma once

#include <vector>

#include "ranks/stages.hpp"

namespace npupipe::actors::ranks {

struct StageSpan {
    const Rank* rank;
    std::string_view kind;  ///< "work", "p2p" or "collective"
    core::Name name;        ///< null for work
    std::int64_t start_ns;  ///< after the earliest
    std::int64_t time_ns;
};

/// Empty unless the stages have aligned clocks. Short communication counts as work, so a rank has some hundred at most.
std::vector<StageSpan> spans_of_one_step(const Cluster& cluster, const Pipeline& pipeline);

}  // namespace npupipe::actors::ranks
