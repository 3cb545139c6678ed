#include "torch/task_queue.hpp"

#include <algorithm>
#include <vector>

#include "support/nearly_sorted.hpp"

namespace npupipe::actors {
namespace {

/// How far the counters of two of the host's cores may differ.
constexpr std::int64_t disorder_ns = 1'000'000;
/// Only a damaged file has more.
constexpr std::size_t max_marking_threads = 4096;

}  // namespace

void TaskQueue::remember(Moments& moments, std::uint64_t correlation_id, HostMoment moment) {
    moments.insert_or_assign(correlation_id, moment);
    if (moments.size() <= max_queued) return;
    std::vector<std::uint64_t> ids;
    ids.reserve(moments.size());
    for (const auto& [id, when] : moments) ids.push_back(id);
    const auto middle = ids.begin() + max_queued / 2;
    std::nth_element(ids.begin(), middle, ids.end());
    std::for_each(ids.begin(), middle, [&](std::uint64_t id) { moments.erase(id); });
}

std::optional<HostMoment> TaskQueue::take(Moments& moments, std::uint64_t correlation_id) {
    const auto found = moments.find(correlation_id);
    if (found == moments.end()) return std::nullopt;
    const HostMoment moment = found->second;
    moments.erase(found);
    return moment;
}

[[gnu::flatten]] bool TaskQueue::read_mark() {
    const std::optional<TorchMark> mark = marks_.next_mark();
    has_ended_ = !mark;
    if (!mark) return false;
    last_read_ns_ = mark->time_ns;
    latest_ns_ = std::max(latest_ns_, mark->time_ns);
    switch (mark->category) {
        case wire::TorchMark::enqueue_start:
            if (open_enqueues_.size() < max_marking_threads) open_enqueues_[mark->thread] = mark->time_ns;
            break;
        case wire::TorchMark::enqueue_end:
            end_enqueue(*mark);
            break;
        case wire::TorchMark::dequeue_start:
            start_dequeue(*mark);
            break;
        case wire::TorchMark::dequeue_end:
            Dequeue* open = dequeue_at({mark->time_ns, mark->thread});
            if (open == nullptr || open->end_ns != INT64_MAX) break;
            // If two marks in a row were lost, it is unknown where the open dequeue ended.
            open->end_ns = open->correlation_id == mark->correlation_id ? mark->time_ns : open->start_ns;
            break;
    }
    return true;
}

void TaskQueue::end_enqueue(const TorchMark& mark) {
    // Both marks lie in the same operator, so the end will do if the start is lost.
    HostMoment origin{mark.time_ns, mark.thread};
    if (const auto start = open_enqueues_.find(mark.thread); start != open_enqueues_.end()) {
        origin.time_ns = start->second;
        open_enqueues_.erase(start);
    }
    const std::optional<HostMoment> early = take(early_dequeues_, mark.correlation_id);
    if (!early) return remember(early_enqueues_, mark.correlation_id, origin);
    Dequeue* dequeue = dequeue_at(*early);
    if (dequeue != nullptr && dequeue->correlation_id == mark.correlation_id) dequeue->set_origin(origin);
}

void TaskQueue::start_dequeue(const TorchMark& mark) {
    if (launchers_.size() == max_marking_threads && !launchers_.contains(mark.thread)) return;
    Launcher& launcher = launchers_[mark.thread];
    LongQueue<Dequeue>& dequeues = launcher.dequeues;
    const std::int64_t start_ns = dequeues.empty() ? mark.time_ns : std::max(mark.time_ns, dequeues.back().start_ns);
    Dequeue& added = dequeues.push_back({start_ns, INT64_MAX, mark.correlation_id, unknown, 0, dequeues_read_++});
    if (const std::optional<HostMoment> enqueue = take(early_enqueues_, mark.correlation_id)) {
        added.set_origin(*enqueue);
    } else {
        remember(early_dequeues_, mark.correlation_id, {start_ns, mark.thread});
    }
    const bool has_its_share = dequeues.size() * launchers_.size() > max_dequeues;
    if (dequeues.size() <= max_of_thread && !has_its_share) return;
    dequeues.pop_front();
    if (launcher.hint > 0) --launcher.hint;
    launcher.forgotten_until_ns = dequeues.front().start_ns;
}

/// The pointer lasts until the next mark is read.
TaskQueue::Dequeue* TaskQueue::dequeue_at(HostMoment moment) {
    const auto launcher = launchers_.find(moment.thread);
    if (launcher == launchers_.end()) return nullptr;
    LongQueue<Dequeue>& dequeues = launcher->second.dequeues;
    const auto has_started = [&](std::size_t i) { return dequeues[i].start_ns <= moment.time_ns; };
    std::size_t later = dequeues.size();
    if (!has_started(later - 1))
        later = launcher->second.hint = partition_point_near(dequeues.size(), launcher->second.hint, has_started);
    return later > 0 && moment.time_ns <= dequeues[later - 1].end_ns ? &dequeues[later - 1] : nullptr;
}

bool TaskQueue::has_open_enqueue_before(std::int64_t time_ns) const {
    return std::any_of(open_enqueues_.begin(), open_enqueues_.end(),
                       [&](const auto& open) { return open.second <= time_ns + disorder_ns; });
}

TaskQueue::Origin TaskQueue::origin_of(HostMoment launch) {
    while (last_read_ns_ <= launch.time_ns + disorder_ns && read_mark()) continue;
    // The thread that queued the launch may have been kept from writing its end mark for a long time.
    Dequeue* dequeue = dequeue_at(launch);
    while (dequeue != nullptr && dequeue->origin_ns == unknown && dequeues_read_ - dequeue->number < look_ahead &&
           has_open_enqueue_before(dequeue->start_ns) && read_mark()) {
        dequeue = dequeue_at(launch);
    }
    if (dequeue == nullptr) {
        const auto launcher = launchers_.find(launch.thread);
        const bool is_forgotten = launcher != launchers_.end() && launch.time_ns < launcher->second.forgotten_until_ns;
        return {is_forgotten ? Origin::Is::forgotten : Origin::Is::known, launch};
    }
    // In a file that was cut short, the last dequeue stays open. It did not make all the launches that follow.
    if (has_ended_ && launch.time_ns > latest_ns_) return {Origin::Is::known, launch};
    if (dequeue->origin_ns == unknown) return {Origin::Is::unrecorded, launch};
    return {Origin::Is::known, {dequeue->origin_ns, dequeue->origin_thread}};
}

}  // namespace npupipe::actors
