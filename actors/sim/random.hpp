// Seeded random numbers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <cstdint>

namespace npupipe::sim {

/// SplitMix64. Draw once in an expression: the order in which operands are evaluated differs between compilers.
class Random {
public:
    /// Generators of one seed and different purposes are independent.
    enum class Purpose : std::uint64_t { workload, faults, slices, overflows, ranks };

    Random(std::int64_t seed, Purpose purpose) : state_{static_cast<std::uint64_t>(seed)} {
        state_ = next() + static_cast<std::uint64_t>(purpose);
    }

    std::uint64_t next() {
        std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
        mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EB;
        return mixed ^ mixed >> 31U;
    }

    /// From 0 to `bound` - 1. `bound` is at most 2^32.
    std::uint64_t below(std::uint64_t bound) { return (next() >> 32U) * bound >> 32U; }

    bool chance(double rate) { return rate > 0 && static_cast<double>(next() >> 11U) * 0x1p-53 < rate; }

    /// A duration within an eighth of `typical`.
    template <class Duration>
    Duration around(Duration typical) {
        return typical - typical / 8 + Duration{below(typical.count() / 4 + 1)};
    }

private:
    std::uint64_t state_;
};

}  // namespace npupipe::sim
