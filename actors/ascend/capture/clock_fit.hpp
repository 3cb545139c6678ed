// Follows a drifting counter, from readings of which each is only known to lie between two times.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "capture/ticks.hpp"

namespace npupipe::actors {

/// It keeps every pair of offset and rate that the recent brackets allow, and takes the middle. So its bound holds as
/// long as the rate is steady over those. Times lie on one line from each bracket to the next, and never step back.
class ClockFit {
public:
    static constexpr std::size_t max_brackets = 64;
    /// Earlier readings are converted at the present rate.
    static constexpr std::size_t max_knots = 4096;

    struct Bracket {
        Ticks ticks;
        std::int64_t earliest_ns;
        std::int64_t latest_ns;
    };

    /// The nominal rate may be a hundredth off.
    ClockFit(std::uint64_t hz, const Bracket& first) : hz_{hz} { add(first); }

    void add(const Bracket& bracket);

    /// A reading that it has converted keeps its time.
    std::int64_t unix_ns(Ticks ticks);
    /// The line that it follows at present.
    const TickClock& line() const { return line_; }

    /// No time that it has given is further than this from the truth.
    std::int64_t bound_ns() const;
    /// How much faster than nominal the counter runs.
    double drift_ppm() const { return -1e6 * rate_ / (1 + rate_); }

private:
    /// A candidate, as its difference from the nominal line through the newest bracket.
    struct Line {
        double offset_ns;
        double rate;
    };
    struct Knot {
        Ticks ticks;
        std::int64_t ns;
    };

    double nominal_ns(Ticks ticks) const;
    /// The least and the greatest difference at a reading.
    std::pair<double, double> range_at(Ticks ticks) const;
    std::int64_t error_at(Ticks ticks, std::int64_t ns) const;
    void fit();

    std::uint64_t hz_;
    std::deque<Bracket> brackets_;
    std::vector<Line> corners_;  ///< of the convex set of candidates
    double rate_ = 0;
    std::deque<Knot> knots_;
    TickClock line_;
    Ticks furthest_{};  ///< that was converted
    std::int64_t bound_ns_ = 0;
};

}  // namespace npupipe::actors
