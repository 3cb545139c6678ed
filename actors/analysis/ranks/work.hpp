// Compares the operators of ranks, to tell more work from slower work.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

/// What an operator does, as far as its name tells.
class OperatorKinds {
public:
    struct Kind {
        bool is_exchange;  ///< it lasts until other ranks have come, so its time is not its own work
        bool is_expert;
        bool is_routing;  ///< it moves tokens to or from experts
    };
    Kind of(core::Name name);

    /// The time of a rank's operators that run experts.
    double experts_ns(const Rank& rank);
    bool routes_tokens(const Rank& rank);

private:
    std::unordered_map<core::Name, Kind> known_;
};

/// An operator, or the gaps before one, in which a slow rank spends more time than its peers.
struct Explanation {
    const Rank* rank;
    std::string_view kind;  ///< "operator" or "gap"
    core::Name name;
    double ns;
    double typical_ns;
};

/// Narrows the cause `compute` of some of a stage's ranks down to `work` or `expert`, or sets their `slowness`. Appends
/// each slow rank's largest explanations, the largest first.
void explain_slow_ranks(const std::vector<Rank*>& slow, const std::vector<Rank*>& peers, OperatorKinds& kinds,
                        std::vector<Explanation>& explanations);

/// How much longer the same calls take in one set of ranks than in the other sets, as a share.
struct Slowdown {
    double of_median_operator;
    double of_most_operators;  ///< three in four are at least so much slower

    bool is_clear() const { return of_median_operator >= 0.03 && of_most_operators >= 0.015; }
};

/// One for each set. It is empty if the set has too few operators in common with the others. The sets may do different
/// amounts of work, as the stages of a pipeline do.
std::vector<std::optional<Slowdown>> compare_speeds(const std::vector<std::vector<Rank*>>& sets, OperatorKinds& kinds);

}  // namespace npupipe::actors::ranks
