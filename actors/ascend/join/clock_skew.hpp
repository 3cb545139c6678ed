// Bounds on how far a device's clock is ahead of the host's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace npupipe::actors {

/// No task starts before its launch. So the skew is at most the shortest delay from a launch to its task's start, and
/// close to that delay if the device was idle. These bounds never pick a match; they only rule out impossible ones.
class ClockSkew {
public:
    /// Allows for the time from a launch to its start on an idle device, and for the host's cores differing a little.
    static constexpr std::int64_t slack_ns = 200'000;

    /// Until a task has been matched, the skew is taken to be at most `unknown_ns`, either way.
    explicit ClockSkew(std::int64_t unknown_ns) : unknown_ns_{unknown_ns} {}
    void assume_close() { unknown_ns_ = std::min<std::int64_t>(unknown_ns_, 5'000'000); }

    void observe(std::int64_t launch_ns, std::int64_t start_ns) {
        const std::int64_t delay = start_ns - launch_ns;
        if (least_delay_ && delay > *least_delay_ + drift_until(start_ns)) return;
        least_delay_ = delay;
        observed_ns_ = start_ns;
    }

    bool is_known() const { return least_delay_.has_value(); }

    /// The bounds, at a time on the device's clock.
    std::int64_t most(std::int64_t now_ns) const {
        return least_delay_ ? *least_delay_ + drift_until(now_ns) + slack_ns : unknown_ns_;
    }
    std::int64_t least(std::int64_t now_ns) const {
        if (!least_delay_) return -unknown_ns_;
        return std::min<std::int64_t>(*least_delay_, 0) - std::min(drift_until(now_ns), max_drift_ns) - slack_ns;
    }
    /// A sharper lower bound, which holds if the device has been idle lately.
    std::int64_t likely_least() const { return least_delay_.value_or(0) - slack_ns; }

private:
    /// The lower bound must stay well below the time that a stream takes to use all its ids.
    static constexpr std::int64_t max_drift_ns = 20'000'000;

    /// Real counters are some 20 parts in a million off their stated rate. This allows for 4,000.
    std::int64_t drift_until(std::int64_t now_ns) const {
        return std::max<std::int64_t>(now_ns - observed_ns_, 0) / 256;
    }

    std::int64_t unknown_ns_;
    std::optional<std::int64_t> least_delay_;
    std::int64_t observed_ns_ = 0;
};

}  // namespace npupipe::actors
