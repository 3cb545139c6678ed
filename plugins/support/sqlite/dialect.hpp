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
    /// It follows the vendor in every value. The runs of a graph's task then share one globalTaskId, and a run of RDMA
    /// payloads one bandwidth. The addresses in NPU_OP_MEM repeat. A communication task of level 0 has no name or size.
    bool is_strict = false;
};

}  // namespace npupipe::sqlite
