// Puts into words what limits an operator's cores.
#pragma once

#include <vector>

#include "answers/findings.hpp"
#include "leaf_tasks/core_time.hpp"

namespace npupipe::actors {

/// Of one device, summed over its rounds.
struct CoreEvidence {
    std::uint32_t device;
    CoreTime cube;
    CoreTime vector;
    std::int64_t rounds_ns = 0;
    // Over the rounds whose dependencies are known.
    std::int64_t linked_ns = 0;
    std::int64_t path_ns = 0;
    std::int64_t best_ns = 0;
};

std::vector<Finding> findings_of(const CoreEvidence& evidence);

}  // namespace npupipe::actors
