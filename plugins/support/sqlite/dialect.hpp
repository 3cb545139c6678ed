// The ways in which databases of the vendor's schema 1.2.0 can differ.
#pragma once

#include <cstdint>

namespace npupipe::sqlite {

/// Of CANN.
enum class Release : std::uint8_t {
    cann_8,    ///< its kernels have blockDim and mixBlockDim
    cann_9_0,  ///< it calls those blockNum and mixBlockNum
    latest,    ///< 9.1 adds gridDim, blockDim, dieId, rankSize and OVERLAP_ANALYSIS
};

struct Dialect {
    Release release = Release::latest;
    /// The runs of a graph's task share one globalTaskId, and NPU_OP_MEM has real addresses, as with the vendor.
    /// Otherwise each run and each allocation has a number of its own, so that a query can tell them apart.
    bool repeats_ids = false;
};

}  // namespace npupipe::sqlite
