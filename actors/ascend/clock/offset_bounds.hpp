// How far one device's clock is ahead of the host's, from what must hold between the two.
#pragma once

#include <algorithm>
#include <cstdint>

namespace npupipe::actors {

/// A task starts after its launch, which bounds the offset from above. A synchronising call returns after the tasks
/// that it waits for, which bounds it from below. Both bounds loosen with time, since the clocks drift.
class OffsetBounds {
public:
    static constexpr std::int64_t unbounded = INT64_MAX / 4;
    /// What the fastest launch is taken to have needed.
    static constexpr std::int64_t least_latency_ns = 1000;

    /// A task started `delay_ns` after its launch, going by the two clocks.
    void add_start(std::int64_t now_ns, std::int64_t delay_ns, bool found_stream_idle) {
        if (found_stream_idle) ++idle_starts_;
        if (delay_ns > most(now_ns)) return;
        most_ = {delay_ns, now_ns};
        if (least(now_ns) > delay_ns) least_ = {-unbounded, now_ns};  // a clock has stepped
        // Only a task that had nothing to wait for shows that the offset is this large, and one or two may have
        // stalled.
        const bool is_tight = found_stream_idle && idle_starts_ >= 3;
        const std::int64_t ceiling = std::max(delay_ns - least_latency_ns, least(now_ns));
        estimate_ns_ = is_tight ? ceiling : std::min(estimate_ns_, ceiling);
    }

    /// A task ended `excess_ns` after a call that waited for it had returned. A call that timed out did not wait.
    void add_end(std::int64_t now_ns, std::int64_t excess_ns) {
        if (excess_ns < least(now_ns) || excess_ns > most(now_ns)) return;
        least_ = {excess_ns, now_ns};
        estimate_ns_ = std::max(estimate_ns_, excess_ns);
    }

    /// It starts at 0, which is what the capture says, and moves only as far as the evidence takes it.
    std::int64_t estimate() const { return estimate_ns_; }
    std::int64_t most(std::int64_t now_ns) const { return most_.ns + most_.drift_until(now_ns); }
    std::int64_t least(std::int64_t now_ns) const { return least_.ns - least_.drift_until(now_ns); }
    bool has_least() const { return least_.ns != -unbounded; }

private:
    struct Bound {
        std::int64_t ns;
        std::int64_t at_ns = 0;

        /// Real counters are some 20 parts in a million off their stated rate. This allows for 122.
        std::int64_t drift_until(std::int64_t now_ns) const { return std::max(now_ns - at_ns, at_ns - now_ns) >> 13; }
    };

    Bound most_{unbounded};
    Bound least_{-unbounded};
    std::int64_t estimate_ns_ = 0;
    std::uint64_t idle_starts_ = 0;
};

}  // namespace npupipe::actors
