// The count, sum and extremes of some durations.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {

struct Durations {
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
    std::int64_t least_ns = std::numeric_limits<std::int64_t>::max();
    std::int64_t most_ns = 0;

    void add(std::int64_t ns) { merge({1, ns, ns, ns}); }
    void merge(const Durations& other) {
        count += other.count;
        total_ns = saturated_sum(total_ns, other.total_ns);
        least_ns = std::min(least_ns, other.least_ns);
        most_ns = std::max(most_ns, other.most_ns);
    }

    double percent_of(const Durations& whole) const {
        return whole.total_ns == 0 ? 0 : 100 * static_cast<double>(total_ns) / static_cast<double>(whole.total_ns);
    }
};

}  // namespace npupipe::actors
