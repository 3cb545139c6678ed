// Finds how much of a device's exposed communication ran while one of its links was nearly full.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace npupipe::actors {

/// Samples and stretches each come in order of time, but either may be ahead of the other.
class FullLink {
public:
    static constexpr double full_percent = 80;
    /// Past these limits some time goes uncounted, so the result is then too small.
    static constexpr std::size_t max_full_intervals = 1 << 16;
    static constexpr std::size_t max_waiting = 1 << 14;

    /// The sample covers the time since the one before it.
    void add_sample(std::int64_t time_ns, double percent);
    /// A stretch of communication with no computing beside it.
    void add_exposed(std::int64_t start_ns, std::int64_t end_ns);

    /// Call it when all have come.
    std::int64_t exposed_ns_while_full();

private:
    struct Interval {
        std::int64_t start_ns;
        std::int64_t end_ns;
    };

    void settle(std::int64_t until_ns);

    std::optional<std::int64_t> sampled_until_ns_;
    std::vector<Interval> full_;
    std::deque<Interval> waiting_;  ///< for the samples that cover them
    std::int64_t overlap_ns_ = 0;
};

}  // namespace npupipe::actors
