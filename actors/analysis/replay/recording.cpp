#include "replay/recording.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace npupipe::actors::replay {
namespace {

/// An operator's first task starts this close to the operator itself.
constexpr std::int64_t same_start_ns = 5000;
/// How many tasks around an operator are searched for that one.
constexpr std::size_t max_neighbours = 64;

std::optional<std::uint32_t> stream_of_first_transfer(const std::vector<LabelledTask>& tasks, std::size_t index) {
    std::optional<std::uint32_t> stream;
    std::int64_t nearest_ns = same_start_ns;
    for (std::size_t i = index - std::min(index, max_neighbours); i < std::min(tasks.size(), index + max_neighbours);
         ++i) {
        const std::int64_t distance_ns = std::abs(tasks[i].start_ns - tasks[index].start_ns);
        if (tasks[i].work != Work::transfer || distance_ns >= nearest_ns) continue;
        nearest_ns = distance_ns;
        stream = tasks[i].stream;
    }
    return stream;
}

/// An operator that has no stream, and whose tasks are unknown, shares a made-up stream with the others of its group.
void give_streams(std::vector<LabelledTask>& tasks) {
    std::map<core::Name, std::uint32_t> of_groups;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        if (!tasks[i].communicates() || tasks[i].stream != NPUPIPE_NONE) continue;
        const auto next = static_cast<std::uint32_t>(NPUPIPE_NONE - 1 - of_groups.size());
        const std::uint32_t made_up = of_groups.try_emplace(tasks[i].type, next).first->second;
        tasks[i].stream = stream_of_first_transfer(tasks, i).value_or(made_up);
    }
}

/// A level 0 profile does not say which tasks belong to a communication operator. They are those that run during one,
/// on a stream that waits for notifies then and has nothing else to do.
void find_transfers(std::vector<LabelledTask>& tasks) {
    const auto is_notify = [](const Task& task) { return core::view(task.name).starts_with("NOTIFY_"); };
    std::set<std::uint32_t> streams;
    std::int64_t communicates_until_ns = INT64_MIN;
    for (const Task& task : tasks) {
        if (task.communicates()) communicates_until_ns = std::max(communicates_until_ns, task.end_ns);
        if (task.work == Work::wait && task.start_ns < communicates_until_ns && is_notify(task))
            streams.insert(task.stream);
    }
    if (streams.empty()) return;
    for (const Task& task : tasks) {
        if (task.work == Work::computing || task.work == Work::graph_start) streams.erase(task.stream);
    }
    for (Task& task : tasks) {
        const bool is_event = (task.work == Work::wait || task.work == Work::record) && !is_notify(task);
        if (!task.is_kernel() && !is_event && streams.contains(task.stream)) task.work = Work::transfer;
    }
}

/// Follows the tasks of one run of a communication operator on its own stream.
struct RunningOperator {
    std::size_t index = 0;
    std::int64_t done_until_ns = 0;
    std::int64_t late_ns = 0;  ///< in which it waited for the host
    const Task* last_late = nullptr;

    void add(const Task& transfer) {
        if (transfer.launch_ns > done_until_ns - same_start_ns && transfer.start_ns > done_until_ns + 1000) {
            late_ns += transfer.start_ns - done_until_ns;
            last_late = &transfer;
        }
        done_until_ns = std::max(done_until_ns, transfer.end_ns);
    }
};

std::vector<RunningOperator> follow_operators(const std::vector<LabelledTask>& tasks) {
    std::vector<RunningOperator> operators;
    std::map<std::uint32_t, std::size_t> latest;  // by stream
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const Task& task = tasks[i];
        if (task.communicates()) {
            latest[task.stream] = operators.size();
            operators.push_back({i, task.start_ns});
        } else if (task.work == Work::transfer && !task.is_in_graph) {
            const auto found = latest.find(task.stream);
            if (found == latest.end()) continue;
            RunningOperator& running = operators[found->second];
            if (task.start_ns < tasks[running.index].end_ns) running.add(task);
        }
    }
    return operators;
}

}  // namespace

std::int64_t measured_ns(const Recording& recording) {
    std::optional<std::int64_t> start_ns;
    std::int64_t end_ns = INT64_MIN;
    for (const LabelledTask& task : recording.tasks) {
        if (!task.is_kernel()) continue;
        if (!task.is_in_step) start_ns = std::max(start_ns.value_or(task.end_ns), task.end_ns);
        if (!start_ns) start_ns = task.start_ns;
        end_ns = std::max(end_ns, task.end_ns);
    }
    return start_ns ? end_ns - *start_ns : 0;
}

void fold_transfers(std::vector<LabelledTask>& tasks) {
    find_transfers(tasks);
    give_streams(tasks);
    std::vector<LabelledTask> rests;
    for (const RunningOperator& running : follow_operators(tasks)) {
        if (running.last_late == nullptr) continue;
        LabelledTask& first = tasks[running.index];
        LabelledTask& rest = rests.emplace_back(first);
        rest.start_ns = running.last_late->start_ns;
        rest.launch_ns = running.last_late->launch_ns;
        rest.call_ns = 0;
        first.end_ns = std::max(first.start_ns, rest.start_ns - running.late_ns);
    }
    // A task of another kind does no work that a kernel needs, unless the program launched it.
    std::erase_if(tasks, [](const Task& task) {
        return task.work == Work::transfer || (task.work == Work::other && task.launch_ns == 0);
    });
    const auto by_start = [](const Task& a, const Task& b) { return a.start_ns < b.start_ns; };
    std::stable_sort(rests.begin(), rests.end(), by_start);
    const auto middle = tasks.insert(tasks.end(), rests.begin(), rests.end());
    std::inplace_merge(tasks.begin(), middle, tasks.end(), by_start);
}

}  // namespace npupipe::actors::replay
