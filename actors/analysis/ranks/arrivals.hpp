// Finds who came last to each collective that was sampled.
#pragma once

#include <string_view>
#include <vector>

#include "ranks/cluster.hpp"

namespace npupipe::actors::ranks {

struct Arrival {
    std::string_view group;
    const Collective* collective;  ///< as the last rank saw it, so without waiting
    const Rank* last;
    std::size_t ranks;
    std::int64_t wait_ns;  ///< of the median other rank
};

/// All ranks leave a collective together, so the last to come has the shortest. That needs no clock, but only ranks
/// with one are known to mean the same collective. It also counts each rank's arrivals.
std::vector<Arrival> find_arrivals(Cluster& cluster);

}  // namespace npupipe::actors::ranks
