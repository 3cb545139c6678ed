// Says which stages of a pipeline are slow as a whole.
#pragma once

#include <vector>

#include "ranks/verdicts.hpp"

namespace npupipe::actors::ranks {

/// A stage may be one device, or lie on one host, and so be slow as a whole. Then only the other stages can show it.
void judge_stages(const Cluster& cluster, const std::vector<Ranks>& stages, OperatorKinds& kinds);

}  // namespace npupipe::actors::ranks
