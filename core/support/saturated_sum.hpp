// Adds lengths of time without overflow.
#pragma once

#include <cstdint>
#include <limits>

namespace npupipe {

/// Only corrupt times can add up to three centuries.
inline std::int64_t saturated_sum(std::int64_t a_ns, std::int64_t b_ns) {
    return __builtin_add_overflow(a_ns, b_ns, &a_ns) ? std::numeric_limits<std::int64_t>::max() : a_ns;
}

}  // namespace npupipe
