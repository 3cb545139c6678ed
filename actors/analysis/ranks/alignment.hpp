// Puts the ranks' clocks on one line, by the ends of the collectives that they share.
#pragma once

#include "ranks/cluster.hpp"

namespace npupipe::actors::ranks {

/// Gives a `clock` to each rank whose collectives line up with another's. The reference is the lowest such rank that
/// groups connect it to.
void align_clocks(Cluster& cluster);

}  // namespace npupipe::actors::ranks
