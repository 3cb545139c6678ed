#include "replay/dependencies.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>
#include <optional>

namespace npupipe::actors::replay {
namespace {

/// A task that starts this soon after the end of one on another stream may have waited for it.
constexpr std::int64_t signal_reach_ns = 50'000;
/// The clock's offset changes from task to task, so a cause may seem to end this long after its effect.
constexpr std::int64_t clock_slack_ns = 1000;
/// A task that is no later than this needs no explanation.
constexpr std::int64_t usual_lateness_ns = 5000;
/// How many tasks are looked at in the search for a cause.
constexpr std::size_t max_candidates = 64;

/// Finds the edges between the tasks of the device. A profile does not say which event a task waits for, so the times
/// have to show it.
class DeviceLinker {
public:
    DeviceLinker(Dependencies& graph, std::span<const Place> places, const Delays& delays)
        : graph_{graph}, tasks_{graph.tasks}, places_{places}, delays_{delays} {
        for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
            if (tasks_[i].work != Work::wait) by_end_.push_back(i);
            if (tasks_[i].work == Work::record) records_.push_back(i);
            if (tasks_[i].work == Work::computing) kernels_.push_back(i);
        }
        sort_by(by_end_, [&](std::uint32_t i) { return tasks_[i].end_ns; });
        sort_by(records_, [&](std::uint32_t i) { return places_[i].issued_ns; });
        sort_by(kernels_, [&](std::uint32_t i) { return places_[i].issued_ns; });
    }

    void link(bool lists_waits) {
        for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
            ready_ns_ = tasks_.front().start_ns;
            link_stream(i);
            link_graph(i);
            if (tasks_[i].work == Work::wait) link_wait(i);
            if (tasks_[i].communicates()) link_producer(i);
            explain_lateness(i);
            if (!lists_waits) link_possible(i);
        }
        const std::int64_t signal_ns = signals_ == 0 ? 0 : std::max<std::int64_t>(signals_ns_ / signals_, 0);
        for (Edge& edge : graph_.edges) {
            if (edge.kind == Edge::Kind::signal) edge.delay_ns = signal_ns;
        }
        link_results();
        link_graph_end();
    }

private:
    template <class Key>
    static void sort_by(std::vector<std::uint32_t>& indices, Key key) {
        const auto is_less = [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); };
        if (!std::is_sorted(indices.begin(), indices.end(), is_less))
            std::stable_sort(indices.begin(), indices.end(), is_less);
    }

    /// A wait has no duration of its own, so its end is what counts.
    std::int64_t moment_of(std::uint32_t i) const {
        return tasks_[i].work == Work::wait ? tasks_[i].end_ns : tasks_[i].start_ns;
    }

    /// The last of these tasks, up to `end`, that is on another stream, had ended in time, and is wanted.
    template <class IsWanted>
    std::optional<std::uint32_t> last_before(const std::vector<std::uint32_t>& tasks,
                                             std::vector<std::uint32_t>::const_iterator end, std::uint32_t i,
                                             IsWanted is_wanted) const {
        for (std::size_t seen = 0; end != tasks.begin() && seen < max_candidates; ++seen) {
            const std::uint32_t other = *--end;
            const bool has_ended = tasks_[other].end_ns <= moment_of(i) + clock_slack_ns;
            if (places_[other].lane != places_[i].lane && has_ended && is_wanted(other)) return other;
        }
        return std::nullopt;
    }

    template <class IsWanted>
    std::optional<std::uint32_t> last_ended(std::uint32_t i, IsWanted is_wanted) const {
        const auto end = std::partition_point(by_end_.begin(), by_end_.end(), [&](std::uint32_t other) {
            return tasks_[other].end_ns <= moment_of(i) + clock_slack_ns;
        });
        return last_before(by_end_, end, i, is_wanted);
    }

    std::optional<std::uint32_t> last_issued(const std::vector<std::uint32_t>& tasks, std::uint32_t i) const {
        const auto end = std::partition_point(tasks.begin(), tasks.end(), [&](std::uint32_t other) {
            return places_[other].issued_ns <= places_[i].issued_ns;
        });
        return last_before(tasks, end, i, [](std::uint32_t /*other*/) { return true; });
    }

    /// Whether the other task ended just before this one went on, and later than all else that this one waits for.
    bool releases(std::uint32_t other, std::uint32_t i) const {
        return tasks_[other].end_ns > ready_ns_ && moment_of(i) - tasks_[other].end_ns < signal_reach_ns;
    }

    void add_signal(std::uint32_t from, std::uint32_t i) {
        graph_.edges.push_back({i, from, 0, Edge::Kind::signal});
        if (releases(from, i)) {
            signals_ns_ += moment_of(i) - tasks_[from].end_ns;
            ++signals_;
            ready_ns_ = moment_of(i);
        }
        ready_ns_ = std::max(ready_ns_, tasks_[from].end_ns);
    }

    void link_stream(std::uint32_t i) {
        const Task& task = tasks_[i];
        gap_ns_ = 0;
        if (const std::uint32_t previous = places_[i].previous; previous != NPUPIPE_NONE) {
            gap_ns_ = delays_.between(tasks_[previous], task);
            graph_.edges.push_back({i, previous, gap_ns_, Edge::Kind::stream});
            ready_ns_ = tasks_[previous].end_ns + gap_ns_;
        }
        if (task.launch_ns != 0) ready_ns_ = std::max(ready_ns_, task.launch_ns + delays_.dispatch_ns());
    }

    /// Each stream of a graph follows the graph's start, and the wait after that start follows each stream.
    void link_graph(std::uint32_t i) {
        const Task& task = tasks_[i];
        const std::uint32_t previous = places_[i].previous;
        if (task.work == Work::graph_start) graph_start_ = i;
        if (!graph_start_) return;
        if (task.is_in_graph && (previous == NPUPIPE_NONE || previous < *graph_start_)) add_signal(*graph_start_, i);
        if (task.work != Work::wait || previous != graph_start_) return;
        boost::unordered_flat_map<std::uint32_t, std::uint32_t> lasts;  // by lane
        for (std::uint32_t other = previous + 1; other < tasks_.size() && tasks_[other].start_ns <= task.end_ns;
             ++other) {
            if (tasks_[other].work == Work::graph_start) break;
            if (tasks_[other].is_in_graph && tasks_[other].end_ns <= task.end_ns + clock_slack_ns)
                lasts[places_[other].lane] = other;
        }
        std::vector<std::uint32_t> ends;
        for (const auto& [lane, last] : lasts) ends.push_back(last);
        std::sort(ends.begin(), ends.end(), [&](std::uint32_t a, std::uint32_t b) {
            return std::pair{tasks_[a].end_ns, a} > std::pair{tasks_[b].end_ns, b};
        });
        for (const std::uint32_t last : ends) add_signal(last, i);
    }

    /// A wait that did not block is for the record that was launched last before it.
    void link_wait(std::uint32_t i) {
        std::optional<std::uint32_t> record = last_ended(i, [&](std::uint32_t other) {
            const bool came_later = tasks_[i].launch_ns != 0 && tasks_[other].launch_ns > tasks_[i].launch_ns;
            return tasks_[other].work == Work::record && !came_later;
        });
        if (!record || !releases(*record, i)) {
            if (tasks_[i].launch_ns != 0 && !tasks_[i].is_in_graph) record = last_issued(records_, i);
        }
        if (!record) return;
        add_signal(*record, i);
        const std::uint32_t awaited = places_[*record].previous;
        graph_.nodes[i].awaits_collective = awaited != NPUPIPE_NONE && tasks_[awaited].work == Work::collective;
    }

    /// Even where no wait is listed, a collective needs the kernel that was launched before it.
    void link_producer(std::uint32_t i) {
        const std::uint32_t previous = places_[i].previous;
        if (previous != NPUPIPE_NONE && tasks_[previous].work == Work::wait) return;
        if (const std::optional<std::uint32_t> producer = last_issued(kernels_, i)) add_signal(*producer, i);
    }

    void explain_lateness(std::uint32_t i) {
        Task& task = tasks_[i];
        const std::int64_t noise_ns = std::max(gap_ns_ / 2, task.launch_ns == 0 ? 0 : 2 * delays_.dispatch_ns());
        const std::int64_t late_ns = moment_of(i) - ready_ns_;
        if (late_ns <= std::max(usual_lateness_ns, noise_ns)) return;
        const auto cause = last_ended(i, [&](std::uint32_t other) {
            return tasks_[other].start_ns <= moment_of(i) && places_[other].issued_ns <= places_[i].issued_ns;
        });
        if (cause && releases(*cause, i)) return add_signal(*cause, i);

        // Exported profiles lack the launches of copies and events. One that starts late was launched late.
        const std::int64_t launch_ns = task.start_ns - delays_.dispatch_ns();
        if (task.launch_ns == 0 && !task.is_kernel() && places_[i].issued_ns >= launch_ns &&
            task.start_ns > ready_ns_) {
            task.launch_ns = launch_ns;
            task.call_ns = 0;
            task.thread = NPUPIPE_NONE;
            ready_ns_ = task.start_ns;
        }
        const bool is_certain = task.work == Work::wait || task.launch_ns == 0;
        if (moment_of(i) - ready_ns_ > (is_certain ? signal_reach_ns : stall_ns))
            graph_.nodes[i].stall_ns = moment_of(i) - ready_ns_;
    }

    void link_possible(std::uint32_t i) {
        const auto other =
            last_ended(i, [&](std::uint32_t each) { return places_[each].issued_ns < places_[i].issued_ns; });
        if (other) graph_.edges.push_back({i, *other, 0, Edge::Kind::possible});
    }

    /// Not every optimizer is recognised. In a step without one, all that follows the last collective stands for it.
    std::int64_t start_of_unknown_optimizer() const {
        std::optional<std::int64_t> start_ns;
        for (const LabelledTask& task : tasks_) {
            if (!task.is_in_step) continue;
            if (task.work == Work::computing && task.label.block == Block::optimizer) return INT64_MAX;
            if (task.work == Work::collective) start_ns = std::max(start_ns.value_or(INT64_MIN), task.end_ns);
        }
        return start_ns.value_or(INT64_MAX);
    }

    /// Collectives stay in their order, and end before the optimizer and the next step if they did so in the profile.
    void link_results() {
        boost::unordered_flat_map<std::uint32_t, std::uint32_t> latest;  // by lane
        auto ended = by_end_.begin();
        bool step_has_begun = false;
        const std::int64_t optimizer_ns = start_of_unknown_optimizer();
        for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
            const LabelledTask& task = tasks_[i];
            if (task.work == Work::collective) {
                const auto [found, is_first] = latest.try_emplace(places_[i].lane, i);
                if (!is_first) graph_.edges.push_back({i, std::exchange(found->second, i), 0, Edge::Kind::result});
            }
            if (task.work != Work::computing) continue;
            const bool begins_step = task.is_in_step && !std::exchange(step_has_begun, true);
            if (!begins_step && task.label.block != Block::optimizer && task.start_ns < optimizer_ns) continue;
            for (; ended != by_end_.end() && tasks_[*ended].end_ns <= task.start_ns; ++ended) {
                if (tasks_[*ended].work == Work::collective) graph_.edges.push_back({i, *ended, 0, Edge::Kind::result});
            }
        }
    }

    /// The step's graph would hold all that was launched after the last kernel before the step.
    void link_graph_end() {
        const auto last =
            std::find_if(kernels_.rbegin(), kernels_.rend(), [&](std::uint32_t i) { return !tasks_[i].is_in_step; });
        if (last == kernels_.rend()) return;
        boost::unordered_flat_set<std::uint32_t> lanes;
        for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
            if (tasks_[i].is_in_graph || places_[i].issued_ns <= places_[*last].issued_ns) continue;
            if (lanes.insert(places_[i].lane).second) graph_.edges.push_back({i, *last, 0, Edge::Kind::graph_end});
        }
    }

    Dependencies& graph_;
    std::vector<LabelledTask>& tasks_;
    std::span<const Place> places_;
    const Delays& delays_;
    std::vector<std::uint32_t> by_end_;   ///< all but the waits
    std::vector<std::uint32_t> records_;  ///< by launch, like the next
    std::vector<std::uint32_t> kernels_;
    std::optional<std::uint32_t> graph_start_;
    std::int64_t signals_ns_ = 0;
    std::int64_t signals_ = 0;
    // Of the task at hand.
    std::int64_t ready_ns_ = 0;  ///< when the edges so far let it start, by the measured times
    std::int64_t gap_ns_ = 0;
};

void index_edges(Dependencies& graph) {
    graph.first_edges.assign(graph.nodes.size() + 1, 0);
    for (const Edge& edge : graph.edges) ++graph.first_edges[edge.to + 1];
    std::partial_sum(graph.first_edges.begin(), graph.first_edges.end(), graph.first_edges.begin());
    std::vector<std::uint32_t> next = graph.first_edges;
    std::vector<Edge> sorted(graph.edges.size());
    for (const Edge& edge : graph.edges) sorted[next[edge.to]++] = edge;
    graph.edges = std::move(sorted);
}

/// Times that tie, or that cannot be true, can make a cycle. The edge that would close it is removed.
void put_in_order(Dependencies& graph) {
    enum class State : std::uint8_t { unseen, open, done };
    std::vector<State> states(graph.nodes.size(), State::unseen);
    std::vector<std::uint32_t> next = graph.first_edges;
    std::vector<std::uint32_t> stack;
    for (std::uint32_t root = 0; root < graph.nodes.size(); ++root) {
        if (states[root] == State::unseen) stack.push_back(root);
        while (!stack.empty()) {
            const std::uint32_t node = stack.back();
            states[node] = State::open;
            if (next[node] == graph.first_edges[node + 1]) {
                states[node] = State::done;
                graph.order.push_back(node);
                stack.pop_back();
                continue;
            }
            Edge& edge = graph.edges[next[node]++];
            if (states[edge.from] == State::unseen) stack.push_back(edge.from);
            if (states[edge.from] == State::open) edge.from = NPUPIPE_NONE;
        }
    }
    if (std::erase_if(graph.edges, [](const Edge& edge) { return edge.from == NPUPIPE_NONE; }) > 0) index_edges(graph);
}

}  // namespace

Dependencies dependencies_of(Recording recording) {
    Dependencies graph{std::move(recording.tasks)};
    fold_transfers(graph.tasks);
    graph.nodes.reserve(2 * graph.tasks.size());
    for (std::uint32_t i = 0; i < graph.tasks.size(); ++i) {
        const Task& task = graph.tasks[i];
        graph.nodes.push_back(
            {.measured_end_ns = task.end_ns, .ns = task.work == Work::wait ? 0 : task.ns(), .task = i});
    }
    const std::vector<Place> places = places_of(graph.tasks);
    const Delays delays{graph.tasks, places};
    graph.knows_gaps = delays.knows_gaps();
    DeviceLinker{graph, places, delays}.link(recording.lists_waits);
    add_host(graph, std::move(recording.calls), places, delays.dispatch_ns(), recording.lists_calls);
    index_edges(graph);
    put_in_order(graph);
    return graph;
}

}  // namespace npupipe::actors::replay
