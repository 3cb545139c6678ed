#include "replay/bounds.hpp"

#include <algorithm>
#include <map>

#include "replay/replay.hpp"

namespace npupipe::actors::replay {
namespace {

/// The length of the union of some tasks, which come in order of start.
struct Covered {
    std::int64_t until_ns = INT64_MIN;
    std::int64_t ns = 0;

    void add(const Task& task) {
        const std::int64_t from_ns = std::max(until_ns, task.start_ns);
        until_ns = std::max(from_ns, task.end_ns);
        ns += until_ns - from_ns;
    }
};

}  // namespace

Bounds bounds_of(const Recording& recording, const Change& change) {
    const std::vector<std::int64_t> durations = durations_after(recording.tasks, change, hopeful);
    Covered busy;
    Covered in_foreground;
    std::map<std::pair<std::uint32_t, core::Name>, Covered> queues;  // each runs one kernel at a time
    std::int64_t saved_ns = 0;
    std::int64_t added_ns = 0;
    std::int64_t other_gaps_ns = 0;  // before the kernels that stay
    for (std::size_t i = 0; i < recording.tasks.size(); ++i) {
        const LabelledTask& task = recording.tasks[i];
        if (!task.is_kernel()) continue;
        if (!task.is_in_step) {
            busy.until_ns = in_foreground.until_ns = std::max(busy.until_ns, task.end_ns);
            continue;
        }
        const std::int64_t less_ns = task.ns() - std::max<std::int64_t>(durations[i], 0);
        const bool is_slowed = change.factor_of(task) < 1;
        (is_slowed && less_ns < 0 ? added_ns : saved_ns) += is_slowed ? std::abs(less_ns) : less_ns;
        if (durations[i] != removed && busy.until_ns != INT64_MIN)
            other_gaps_ns += std::max<std::int64_t>(task.start_ns - busy.until_ns, 0);
        busy.add(task);
        if (task.work != Work::collective) in_foreground.add(task);
        Covered& queue = queues[{task.stream, task.communicates() ? task.type : nullptr}];
        queue.add(task);
        queue.ns -= less_ns;
    }
    const std::int64_t step_ns = measured_ns(recording);
    // With fewer launches, any of the idle time may go.
    std::int64_t low_ns = (change.graph || change.fuse ? busy.ns : step_ns) - saved_ns;
    if (change.overlap) low_ns -= busy.ns - in_foreground.ns;
    const std::int64_t ranked_ns = low_ns + (change.fuse && !change.graph ? other_gaps_ns : 0);
    for (const auto& [id, queue] : queues) low_ns = std::max(low_ns, queue.ns);
    const std::int64_t high_ns = step_ns + added_ns;
    low_ns = std::clamp<std::int64_t>(low_ns, 0, high_ns);
    return {low_ns, high_ns, std::clamp(ranked_ns, low_ns, high_ns)};
}

}  // namespace npupipe::actors::replay
