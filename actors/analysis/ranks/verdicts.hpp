// Says which ranks hold the others up, and what they spend the extra time on. docs/ranks.md states the rules.
#pragma once

#include <string_view>
#include <vector>

#include "ranks/cluster.hpp"

namespace npupipe::actors::ranks {

inline constexpr std::int64_t least_collectives = 16;

/// An operator, or the gaps before one, in which a slow rank spends more time than its peers.
struct Explanation {
    const Rank* rank;
    std::string_view kind;  ///< "operator" or "gap"
    core::Name name;
    double ns;
    double typical_ns;
};

/// Sets `is_idle`, `excess` and `cause`. Returns each slow rank's largest explanations, the largest first.
std::vector<Explanation> judge_ranks(Cluster& cluster);

}  // namespace npupipe::actors::ranks
