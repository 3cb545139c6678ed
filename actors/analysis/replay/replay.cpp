#include "replay/replay.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace npupipe::actors::replay {
namespace {

std::int64_t scaled(std::int64_t ns, double factor) { return std::llround(static_cast<double>(ns) * factor); }

/// The kernels of one run of a pattern.
struct Fusion {
    std::size_t first = 0;
    Pattern pattern = Pattern::none;
    std::int64_t count = 0;
    std::int64_t total_ns = 0;
    std::int64_t longest_ns = 0;
    std::int64_t products_ns = 0;

    std::int64_t fused_ns(const Assumptions& assumptions) const {
        // Matrix products keep their arithmetic. An optimizer's many kernels work on different tensors: a fused Adam
        // passes over each 7 times, and a plain one about 24 times.
        const std::int64_t of_tensors_ns = pattern == Pattern::optimizer ? total_ns * 7 / 24 : 0;
        const std::int64_t kept_ns = std::max({longest_ns, products_ns, of_tensors_ns});
        return scaled(kept_ns, assumptions.fused_of_longest) + scaled(total_ns - kept_ns, assumptions.fused_of_rest);
    }
};

void fuse(std::span<const LabelledTask> tasks, const Assumptions& assumptions, std::vector<std::int64_t>& durations) {
    std::vector<Fusion> fusions;
    boost::unordered_flat_map<std::uint32_t, std::size_t> latest;  // by stream
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const Label& label = tasks[i].label;
        if (label.pattern == Pattern::none || is_repeated_work(label.pattern)) continue;
        if (label.starts_pattern) {
            latest[tasks[i].stream] = fusions.size();
            fusions.push_back({i, label.pattern});
        }
        const auto found = latest.find(tasks[i].stream);
        if (found == latest.end() || fusions[found->second].pattern != label.pattern) continue;
        Fusion& fusion = fusions[found->second];
        const std::int64_t ns = std::exchange(durations[i], removed);
        ++fusion.count;
        fusion.total_ns += ns;
        fusion.longest_ns = std::max(fusion.longest_ns, ns);
        if (tasks[i].is_product) fusion.products_ns += ns;
    }
    for (const Fusion& fusion : fusions)
        durations[fusion.first] = fusion.count == 1 ? fusion.total_ns : fusion.fused_ns(assumptions);
}

Resource resource_of(const Task& task) {
    if (task.work == Work::computing) return Resource::computing;
    if (task.communicates()) return Resource::communication;
    return task.work == Work::copy ? Resource::copy : Resource::other_task;
}

}  // namespace

std::vector<std::int64_t> durations_after(std::span<const LabelledTask> tasks, const Change& change,
                                          const Assumptions& assumptions) {
    std::vector<std::int64_t> durations;
    durations.reserve(tasks.size());
    for (const LabelledTask& task : tasks) {
        const std::int64_t ns = task.work == Work::wait ? 0 : task.ns();
        const double factor = change.factor_of(task);
        durations.push_back(factor == 1 ? ns : scaled(ns, 1 / factor));
    }
    if (change.fuse) fuse(tasks, assumptions, durations);
    return durations;
}

Replay::Replay(const Dependencies& graph, const Change& change, const Assumptions& assumptions)
    : graph_{graph},
      as_graph_{change.graph},
      overlaps_{change.overlap},
      assumptions_{assumptions},
      durations_{durations_after(graph.tasks, change, assumptions)},
      times_(graph.nodes.size()) {
    for (const std::uint32_t index : graph.order) run(index);

    std::optional<std::int64_t> start_ns;
    std::optional<std::int64_t> first_ns;
    for (std::uint32_t i = 0; i < graph.tasks.size(); ++i) {
        if (!graph.tasks[i].is_kernel() || is_removed(i)) continue;
        const Times& times = times_[i];
        if (!graph.tasks[i].is_in_step) start_ns = std::max(start_ns.value_or(INT64_MIN), times.end_ns);
        first_ns = std::min(first_ns.value_or(INT64_MAX), times.start_ns);
        if (times.end_ns > end_ns_) last_kernel_ = i;
        end_ns_ = std::max(end_ns_, times.end_ns);
    }
    start_ns_ = start_ns.value_or(first_ns.value_or(end_ns_));
}

bool Replay::holds(const Edge& edge) const {
    if (edge.kind == Edge::Kind::result) return overlaps_;
    if (edge.kind == Edge::Kind::graph_end) return as_graph_;
    return edge.kind != Edge::Kind::possible || assumptions_.is_cautious;
}

std::int64_t Replay::delay_of(const Edge& edge) const {
    if (edge.kind != Edge::Kind::stream) return edge.delay_ns;
    if (is_removed(edge.to)) return 0;
    if (!as_graph_ || graph_.tasks[edge.to].is_in_graph) return edge.delay_ns;
    return edge.delay_ns + (graph_.knows_gaps ? assumptions_.graph_gap_ns : assumptions_.unknown_gap_ns);
}

std::int64_t Replay::work_of(const Node& node) const {
    if (node.kind == Node::Kind::task) return std::max<std::int64_t>(durations_[node.task], 0);
    if (node.kind != Node::Kind::launch) return node.ns;
    const bool is_pause = node.ns >= assumptions_.pause_ns && node.ns / 20 >= graph_.usual_work_ns;
    if (is_pause) return node.ns;
    if (overlaps_ && !assumptions_.is_cautious && graph_.nodes[node.task].awaits_collective) return 0;
    if (as_graph_ && !graph_.tasks[node.task].is_in_graph) {
        // The first task starts when it did, so a later launch of its graph would delay only the others.
        return !node.opens_graph ? 0 : node.ns + (node.task == 0 ? 0 : assumptions_.graph_start_ns);
    }
    const std::int64_t ns = node.ns + (assumptions_.is_cautious ? node.doubtful_ns : 0);
    return is_removed(node.task) && !node.opens_graph ? scaled(ns, assumptions_.host_work_left) : ns;
}

void Replay::run(std::uint32_t index) {
    const Node& node = graph_.nodes[index];
    const std::span<const Edge> edges = graph_.edges_to(index);
    const bool is_task = node.kind == Node::Kind::task;
    // All that came before the recording is summed up by when its first task started, and its first launch was made.
    std::int64_t start_ns = is_task ? graph_.tasks.front().start_ns : edges.empty() ? node.measured_end_ns : INT64_MIN;
    std::int64_t queued_ns = start_ns;
    const Edge* cause = nullptr;
    for (const Edge& edge : edges) {
        if (!holds(edge) || (index == 0 && edge.kind == Edge::Kind::dispatch)) continue;
        const bool is_result = edge.kind == Edge::Kind::result;
        std::int64_t ready_ns = (is_result ? times_[edge.from].end_ns : times_[edge.from].release_ns) + delay_of(edge);
        // If the host did not wait for the device after all, it worked for that long.
        if (assumptions_.is_cautious && !as_graph_ && graph_.nodes[edge.from].kind == Node::Kind::enter)
            ready_ns += node.kind == Node::Kind::leave ? node.doubtful_ns : 0;
        // A stall may have been a wait for the other stream, and must not be added to it.
        if (edge.kind == Edge::Kind::possible) ready_ns -= node.stall_ns;
        if (!is_result) queued_ns = std::max(queued_ns, ready_ns);
        if (ready_ns > start_ns) cause = &edge;
        start_ns = std::max(start_ns, ready_ns);
    }
    start_ns += node.stall_ns;
    const std::int64_t ns = work_of(node);
    const bool is_hidden = overlaps_ && is_task && graph_.tasks[index].work == Work::collective;
    times_[index] = {start_ns, start_ns + ns,
                     is_hidden ? queued_ns + scaled(ns, assumptions_.overlap_loss) : start_ns + ns, cause};
}

std::int64_t Replay::host_ns() const {
    if (graph_.launch_before_step == NPUPIPE_NONE || graph_.last_launch == NPUPIPE_NONE) return 0;
    return times_[graph_.last_launch].end_ns - times_[graph_.launch_before_step].end_ns;
}

std::vector<PathPiece> Replay::critical_path() const {
    std::vector<PathPiece> path;
    std::int64_t now_ns = end_ns_;
    const auto go_back_to = [&](std::int64_t time_ns, Resource resource, const LabelledTask* task) {
        time_ns = std::max(time_ns, start_ns_);
        if (time_ns >= now_ns) return;
        const std::int64_t ns = std::exchange(now_ns, time_ns) - time_ns;
        if (resource == Resource::host && !path.empty() && path.back().resource == Resource::host) {
            path.back().start_ns -= ns;
            path.back().ns += ns;
        } else {
            path.push_back({time_ns - start_ns_, ns, resource, task});
        }
    };
    for (std::uint32_t index = last_kernel_; now_ns > start_ns_;) {
        const Node& node = graph_.nodes[index];
        const Times& times = times_[index];
        const LabelledTask* const task = node.task == NPUPIPE_NONE ? nullptr : &graph_.tasks[node.task];
        go_back_to(times.start_ns, node.kind == Node::Kind::task ? resource_of(*task) : Resource::host, task);
        go_back_to(times.start_ns - node.stall_ns, Resource::unexplained, task);
        // The host's first launch needs no cause.
        if (times.cause == nullptr && node.kind != Node::Kind::task) go_back_to(start_ns_, Resource::host, task);
        if (times.cause == nullptr) break;
        index = times.cause->from;
        go_back_to(times_[index].end_ns, Resource::dispatch, task);
    }
    go_back_to(start_ns_, Resource::unexplained, nullptr);
    std::reverse(path.begin(), path.end());
    return path;
}

}  // namespace npupipe::actors::replay
