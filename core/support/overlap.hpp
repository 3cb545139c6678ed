// Cuts a device's time into computing, communication and free time, by the rules of the vendor's overlap analysis.
#pragma once

#include <npupipe/records.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace npupipe {

enum class Activity : std::uint8_t {
    computing,
    communicating,
    idle,     ///< a copy or a wait: it is free time, but widens the device's window
    outside,  ///< it does not widen the window either
};

/// `host_type` is the runtime's type of the task.
inline Activity activity_of(const npupipe_task& task, std::string_view host_type) {
    if ((task.flags & NPUPIPE_TASK_XPU) != 0) return Activity::outside;
    if ((task.flags & NPUPIPE_TASK_COLLECTIVE) != 0) return Activity::communicating;
    constexpr std::uint32_t roles = NPUPIPE_TASK_OPERATOR | NPUPIPE_TASK_DRIVES_COMMUNICATION;
    if ((task.flags & roles) == NPUPIPE_TASK_OPERATOR && task.communication == nullptr) {
        const std::string_view name = to_string_view(task.op_name);
        if (!name.ends_with("AivKernel") && !name.ends_with("AicpuKernel")) return Activity::computing;
    }
    constexpr std::array<std::string_view, 7> outside{"KERNEL_AICORE",    "KERNEL_AIVEC", "KERNEL_MIX_AIC",
                                                      "KERNEL_MIX_AIV",   "FFTS_PLUS",    "PROFILING_ENABLE",
                                                      "PROFILING_DISABLE"};
    return std::find(outside.begin(), outside.end(), host_type) == outside.end() ? Activity::idle : Activity::outside;
}

/// Sweeps over one device's tasks in order of start. A task that comes late counts only for time that is not yet
/// covered at the end of the sweep.
class Overlap {
public:
    /// An unbroken stretch of one kind of time grows piece by piece.
    struct Piece {
        std::int64_t stretch_start_ns = 0;
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;

        std::int64_t ns() const { return end_ns - start_ns; }
    };

    /// The time that a task settles. Any piece may be empty.
    struct Cut {
        Piece exposed;             ///< communication before the task, with no computing beside it
        Piece free;                ///< before the task
        Piece work;                ///< what the task adds to the time of its own activity
        std::int64_t busy_ns = 0;  ///< what it adds to the time of either activity
    };

    Cut add(Activity activity, std::int64_t start_ns, std::int64_t end_ns) {
        if (activity == Activity::outside) return {};
        if (window_end_ns_ == INT64_MIN) busy_until_ns_ = start_ns;
        window_end_ns_ = std::max(window_end_ns_, end_ns);
        if (activity == Activity::idle) return {};

        Cut cut = advance(start_ns);
        cut.busy_ns = std::max<std::int64_t>(end_ns - busy_until_ns_, 0);
        busy_until_ns_ += cut.busy_ns;
        cut.work = extend(activity == Activity::computing ? computing_ : communicating_, now_ns_, end_ns);
        return cut;
    }

    /// Settles the rest of the window.
    Cut finish() { return advance(window_end_ns_); }

    /// INT64_MIN until a task has opened the window.
    std::int64_t window_end_ns() const { return window_end_ns_; }

private:
    static Piece extend(Piece& latest, std::int64_t start_ns, std::int64_t end_ns) {
        if (start_ns > latest.end_ns) latest.stretch_start_ns = latest.end_ns = start_ns;
        return latest = {latest.stretch_start_ns, latest.end_ns, std::max(latest.end_ns, end_ns)};
    }

    /// No more work starts before this time.
    Cut advance(std::int64_t time_ns) {
        Cut cut;
        const std::int64_t exposed_from_ns = std::max(now_ns_, computing_.end_ns);
        const std::int64_t exposed_until_ns = std::min(time_ns, communicating_.end_ns);
        if (exposed_from_ns < exposed_until_ns) cut.exposed = extend(exposed_, exposed_from_ns, exposed_until_ns);
        if (busy_until_ns_ < time_ns) cut.free = {busy_until_ns_, busy_until_ns_, time_ns};
        busy_until_ns_ = std::max(busy_until_ns_, time_ns);
        now_ns_ = std::max(now_ns_, time_ns);
        return cut;
    }

    // The latest piece of each kind.
    Piece computing_{INT64_MIN, INT64_MIN, INT64_MIN};
    Piece communicating_ = computing_;
    Piece exposed_ = computing_;
    std::int64_t now_ns_ = INT64_MIN;
    std::int64_t busy_until_ns_ = INT64_MIN;
    std::int64_t window_end_ns_ = INT64_MIN;
};

}  // namespace npupipe
