// Knows the computing operators that exchange data with other ranks inside their kernel.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace npupipe::actors {

/// Such a kernel lasts until the slowest rank has come, so neither its time nor its counters show its own work.
inline bool waits_for_ranks(std::string_view type) {
    // The last three are in the names of the GPU kernels that servers use in place of NCCL's.
    constexpr std::array<std::string_view, 12> words{"MoeDistribute",      "DistributeBarrier", "DispatchFFNCombine",
                                                     "DispatchGmmCombine", "AllReduce",         "AllGather",
                                                     "ReduceScatter",      "AlltoAll",          "AllToAll",
                                                     "all_reduce",         "allreduce",         "cross_device_reduce"};
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return type.find(word) != std::string_view::npos; });
}

}  // namespace npupipe::actors
