// What is known of the device that leaf tasks ran on.
#pragma once

#include <cstdint>

#include "pypto/trace.hpp"

namespace npupipe::actors {

/// What stays the same from round to round.
struct CoreDevice {
    const wire::CoreArch* arch;
    std::uint32_t id = 0;
    std::uint32_t rated_mhz = 0;  ///< 0 if unknown
    bool is_anchored = false;
    bool has_counters = false;
};

}  // namespace npupipe::actors
