// The host's side of the dependencies. Its work between two calls is an input, like a kernel's duration. The time in
// which it waited for the device is not.
#include <algorithm>
#include <map>
#include <set>

#include "replay/dependencies.hpp"

namespace npupipe::actors::replay {
namespace {

/// A call may seem to return this long before the task that it waited for has ended.
constexpr std::int64_t early_return_ns = 20'000;
/// A stream's queue holds about 1,000 tasks on a GPU, and 2,000 entries of one or more for each task on an NPU.
constexpr std::int64_t least_full_queue = 900;
/// A blocking call is checked against so many of the streams that were used last.
constexpr std::size_t max_awaited_streams = 64;

struct Moment {
    enum class Kind : std::uint8_t { leave, call, launch, enter };

    std::int64_t time_ns;
    Kind kind;
    std::uint32_t thread;
    std::uint32_t index;  ///< of its task or its blocking call

    bool is_of_task() const { return kind == Kind::call || kind == Kind::launch; }
};

void sort_moments(std::vector<Moment>& moments) {
    const auto by_time = [](const Moment& a, const Moment& b) { return a.time_ns < b.time_ns; };
    if (!std::is_sorted(moments.begin(), moments.end(), by_time))
        std::stable_sort(moments.begin(), moments.end(), by_time);
}

std::int64_t quantile_of(std::vector<std::int64_t> values, std::size_t quarters) {
    if (values.empty()) return 0;
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(values.size() * quarters / 4);
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// For each task, whether so many were ahead of it at its launch that the host must have waited for room.
std::vector<bool> find_full_queues(std::span<const LabelledTask> tasks, std::span<const Place> places) {
    std::vector<std::vector<std::int64_t>> ends;  // by lane
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        ends.resize(std::max<std::size_t>(ends.size(), places[i].lane + 1));
        ends[places[i].lane].push_back(tasks[i].end_ns);
    }
    const std::int64_t origin_ns = tasks.front().start_ns;
    std::vector<std::int64_t> seen(ends.size());
    std::vector<std::int64_t> done(ends.size());
    std::vector<std::int64_t> ahead(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const std::uint32_t lane = places[i].lane;
        const std::int64_t launch_ns = places[i].issued_ns;
        while (done[lane] < seen[lane] && ends[lane][done[lane]] <= launch_ns) ++done[lane];
        // The tasks before the recording are taken to have run at the same pace.
        const std::int64_t pace_ns =
            std::max<std::int64_t>((ends[lane].back() - origin_ns) / std::ssize(ends[lane]), 1);
        const std::int64_t earlier = std::max<std::int64_t>(origin_ns - launch_ns, 0) / pace_ns;
        ahead[i] = tasks[i].is_in_graph || !tasks[i].is_in_step ? 0 : seen[lane] - done[lane] + earlier;
        ++seen[lane];
    }
    const std::int64_t full = std::max(least_full_queue, *std::max_element(ahead.begin(), ahead.end()) * 8 / 10);
    std::vector<bool> is_full(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) is_full[i] = ahead[i] >= full;
    return is_full;
}

class HostLinker {
public:
    HostLinker(Dependencies& graph, std::vector<BlockingCall> calls, std::span<const Place> places)
        : graph_{graph}, tasks_{graph.tasks}, places_{places}, calls_{std::move(calls)} {}

    void link(std::int64_t dispatch_ns, bool lists_calls) {
        list_launches();
        if (moments_.empty()) return;
        choose_calls();
        guess_calls(lists_calls);
        for (std::uint32_t i = 0; i < calls_.size(); ++i) {
            moments_.push_back({calls_[i].start_ns, Moment::Kind::enter, calls_[i].thread, i});
            moments_.push_back({calls_[i].end_ns, Moment::Kind::leave, calls_[i].thread, i});
        }
        // A copy begins before its own launch, even if both have one time.
        std::stable_sort(moments_.begin(), moments_.end(), [&](const Moment& a, const Moment& b) {
            const auto is_late = [&](const Moment& each) {
                return each.is_of_task() || (each.kind == Moment::Kind::enter && !calls_[each.index].launches);
            };
            return a.time_ns != b.time_ns ? a.time_ns < b.time_ns : !is_late(a) && is_late(b);
        });
        call_nodes_.assign(tasks_.size(), NPUPIPE_NONE);
        for (const Moment& moment : moments_) {
            if (moment.kind == Moment::Kind::launch) {
                graph_.edges.push_back({moment.index, add_launch(moment), dispatch_ns, Edge::Kind::dispatch});
            } else if (moment.kind == Moment::Kind::call) {
                call_nodes_[moment.index] = add_to_program(moment);
            } else {
                add_blocking(moment);
            }
        }
        remove_waits_for_room();
    }

private:
    /// The threads of a program take turns, such as Python's and that of the backward pass, and so are one sequence.
    struct Sequence {
        std::uint32_t latest = NPUPIPE_NONE;
        bool is_opening = true;                        ///< no kernel was launched since the step began, or since a wait
        std::uint32_t longest_opening = NPUPIPE_NONE;  ///< the node with the most work since then
    };

    static bool is_queued(const Task& task) {
        return task.call_ns != 0 && task.call_thread != task.thread && task.call_ns <= task.launch_ns;
    }
    bool is_of_program(const Moment& moment) const {
        return moment.kind != Moment::Kind::launch || !queue_threads_.contains(moment.thread);
    }

    void list_launches() {
        for (std::uint32_t i = 0; i < tasks_.size(); ++i) {
            const LabelledTask& task = tasks_[i];
            if (task.work == Work::collective) collectives_.push_back(i);
            if (task.launch_ns == 0) {
                unlaunched_.push_back(i);
                continue;
            }
            if (is_queued(task)) {
                queue_threads_.insert(task.thread);
                moments_.push_back({task.call_ns, Moment::Kind::call, task.call_thread, i});
            }
            moments_.push_back({std::min(task.launch_ns, task.start_ns), Moment::Kind::launch, task.thread, i});
            if (task.is_kernel()) (task.is_in_step ? last_of_step_ : last_before_step_) = i;
        }
        sort_moments(moments_);
        std::stable_sort(collectives_.begin(), collectives_.end(),
                         [&](std::uint32_t a, std::uint32_t b) { return tasks_[a].end_ns < tasks_[b].end_ns; });
        std::vector<std::int64_t> works;
        for (std::size_t i = 1; i < moments_.size(); ++i) {
            const std::int64_t ns = moments_[i].time_ns - moments_[i - 1].time_ns;
            if (ns > 0) works.push_back(ns);
        }
        graph_.usual_work_ns = quantile_of(std::move(works), 2);
    }

    /// Keeps the outermost calls that can hold up a launch. A thread that goes on while another waits is independent.
    void choose_calls() {
        std::map<std::uint32_t, std::size_t> counts;
        for (const Moment& moment : moments_) counts[moment.thread] += is_of_program(moment) ? 1 : 0;
        std::sort(calls_.begin(), calls_.end(), [](const BlockingCall& a, const BlockingCall& b) {
            return std::tuple{a.start_ns, b.end_ns, a.thread} < std::tuple{b.start_ns, a.end_ns, b.thread};
        });
        std::map<std::uint32_t, std::int64_t> busy_until_ns;
        std::vector<BlockingCall> chosen;
        for (const BlockingCall& call : calls_) {
            std::int64_t& until_ns = busy_until_ns[call.thread];
            if (call.start_ns < until_ns || call.end_ns <= call.start_ns) continue;
            until_ns = call.end_ns;
            if (call.end_ns < std::min(moments_.front().time_ns, tasks_.front().start_ns) ||
                call.start_ns > moments_.back().time_ns)
                continue;
            if (call.launches && !ends_its_own_task(call)) continue;
            if (const std::optional<std::uint32_t> other = thread_at_work_during(call)) {
                if (counts[call.thread] == 0) continue;
                independent_.insert(counts[call.thread] < counts[*other] ? call.thread : *other);
            }
            chosen.push_back(call);
        }
        calls_ = std::move(chosen);
    }

    /// A copy that blocks can have the same name as one that does not.
    bool ends_its_own_task(const BlockingCall& call) const {
        const auto own = std::partition_point(moments_.begin(), moments_.end(),
                                              [&](const Moment& each) { return each.time_ns < call.start_ns; });
        return own != moments_.end() && tasks_[own->index].end_ns <= call.end_ns;
    }

    std::optional<std::uint32_t> thread_at_work_during(const BlockingCall& call) const {
        constexpr int max_moments = 64;
        auto moment = std::partition_point(moments_.begin(), moments_.end(),
                                           [&](const Moment& each) { return each.time_ns <= call.start_ns; });
        for (int seen = 0; moment != moments_.end() && moment->time_ns < call.end_ns && seen < max_moments; ++seen) {
            if (moment->thread != call.thread && moment->thread != NPUPIPE_NONE && is_of_program(*moment))
                return moment->thread;
            ++moment;
        }
        return std::nullopt;
    }

    /// A host that pauses while the device works, and goes on when the device is done, has waited for it.
    void guess_calls(bool lists_calls) {
        constexpr std::int64_t short_ns = 100'000;
        const std::size_t listed = calls_.size();
        std::size_t next_call = 0;
        std::int64_t done_ns = INT64_MIN;
        for (std::size_t i = 0; i + 1 < moments_.size(); ++i) {
            const std::int64_t from_ns = moments_[i].time_ns;
            const std::int64_t until_ns = moments_[i + 1].time_ns;
            done_ns = std::max(done_ns, tasks_[moments_[i].index].end_ns);
            while (next_call < listed && calls_[next_call].end_ns <= from_ns) ++next_call;
            if (next_call < listed && calls_[next_call].start_ns < until_ns) continue;
            const std::int64_t waited_ns = done_ns - from_ns;
            if (done_ns >= until_ns || waited_ns < std::max(short_ns, 10 * graph_.usual_work_ns)) continue;
            if (lists_calls && until_ns - done_ns > std::min(short_ns, waited_ns / 10)) continue;
            calls_.push_back({from_ns + 1, done_ns, moments_[i + 1].thread, false, true});
        }
    }

    Sequence& sequence_of(std::uint32_t thread) {
        return independent_.contains(thread) ? sequences_[thread] : program_;
    }

    /// Its work is what is left of its time after all that it waits for.
    std::uint32_t add_node(const Moment& moment, Node::Kind kind, std::span<const std::uint32_t> causes) {
        const auto index = static_cast<std::uint32_t>(graph_.nodes.size());
        std::optional<std::int64_t> ready_ns;
        for (const std::uint32_t cause : causes) {
            if (cause == NPUPIPE_NONE) continue;
            graph_.edges.push_back({index, cause, 0, Edge::Kind::host});
            ready_ns = std::max(ready_ns.value_or(INT64_MIN), graph_.nodes[cause].measured_end_ns);
        }
        // A call that seems to return early makes the next piece of work a little shorter.
        const std::int64_t end_ns = std::max(moment.time_ns, ready_ns.value_or(moment.time_ns));
        graph_.nodes.push_back({.measured_end_ns = end_ns,
                                .ns = end_ns - ready_ns.value_or(end_ns),
                                .task = moment.is_of_task() ? moment.index : NPUPIPE_NONE,
                                .kind = kind});
        return index;
    }

    std::uint32_t add_to_program(const Moment& moment) {
        Sequence& sequence = sequence_of(moment.thread);
        const std::uint32_t node = add_node(moment, Node::Kind::launch, {&sequence.latest, 1});
        sequence.latest = node;
        const Task& task = tasks_[moment.index];
        if (task.is_in_graph || task.work == Work::graph_start) graph_.nodes[node].opens_graph = true;
        if (sequence.is_opening) {
            std::uint32_t& longest = sequence.longest_opening;
            if (longest == NPUPIPE_NONE || graph_.nodes[node].ns > graph_.nodes[longest].ns) longest = node;
            if (task.is_kernel()) graph_.nodes[std::exchange(longest, NPUPIPE_NONE)].opens_graph = true;
            sequence.is_opening = !task.is_kernel();
        }
        if (moment.index == last_before_step_) sequence.is_opening = true;
        return node;
    }

    /// The task queue's thread launches in order, and never before the program has asked.
    std::uint32_t add_launch(const Moment& moment) {
        std::uint32_t node = 0;
        if (is_of_program(moment)) {
            node = add_to_program(moment);
        } else {
            const std::uint32_t call = call_nodes_[moment.index];
            std::uint32_t& latest = sequences_of_queues_.try_emplace(moment.thread, NPUPIPE_NONE).first->second;
            const std::array causes{latest, call == NPUPIPE_NONE ? program_.latest : call};
            latest_of_queues_ = latest = node = add_node(moment, Node::Kind::launch, causes);
        }
        note_launch(moment.index);
        if (moment.index == last_before_step_) graph_.launch_before_step = node;
        if (moment.index == last_of_step_) graph_.last_launch = node;
        return node;
    }

    void note_launch(std::uint32_t task) {
        const auto same_stream = std::find_if(pending_.begin(), pending_.end(), [&](std::uint32_t other) {
            return places_[other].lane == places_[task].lane;
        });
        if (same_stream != pending_.end()) {
            *same_stream = std::max(*same_stream, task);
            return;
        }
        if (pending_.size() == max_awaited_streams) pending_.erase(pending_.begin());
        pending_.push_back(task);
    }

    void add_blocking(const Moment& moment) {
        Sequence& sequence = sequence_of(moment.thread);
        if (moment.kind == Moment::Kind::enter) {
            // torch_npu empties its task queue first.
            const std::array causes{sequence.latest, latest_of_queues_};
            sequence.latest = add_node(moment, Node::Kind::enter, causes);
            if (sequence.longest_opening != NPUPIPE_NONE)
                graph_.nodes[std::exchange(sequence.longest_opening, NPUPIPE_NONE)].opens_graph = true;
            return;
        }
        const BlockingCall& call = calls_[moment.index];
        std::vector<std::uint32_t> causes = awaited_by(call);
        const bool has_waited = !causes.empty();
        causes.push_back(sequence.latest);
        const std::uint32_t node = add_node(moment, Node::Kind::leave, causes);
        sequence.latest = node;
        if (!has_waited) return;
        sequence.is_opening = true;
        if (call.is_guessed) graph_.nodes[node].doubtful_ns = call.end_ns - call.start_ns;
        graph_.step_has_blocking_call |= !last_before_step_ || call.end_ns >= tasks_[*last_before_step_].end_ns;
        for (; ended_ < collectives_.size() && tasks_[collectives_[ended_]].end_ns <= call.end_ns; ++ended_)
            graph_.edges.push_back({node, collectives_[ended_], 0, Edge::Kind::result});
    }

    /// A profile does not say which stream or event a call waits for. It is taken to wait for each stream that was
    /// empty when it returned. If it did not have to wait for those, it waited for the event that was recorded last.
    std::vector<std::uint32_t> awaited_by(const BlockingCall& call) {
        for (; noted_ < unlaunched_.size() && tasks_[unlaunched_[noted_]].end_ns <= call.end_ns; ++noted_)
            note_launch(unlaunched_[noted_]);
        std::vector<std::uint32_t> awaited;
        bool has_blocked = false;
        const auto has_ended = [&](std::uint32_t task) {
            const bool is_its_own = tasks_[task].launch_ns >= call.start_ns;
            if (tasks_[task].end_ns > call.end_ns + (call.launches ? 0 : early_return_ns)) return false;
            if (call.launches && !is_its_own) return false;
            has_blocked |= tasks_[task].end_ns > call.start_ns;
            awaited.push_back(task);
            return true;
        };
        std::erase_if(pending_, has_ended);
        if (has_blocked || call.launches) return awaited;
        const auto end = std::partition_point(tasks_.begin(), tasks_.end(),
                                              [&](const Task& task) { return task.start_ns <= call.end_ns; });
        constexpr std::ptrdiff_t max_tasks = 64;
        for (auto task = end; task != tasks_.begin() && end - task < max_tasks;) {
            --task;
            if (task->end_ns <= call.start_ns || task->end_ns > call.end_ns || task->work != Work::record) continue;
            if (places_[task - tasks_.begin()].issued_ns > call.start_ns) continue;
            awaited.push_back(static_cast<std::uint32_t>(task - tasks_.begin()));
            break;
        }
        return awaited;
    }

    /// A launch into a full queue takes as long as the device needs to make room. Its own work is that of the others.
    void remove_waits_for_room() {
        const std::vector<bool> is_full = find_full_queues(tasks_, places_);
        if (std::find(is_full.begin(), is_full.end(), true) == is_full.end()) return;
        std::vector<std::int64_t> all;
        std::int64_t free_ns = 0;
        std::int64_t free_count = 0;
        for (const Node& node : graph_.nodes) {
            if (node.kind != Node::Kind::launch || node.task == NPUPIPE_NONE || !tasks_[node.task].is_in_step) continue;
            all.push_back(node.ns);
            if (is_full[node.task] || node.opens_graph) continue;
            free_ns += node.ns;
            ++free_count;
        }
        const bool is_known = free_count >= least_full_queue / 2;
        const std::int64_t own_ns = is_known ? free_ns / free_count : quantile_of(std::move(all), 1);
        for (Node& node : graph_.nodes) {
            if (node.kind != Node::Kind::launch || node.task == NPUPIPE_NONE || !is_full[node.task]) continue;
            const std::int64_t waited_ns = std::max<std::int64_t>(node.ns - own_ns, 0);
            node.ns -= waited_ns;
            if (!is_known) node.doubtful_ns = waited_ns;
        }
    }

    Dependencies& graph_;
    const std::vector<LabelledTask>& tasks_;
    std::span<const Place> places_;
    std::vector<BlockingCall> calls_;
    std::vector<Moment> moments_;
    std::set<std::uint32_t> queue_threads_;
    std::set<std::uint32_t> independent_;
    std::optional<std::uint32_t> last_before_step_;  ///< a kernel with a launch, like the next
    std::optional<std::uint32_t> last_of_step_;

    Sequence program_;
    std::map<std::uint32_t, Sequence> sequences_;                 ///< of the independent threads
    std::map<std::uint32_t, std::uint32_t> sequences_of_queues_;  ///< the latest node of each queue's thread
    std::uint32_t latest_of_queues_ = NPUPIPE_NONE;
    std::vector<std::uint32_t> call_nodes_;   ///< by task
    std::vector<std::uint32_t> pending_;      ///< each stream's latest task, unless a call has waited for it
    std::vector<std::uint32_t> collectives_;  ///< by end
    std::size_t ended_ = 0;                   ///< how many of them a call has waited for
    std::vector<std::uint32_t> unlaunched_;   ///< the tasks whose launch is unknown
    std::size_t noted_ = 0;                   ///< how many of them have been pending
};

}  // namespace

void add_host(Dependencies& graph, std::vector<BlockingCall> calls, std::span<const Place> places,
              std::int64_t dispatch_ns, bool lists_calls) {
    HostLinker{graph, std::move(calls), places}.link(dispatch_ns, lists_calls);
}

}  // namespace npupipe::actors::replay
