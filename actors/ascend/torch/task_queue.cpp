#include "torch/task_queue.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// Each device has a queue and a thread, so others' launches may lie between one's start and its end.
constexpr std::ptrdiff_t reach = 64;
/// The marks of two threads can be this far out of order.
constexpr std::int64_t disorder_ns = 1'000'000;

}  // namespace

void TaskQueue::add(const TorchMark& mark) {
    read_until_ns_ = mark.time_ns;
    latest_ns_ = std::max(latest_ns_, mark.time_ns);
    if (mark.category == wire::TorchMark::enqueue_start) {
        enqueued_.insert_or_assign(enqueued_.end(), mark.correlation_id, HostMoment{mark.time_ns, mark.thread});
        if (enqueued_.size() > max_launches) enqueued_.erase(enqueued_.begin());
    } else if (mark.category == wire::TorchMark::dequeue_start) {
        const auto enqueued = enqueued_.extract(mark.correlation_id);
        if (enqueued.empty()) return;
        const std::int64_t start_ns =
            dequeues_.empty() ? mark.time_ns : std::max(mark.time_ns, dequeues_.back().start_ns);
        dequeues_.push_back({start_ns, INT64_MAX, mark.correlation_id, mark.thread, enqueued.mapped()});
        if (dequeues_.size() <= max_launches) return;
        dequeues_.pop_front();
        forgotten_until_ns_ = dequeues_.front().start_ns;
    } else if (mark.category == wire::TorchMark::dequeue_end) {
        const auto last = dequeues_.rbegin() + std::min(reach, std::ssize(dequeues_));
        const auto open = std::find_if(dequeues_.rbegin(), last, [&](const Dequeue& dequeue) {
            return dequeue.correlation_id == mark.correlation_id;
        });
        if (open != last) open->end_ns = mark.time_ns;
    }
}

std::optional<HostMoment> TaskQueue::origin_of(HostMoment launch) {
    while (read_until_ns_ <= launch.time_ns + disorder_ns) {
        const std::optional<TorchMark> mark = marks_.next_mark();
        has_ended_ = !mark;
        if (has_ended_) break;
        add(*mark);
    }
    if (launch.time_ns < forgotten_until_ns_) return std::nullopt;
    const auto first = std::make_reverse_iterator(
        std::partition_point(dequeues_.begin(), dequeues_.end(),
                             [&](const Dequeue& dequeue) { return dequeue.start_ns <= launch.time_ns; }));
    const auto last = first + std::min(reach, dequeues_.rend() - first);
    const auto own = std::find_if(first, last, [&](const Dequeue& dequeue) { return dequeue.thread == launch.thread; });
    // In a file that was cut short, the last dequeue stays open. It did not make all the launches that follow.
    const bool is_past_marks = has_ended_ && launch.time_ns > latest_ns_;
    return own != last && launch.time_ns <= own->end_ns && !is_past_marks ? own->origin : launch;
}

}  // namespace npupipe::actors
