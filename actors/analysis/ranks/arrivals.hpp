// Splits each sampled collective into waiting and transfer, and follows each wait to the rank where it begins.
#pragma once

#include <string_view>
#include <vector>

#include "ranks/cluster.hpp"

namespace npupipe::actors::ranks {

/// One collective, one send with its receive, or one operator that waits for other ranks.
struct Arrival {
    std::string_view group;
    const Collective* collective;  ///< as the last rank saw it, so without waiting
    const Rank* last;
    const Rank* source;  ///< the last rank or, if that one was late because it had waited itself, where that wait began
    std::size_t ranks;
    std::int64_t wait_ns;  ///< of the median other rank
    double weight;         ///< how many collectives this sample stands for
    bool is_p2p;
};

/// All ranks leave a collective together, so the last to come has the shortest. Only ranks with a clock are known to
/// mean the same collective. It also fills in each rank's arrivals and waits. By group, and then by time.
std::vector<Arrival> find_arrivals(Cluster& cluster);

}  // namespace npupipe::actors::ranks
