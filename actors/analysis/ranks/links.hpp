// Compares each link's bandwidth with that of its kind. A slow link holds all ranks up alike, so waiting does not show
// it.
#pragma once

#include <string_view>
#include <vector>

#include "ranks/arrivals.hpp"

namespace npupipe::actors::ranks {

struct Link {
    Rank* rank;    ///< that ran the transfers
    Rank* remote;  ///< null if it has no summary, or the profile does not say which it is
    std::string_view kind;
    std::int64_t count = 0;
    double bytes = 0;
    double ns = 0;
    double typical_ns = 0;         ///< for the same transfers, on the other links of its kind
    double variance = 0;           ///< of the difference
    const Rank* blamed = nullptr;  ///< if it is slow

    double excess() const { return ns / typical_ns - 1; }
};

/// A group whose collectives move their data more slowly than the same collectives of other groups.
struct SlowGroup {
    std::string_view name;
    std::vector<std::int64_t> ranks;
    double slowdown;   ///< as a share
    double excess_ns;  ///< in the whole run
};

/// For profiles that list no transfers. It names no link, but the ranks among which to look.
std::vector<SlowGroup> judge_groups(const Cluster& cluster, const std::vector<Arrival>& arrivals);

/// By rank. The end that is to blame for a slow link gets Cause::link, unless it has a cause already.
std::vector<Link> judge_links(Cluster& cluster);

}  // namespace npupipe::actors::ranks
