#include "staging/links.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "support/saturated_sum.hpp"

namespace npupipe::imports {
namespace {

constexpr std::size_t max_threads = 1 << 16;
constexpr std::size_t max_nesting = 1024;
/// How many launches may share an id, and how many flows may end at one moment.
constexpr std::size_t max_alike = 4096;
/// The device's clock can be this far behind the host's.
constexpr std::int64_t clock_error_ns = 1'000'000;

SortKey launch_order(const Link& link) { return {link.launch.time_ns}; }
SortKey origin_order(const Link& link) { return {link.origin.time_ns}; }
using LinksByLaunch = Sorter<Link, launch_order>;
using LinksByOrigin = Sorter<Link, origin_order>;

/// A stretch in which the queue's thread works for an earlier moment of another thread.
struct Dequeue {
    HostRange range;
    Moment origin;
};
SortKey dequeue_order(const Dequeue& dequeue) { return {dequeue.range.start_ns}; }

template <class ByThread>
void check_threads(const ByThread& threads) {
    if (threads.size() > max_threads) throw std::length_error("it has more than 65536 threads");
}

void find_tasks_of_flows(Staging& staging) {
    auto end = staging.flow_ends.read();
    std::vector<FlowEnd> here;
    for (auto task = staging.tasks.read(); task && (end || !here.empty()); task.pop()) {
        staging.advance();
        if (!here.empty() && here.front().time_ns != task->start_ns) here.clear();
        for (; end && end->time_ns <= task->start_ns; end.pop()) {
            if (end->time_ns == task->start_ns && here.size() < max_alike) here.push_back(*end);
        }
        const auto own = std::find_if(here.begin(), here.end(), [&](const FlowEnd& each) {
            return each.owner == task->owner && (each.stream == task->stream || task->stream == NPUPIPE_NONE);
        });
        if (own != here.end()) staging.requests.add({own->id, ref_of(*task)});
    }
}

/// A raw capture has the moment at which a task was handed to the device. An exported one has only the call around it.
/// In real captures that moment is in the middle of a short call, and about 4 µs before the end of a longer one.
Moment moment_of(const Launch& launch, const TaskRef& task) {
    constexpr std::int64_t tail_ns = 4000;
    constexpr std::int64_t usual_clock_error_ns = 50'000;
    const std::int64_t start_ns = launch.at.time_ns;
    const std::int64_t early_ns = start_ns + std::min(launch.call_ns / 2, tail_ns);
    // The call for a collective hands over many tasks, and the first one counts.
    if (task.communicates) return {early_ns, launch.at.thread};
    // A call may also go on long after its task has started.
    const std::int64_t late_ns = std::min(start_ns + launch.call_ns - tail_ns, task.start_ns - usual_clock_error_ns);
    return {std::max(early_ns, late_ns), launch.at.thread};
}

/// Ids that are made of a stream and a task id come round again. The launch is then the latest before the task.
template <class Take>
void find_launches(Staging& staging, Take take) {
    auto launch = staging.launches.read();
    std::vector<Launch> alike;
    std::optional<LaunchId> id;
    for (auto request = staging.requests.read(); request; request.pop()) {
        staging.advance();
        if (id != request->id) {
            id = request->id;
            alike.clear();
            for (; launch && !(*id < launch->id); launch.pop()) {
                if (launch->id == *id && alike.size() < max_alike) alike.push_back(*launch);
            }
            std::sort(alike.begin(), alike.end(), [](const Launch& a, const Launch& b) {
                return std::pair{a.at.time_ns, a.call_ns} < std::pair{b.at.time_ns, b.call_ns};
            });
        }
        if (alike.empty()) continue;
        const auto later = std::partition_point(alike.begin() + 1, alike.end(), [&](const Launch& each) {
            return each.at.time_ns <= request->task.start_ns + clock_error_ns;
        });
        staging.facts.has_launches = true;
        const Moment launched = moment_of(later[-1], request->task);
        take(Link{request->task, launched, launched});
    }
}

void follow_queue(Staging& staging, LinksByLaunch& links, LinksByOrigin& followed) {
    Sorter<Dequeue, dequeue_order> dequeues;
    std::optional<QueueEvent> enqueue;
    for (auto event = staging.queue_events.read(); event; event.pop()) {
        staging.advance();
        if (!event->is_dequeue) {
            enqueue = *event;
        } else if (enqueue && enqueue->id == event->id) {
            dequeues.add({{event->start_ns, event->end_ns, event->thread}, {enqueue->start_ns, enqueue->thread}});
        }
    }

    boost::unordered_flat_map<std::uint32_t, Dequeue> latest;  // by thread
    auto dequeue = dequeues.read();
    for (auto next = links.read(); next; next.pop()) {
        staging.advance();
        Link link = *next;
        for (; dequeue && dequeue->range.start_ns <= link.launch.time_ns; dequeue.pop()) {
            latest[dequeue->range.thread] = *dequeue;
            check_threads(latest);
        }
        const auto around = latest.find(link.launch.thread);
        if (around != latest.end() && link.launch.time_ns <= around->second.range.end_ns) {
            link.origin = around->second.origin;
        }
        followed.add(link);
    }
}

/// Sweeps over operators and launches in order of time, with a stack of the open operators of each thread.
class OperatorSweep {
public:
    explicit OperatorSweep(Staging& staging) : staging_{staging}, next_{staging.operators.read()} {}

    void add(Link link) {
        open_until(link.origin.time_ns);
        if (const auto thread = open_.find(link.origin.thread); thread != open_.end()) {
            Stack& stack = thread->second;
            while (!stack.empty() && stack.back().op.end_ns < link.origin.time_ns) close(stack);
            if (!stack.empty()) give(link, stack.back());
        }
        staging_.links.add(link);
    }

    void finish() {
        open_until(INT64_MAX);
        for (auto& [thread, stack] : open_) {
            while (!stack.empty()) close(stack);
        }
    }

private:
    /// Until an operator is closed, its `total` is that of its children.
    using Stack = std::vector<OperatorRow>;

    static void add_times(OperatorTimes& sum, const OperatorTimes& more) {
        sum = {saturated_sum(sum.host_ns, more.host_ns), saturated_sum(sum.device_ns, more.device_ns),
               saturated_sum(sum.ai_core_ns, more.ai_core_ns)};
    }

    void give(Link& link, OperatorRow& row) const {
        link.op_name = row.op.name;
        link.op_id = row.op.span_id;
        link.op_start_ns = row.op.start_ns;
        link.input_shapes = row.op.input_shapes;
        link.call_stack = row.op.call_stack;
        row.devices |= std::uint64_t{1} << staging_.facts.device_of(link.task.owner) % 64;
        // A graph's task was launched when the graph was built, and not by what replays it.
        const bool is_replayed = link.task.is_in_model && staging_.facts.has_graph_starts;
        if (!link.task.is_device_time || is_replayed) return;
        add_times(row.own, {0, link.task.duration_ns, link.task.is_on_ai_core ? link.task.duration_ns : 0});
    }

    void open_until(std::int64_t time_ns) {
        for (; next_ && next_->start_ns <= time_ns; next_.pop()) {
            staging_.advance();
            Stack& stack = open_[next_->thread];
            check_threads(open_);
            while (!stack.empty() && (stack.back().op.end_ns <= next_->start_ns || stack.size() == max_nesting)) {
                close(stack);
            }
            stack.push_back({*next_});
        }
    }

    void close(Stack& stack) {
        OperatorRow row = stack.back();
        stack.pop_back();
        const std::int64_t host_ns = row.op.end_ns - row.op.start_ns;
        row.own.host_ns = std::max<std::int64_t>(host_ns - row.total.host_ns, 0);
        add_times(row.total, row.own);
        row.total.host_ns = host_ns;
        if (!stack.empty()) {
            add_times(stack.back().total, row.total);
            stack.back().devices |= row.devices;
        }
        staging_.operator_rows.add(row);
    }

    Staging& staging_;
    Sorter<TorchOperator, operator_order>::Cursor next_;
    std::map<std::uint32_t, Stack> open_;  ///< by thread
};

}  // namespace

void link_tasks(Staging& staging) {
    std::sort(staging.facts.steps.begin(), staging.facts.steps.end(), [](const HostStep& a, const HostStep& b) {
        return std::pair{a.start_ns, a.number} < std::pair{b.start_ns, b.number};
    });
    if (!staging.flow_ends.empty()) find_tasks_of_flows(staging);
    if (staging.operators.empty() && staging.queue_events.empty()) {
        return find_launches(staging, [&](const Link& link) { staging.links.add(link); });
    }

    LinksByOrigin by_origin;
    if (staging.queue_events.empty()) {
        find_launches(staging, [&](const Link& link) { by_origin.add(link); });
    } else {
        LinksByLaunch by_launch;
        find_launches(staging, [&](const Link& link) { by_launch.add(link); });
        follow_queue(staging, by_launch, by_origin);
    }
    OperatorSweep sweep{staging};
    for (auto link = by_origin.read(); link; link.pop()) sweep.add(*link);
    sweep.finish();
}

}  // namespace npupipe::imports
