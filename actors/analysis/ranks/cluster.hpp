// The ranks of one job: who is missing, who shares a group, and how long a step takes.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

struct Member {
    Rank* rank;
    const Membership* membership;
};

/// Nothing in it depends on the order or the paths of the summaries.
struct Cluster {
    /// The ranks are those of a Job. It has at least `least_size`, which is 0 if nobody said so.
    Cluster(std::vector<Rank> all, std::int64_t least_size);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    ~Cluster() = default;

    std::vector<Rank> ranks;     ///< by rising number
    std::vector<Rank> repeated;  ///< later captures of those
    std::vector<std::int64_t> missing;
    bool knows_size = false;                                 ///< if not, ranks after the last one may be missing too
    std::map<std::string_view, std::vector<Member>> groups;  ///< each by rising number

    double run_ns = 0;      ///< of the median rank
    double step_ns = 0;     ///< of its median step, or of the run if it has none
    std::size_t steps = 0;  ///< of the median rank; 0 if the ranks do not agree on what a step is
};

/// Of the rank's steps, of which there must be one. Those that are cut count only if all are.
double median_step(const Rank& rank, std::int64_t Step::*figure);

/// Which of some things are connected, directly or not.
class Connections {
public:
    explicit Connections(std::size_t count);

    void join(std::size_t a, std::size_t b);
    /// The first of those that it is connected with.
    std::size_t root(std::size_t at);

private:
    std::vector<std::size_t> parents_;
};

}  // namespace npupipe::actors::ranks
