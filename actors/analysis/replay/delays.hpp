// The fixed delays of a device. They are all that a replay knows of the gaps between tasks.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "replay/recording.hpp"

namespace npupipe::actors::replay {

/// A task that starts this much later than its dependencies allow was held up by something that is not in the profile.
inline constexpr std::int64_t stall_ns = 200'000;

/// Where a task stands in its stream.
struct Place {
    std::uint32_t previous = NPUPIPE_NONE;  ///< the task before it
    std::uint32_t lane = 0;                 ///< its stream, numbered from 0
    /// Its launch or, if that is unknown, the latest moment at which it can have been launched.
    std::int64_t issued_ns = 0;
};

std::vector<Place> places_of(std::span<const LabelledTask> tasks);

/// Each delay is an average over the tasks that nothing else held up.
class Delays {
public:
    Delays(std::span<const LabelledTask> tasks, std::span<const Place> places);

    /// From a launch to the start of its task, on a stream that has nothing to do.
    std::int64_t dispatch_ns() const { return dispatch_ns_; }
    /// From the end of a task to the start of the next one, which was already queued. Some kernels need more than
    /// others, above all while counters are collected.
    std::int64_t between(const Task& first, const Task& second) const;
    /// False if hardly any task was queued in time, so that `between` is a guess.
    bool knows_gaps() const { return knows_gaps_; }

private:
    struct Mean {
        std::int64_t sum_ns = 0;
        std::int64_t count = 0;

        void add(std::int64_t ns) { *this = {sum_ns + ns, count + 1}; }
        /// One or two gaps make no rule.
        std::int64_t value_or(std::int64_t other_ns) const { return count >= 3 ? sum_ns / count : other_ns; }
    };
    using ByName = boost::unordered_flat_map<core::Name, Mean>;

    std::int64_t after(const Task& task) const;

    std::int64_t dispatch_ns_;
    std::int64_t usual_gap_ns_ = 0;
    bool knows_gaps_ = false;
    std::array<Mean, 2> after_kinds_;  ///< other tasks, and kernels
    ByName after_;
    ByName before_;
};

}  // namespace npupipe::actors::replay
