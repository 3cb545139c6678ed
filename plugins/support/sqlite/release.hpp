// The releases of CANN whose databases differ, although all of them say that their schema is 1.2.0.
#pragma once

#include <cstdint>

namespace npupipe::sqlite {

enum class Release : std::uint8_t {
    cann_8,    ///< its kernels have blockDim and mixBlockDim
    cann_9_0,  ///< it calls those blockNum and mixBlockNum
    latest,    ///< 9.1 adds gridDim, blockDim, dieId, rankSize and OVERLAP_ANALYSIS
};

}  // namespace npupipe::sqlite
