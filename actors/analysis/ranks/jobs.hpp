// Sorts profiles into jobs, rounds of one job, replicas and unrelated runs. docs/ranks.md states the rules.
#pragma once

#include <vector>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

struct Job {
    enum class Kind : std::uint8_t {
        job,
        replica,  ///< it ran beside others whose ranks have the same numbers. It may have a single rank
        run,      ///< one profile that belongs with no other
    };

    Kind kind = Kind::job;
    std::vector<Rank> ranks;      ///< by rising number. Two have the same if a rank's profile was given twice
    std::size_t round = 0;        ///< from 1, if the same ranks were profiled more than once
    std::size_t replica_set = 0;  ///< equal for the replicas that ran side by side

    /// Whether all its ranks come from one summary.
    bool is_one_profile() const;
};

/// In order of time. Each rank gets its number. Nothing depends on the order in which the ranks are given.
std::vector<Job> sort_into_jobs(std::vector<Rank> ranks);

}  // namespace npupipe::actors::ranks
