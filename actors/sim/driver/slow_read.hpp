// How long a read of a device's counter takes, on a busy driver.
#pragma once

#include "sim/random.hpp"

namespace npupipe::test {

struct SlowRead {
    std::int64_t ns = 0;
    std::int64_t latched_ns = 0;  ///< when the counter's value is taken, from the start
};

/// 2 to 200 µs, and one in ten under 4.
inline SlowRead slow_read(sim::Random& random) {
    const std::uint64_t ns = random.below(10) == 0 ? 2000 + random.below(2000) : 4000 + random.below(196'001);
    return {static_cast<std::int64_t>(ns), static_cast<std::int64_t>(random.below(ns))};
}

}  // namespace npupipe::test
