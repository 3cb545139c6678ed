// Splits each gap between one device's kernels by its causes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "answers/host_calls.hpp"
#include "host/task_order.hpp"

namespace npupipe::actors {

enum class Cause : std::uint8_t {
    late_in_call,
    late_outside_calls,
    dispatch,
    event_wait,
    communication_wait,
    copy,
    other_task,
    stall,
    unknown,
    before_first,
    after_last,
    late,  ///< where the profile has no API calls
};

inline constexpr std::array<std::string_view, 12> cause_names{
    "host launched late inside an API call",
    "host launched late outside any API call",
    "dispatch",
    "event wait",
    "communication wait",
    "copy",
    "other task",
    "stall",
    "unknown",
    "before the first kernel",
    "after the last kernel",
    "host launched late",
};

/// A number for each cause.
struct ByCause {
    std::array<std::int64_t, cause_names.size()> values{};

    std::int64_t& operator[](Cause cause) { return values[static_cast<std::size_t>(cause)]; }
    std::int64_t operator[](Cause cause) const { return values[static_cast<std::size_t>(cause)]; }
    void operator+=(const ByCause& other) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
    }

    std::int64_t late() const {
        return (*this)[Cause::late_in_call] + (*this)[Cause::late_outside_calls] + (*this)[Cause::late];
    }
    std::int64_t sum() const;
    std::string_view largest() const;
};

struct Gap {
    std::int64_t start_ns;  ///< on the host's clock
    std::int64_t ns;
    ByCause causes;
    core::Name previous = nullptr;  ///< the kernels on each side
    core::Name next = nullptr;
    std::uint32_t stream = NPUPIPE_NONE;  ///< the next one's
    core::Name call = nullptr;            ///< that the launching thread spent most of its lateness in
};

/// docs/answers.md states the rules.
class IdleCauses {
public:
    /// A task that is queued, with nothing ahead of it, for longer than this has stalled.
    static constexpr std::int64_t stall_ns = 200'000;
    /// Past this many copies and waits in one gap, the last of them ends it.
    static constexpr std::size_t max_pending = 4096;

    /// `calls` is null if the profile has none. Only a profile that `lists_waits` can show that a task stalled.
    explicit IdleCauses(const HostCalls* calls, bool lists_waits = true)
        : calls_{calls}, long_delay_{lists_waits ? Cause::stall : Cause::unknown} {}

    /// Tasks may be missing in this stretch, so its gaps have no known cause.
    void doubt(std::int64_t start_ns, std::int64_t end_ns);

    /// Takes tasks in order of start. Returns the gap that this one ends, which lasts until the next call, or null.
    const Gap* add(const TaskFacts& task);
    /// Returns what is left of the window.
    std::optional<Gap> finish() const;

    /// On the host's clock. No later gap begins before it.
    std::optional<std::int64_t> busy_until() const;

private:
    void explain(const TaskFacts& next);
    void explain_queued(const TaskFacts& next, std::int64_t from_ns, ByCause& causes) const;

    const HostCalls* calls_;
    Cause long_delay_;  ///< of a task that was queued with nothing known ahead of it
    Gap gap_{};
    std::optional<std::int64_t> done_until_ns_;  ///< all before it is busy or explained
    std::int64_t window_end_ns_ = 0;
    std::int64_t offset_ns_ = 0;
    core::Name last_kernel_ = nullptr;
    std::vector<std::pair<std::int64_t, std::int64_t>> doubts_;
    std::vector<TaskFacts> pending_;  ///< the other tasks that end after that, in order of start
};

}  // namespace npupipe::actors
