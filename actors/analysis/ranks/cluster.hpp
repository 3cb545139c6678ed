// Gives each rank its number, and finds who is missing and who shares a group.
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
    /// The job has at least `size` ranks.
    Cluster(std::vector<Rank> all, std::int64_t size);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    ~Cluster() = default;

    std::vector<Rank> ranks;     ///< by rising number
    std::vector<Rank> repeated;  ///< later captures of those
    std::vector<std::int64_t> missing;
    std::map<std::string_view, std::vector<Member>> groups;  ///< each by rising number
};

}  // namespace npupipe::actors::ranks
