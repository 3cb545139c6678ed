// The host's and the devices' counters, as functions of true time.
#pragma once

#include <cstdint>

#include "sim/agenda.hpp"
#include "support/simulated_time.hpp"

namespace npupipe::sim {

/// Every clock is anchored this long before the run, so that no offset moves a task before the capture's start.
inline constexpr Time anchor_lead = 5ms;
inline constexpr std::int64_t anchor_unix_ns = simulated_start_ns - anchor_lead.count();
inline constexpr std::int64_t anchor_monotonic_ns = 86'400'000'000'000;
inline constexpr std::int64_t ns_per_second = 1'000'000'000;

/// A counter that showed `anchor` at the moment of anchoring, and is said to run at `hz`.
struct Clock {
    std::int64_t anchor;
    std::int64_t hz;
    Time offset{};  ///< the error of the moment that the capture gives for `anchor`
    std::int64_t drift_ppm = 0;
    std::int64_t unix_at_anchor_ns = anchor_unix_ns;

    std::uint64_t ticks(Time time) const {
        const std::int64_t steady = steady_ticks(time);
        return anchor + steady + steady / 1'000'000 * drift_ppm + steady % 1'000'000 * drift_ppm / 1'000'000;
    }

    /// What a reader makes of `ticks(time)`, if there is no drift.
    std::int64_t unix_ns(Time time) const {
        const std::int64_t steady = steady_ticks(time);
        return unix_at_anchor_ns + offset.count() + steady / hz * ns_per_second + steady % hz * ns_per_second / hz;
    }

private:
    std::int64_t steady_ticks(Time time) const {
        const std::int64_t ns = (time + anchor_lead).count();
        return ns / ns_per_second * hz + ns % ns_per_second * hz / ns_per_second;
    }
};

/// What a counter shows that has run since the monotonic clock's 0.
inline std::int64_t counter_at(std::int64_t monotonic_ns, std::int64_t hz, std::int64_t drift_ppm) {
    return static_cast<std::int64_t>(Clock{0, hz, {}, drift_ppm}.ticks(Time{monotonic_ns} - anchor_lead));
}

/// Moments this far apart get different stamps from every clock.
inline constexpr Time moment = 25ns;

}  // namespace npupipe::sim
