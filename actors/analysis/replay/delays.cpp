#include "replay/delays.hpp"

#include <algorithm>

namespace npupipe::actors::replay {
namespace {

// As in real captures of a 910B without counters. They stand in where a profile has no example.
constexpr std::int64_t usual_dispatch_ns = 8000;
constexpr std::int64_t guessed_gap_ns = 500;

std::int64_t measure_dispatch(std::span<const LabelledTask> tasks, std::span<const Place> places) {
    std::vector<std::int64_t> delays;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const Task& task = tasks[i];
        const std::uint32_t previous = places[i].previous;
        if (task.launch_ns == 0 || task.is_in_graph || task.work == Work::wait || previous == NPUPIPE_NONE) continue;
        const std::int64_t ns = task.start_ns - task.launch_ns;
        if (task.launch_ns >= tasks[previous].end_ns && ns < stall_ns) delays.push_back(ns);
    }
    if (delays.empty()) return usual_dispatch_ns;
    const auto middle = delays.begin() + (std::ssize(delays) - 1) / 2;
    std::nth_element(delays.begin(), middle, delays.end());
    return std::max<std::int64_t>(*middle, 0);
}

/// The tasks that were launched at least so long before the end of the one ahead of them, and did not stall.
std::vector<std::uint32_t> queued_tasks(std::span<const LabelledTask> tasks, std::span<const Place> places,
                                        std::int64_t lead_ns) {
    std::vector<std::uint32_t> queued;
    std::uint32_t graph_start = 0;
    for (std::uint32_t i = 0; i < tasks.size(); ++i) {
        if (tasks[i].work == Work::graph_start) graph_start = i;
        if (places[i].previous == NPUPIPE_NONE) continue;
        // A graph's first task on each stream waits for the graph's start.
        if (tasks[i].is_in_graph && places[i].previous < graph_start) continue;
        const Task& previous = tasks[places[i].previous];
        // A collective with no wait ahead of it waits for another stream all the same.
        if (tasks[i].communicates() && previous.communicates()) continue;
        const std::int64_t gap_ns = tasks[i].start_ns - previous.end_ns;
        if (places[i].issued_ns + lead_ns <= previous.end_ns && std::abs(gap_ns) < stall_ns) queued.push_back(i);
    }
    return queued;
}

}  // namespace

std::vector<Place> places_of(std::span<const LabelledTask> tasks) {
    std::vector<Place> places(tasks.size());
    boost::unordered_flat_map<std::uint32_t, std::uint32_t> latest;  // by stream
    for (std::uint32_t i = 0; i < tasks.size(); ++i) {
        const auto [found, is_first] = latest.try_emplace(tasks[i].stream, i);
        const std::uint32_t previous = is_first ? NPUPIPE_NONE : std::exchange(found->second, i);
        const auto lane = is_first ? static_cast<std::uint32_t>(latest.size() - 1) : places[previous].lane;
        places[i] = {previous, lane};
    }
    std::vector<std::int64_t> next_launch_ns(latest.size(), INT64_MAX);
    for (std::size_t i = tasks.size(); i-- > 0;) {
        std::int64_t& launch_ns = next_launch_ns[places[i].lane];
        if (tasks[i].launch_ns != 0) launch_ns = tasks[i].launch_ns;
        places[i].issued_ns = std::min(launch_ns, tasks[i].start_ns);
    }
    return places;
}

Delays::Delays(std::span<const LabelledTask> tasks, std::span<const Place> places)
    : dispatch_ns_{measure_dispatch(tasks, places)} {
    // The dispatch varies, so a task that was only just in time may have waited for its launch after all.
    constexpr std::size_t enough = 16;
    std::vector<std::uint32_t> queued = queued_tasks(tasks, places, 2 * dispatch_ns_);
    if (queued.size() < enough) queued = queued_tasks(tasks, places, dispatch_ns_ / 2);
    knows_gaps_ = queued.size() >= 3;

    const auto previous_of = [&](std::uint32_t index) -> const Task& { return tasks[places[index].previous]; };
    Mean all;
    for (const std::uint32_t index : queued) {
        const Task& previous = previous_of(index);
        const std::int64_t gap_ns = tasks[index].start_ns - previous.end_ns;
        all.add(gap_ns);
        after_kinds_[previous.is_kernel() ? 1 : 0].add(gap_ns);
        after_[previous.name].add(gap_ns);
    }
    usual_gap_ns_ = all.value_or(guessed_gap_ns);
    for (const std::uint32_t index : queued) {
        const Task& previous = previous_of(index);
        before_[tasks[index].name].add(tasks[index].start_ns - previous.end_ns - after(previous));
    }
}

std::int64_t Delays::after(const Task& task) const {
    const std::int64_t of_kind_ns = after_kinds_[task.is_kernel() ? 1 : 0].value_or(usual_gap_ns_);
    const auto found = after_.find(task.name);
    return found == after_.end() ? of_kind_ns : found->second.value_or(of_kind_ns);
}

std::int64_t Delays::between(const Task& first, const Task& second) const {
    const auto found = before_.find(second.name);
    return after(first) + (found == before_.end() ? 0 : found->second.value_or(0));
}

}  // namespace npupipe::actors::replay
