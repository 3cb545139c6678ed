// Infers steps where there are no layers: from the replays of a graph, or else from the kernels that repeat.
#pragma once

#include <vector>

#include "model/kernel.hpp"

namespace npupipe::actors {

class RepeatedSteps {
public:
    /// `latest_step` is the number of the latest inferred step, which it raises.
    explicit RepeatedSteps(std::uint64_t& latest_step) : latest_step_{latest_step} {}

    /// Gives kernels their steps, and returns for how many that is settled: at least half of them, or all if they are
    /// the last. The others must come again.
    std::size_t assign(ModelKernels kernels, bool are_last);

private:
    struct Extent {
        std::size_t begin;
        std::size_t end;
    };

    std::vector<Extent> replays(ModelKernels kernels);
    std::vector<Extent> repeats(ModelKernels kernels);

    std::uint64_t& latest_step_;
    core::Name replay_opener_ = nullptr;  ///< the first kernel of the first replay
    std::vector<std::uint32_t> unit_;     ///< the names of a step's kernels on one stream
};

}  // namespace npupipe::actors
