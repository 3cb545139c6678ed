#include "join/stream_generation.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// When two threads launch on one stream, their records can be out of order by this many ids.
constexpr std::int64_t max_race_distance = 64;
/// No stream is destroyed and made again in less time. In real captures, making one takes 0.5 to 3 ms.
constexpr std::int64_t least_recreation_ns = 500'000;
/// If more launch records than this are lost around a wrap, it looks like a new generation.
constexpr std::int64_t max_lost_at_wrap = 4096;
constexpr std::size_t max_graph_kernels = 1 << 16;
constexpr std::size_t max_tensors = 1 << 16;

Launch* with_unwrapped_id(Fifo<LaunchRef>& launches, std::int64_t unwrapped_id) {
    if (launches.empty()) return nullptr;
    if (launches.front()->unwrapped_id == unwrapped_id) return launches.front().get();
    const LaunchRef* found = std::partition_point(
        launches.begin(), launches.end(), [&](const LaunchRef& launch) { return launch->unwrapped_id < unwrapped_id; });
    return found != launches.end() && (*found)->unwrapped_id == unwrapped_id ? found->get() : nullptr;
}

}  // namespace

std::int64_t StreamGeneration::distance(std::uint32_t from, std::uint32_t to) const {
    // Process-wide ids have 31 bits.
    if (evidence_->has_process_wide_ids) return static_cast<std::int32_t>((to - from) << 1U) / 2;
    return static_cast<std::int16_t>(to - from);
}

Launch* StreamGeneration::find_unwrapped(std::int64_t unwrapped_id) {
    Launch* launch = with_unwrapped_id(waiting_, unwrapped_id);
    return launch != nullptr ? launch : with_unwrapped_id(graph_, unwrapped_id);
}

/// Nothing if the ids have started again, which means that the stream was destroyed and made anew.
std::optional<std::int64_t> StreamGeneration::unwrap_id(const Launch& launch) {
    const LaunchRecord& record = launch.record;
    if (!newest_) return record.id;
    const std::int64_t ahead = distance(newest_->id, record.id);
    const std::int64_t nearest = newest_->unwrapped_id + ahead;
    const bool is_out_of_order = launch.time_ns <= last_launch_ns_;
    if (ahead > 0 && (record.id > newest_->id || ahead < max_lost_at_wrap)) return nearest;
    if (ahead <= 0 && is_out_of_order) return nearest;

    const bool is_free = nearest > last_run_id_ && find_unwrapped(nearest) == nullptr;
    const bool may_start_generation = !evidence_->has_process_wide_ids && record.id < max_race_distance &&
                                      launch.time_ns - last_launch_ns_ >= least_recreation_ns;
    const bool lost_a_race =
        ahead > -max_race_distance && record.thread != newest_->thread && is_free && !may_start_generation;
    const bool is_retry = ahead == 0 && record.id > 0 && !record.is_graph_task && nearest > last_run_id_;
    if (ahead <= 0 && (lost_a_race || is_retry)) return nearest;

    const bool follows_gap = !record.is_graph_task && evidence_->host_gap_before(launch.time_ns) >= last_launch_ns_;
    if (evidence_->has_process_wide_ids || (!follows_gap && record.id <= newest_->id)) return std::nullopt;
    return newest_->unwrapped_id + 1 + static_cast<std::uint16_t>(record.id - newest_->id - 1);
}

bool StreamGeneration::add(const LaunchRef& launch) {
    const std::optional<std::int64_t> unwrapped_id = unwrap_id(*launch);
    if (!unwrapped_id) return false;
    launch->unwrapped_id = *unwrapped_id;
    const LaunchRecord& record = launch->record;
    if (newest_ && *unwrapped_id <= newest_->unwrapped_id) {
        const Launch* same_id = find_unwrapped(*unwrapped_id);
        if (same_id != nullptr && !same_id->record.is_graph_task && same_id->time_ns < launch->time_ns) {
            evidence_->retire(*same_id, &core::reason::launch_not_run);  // it failed, and its id was used again
            waiting_.erase_if([&](const LaunchRef& other) { return other == same_id; });
        } else if (same_id != nullptr || (!record.is_graph_task && *unwrapped_id <= last_run_id_)) {
            // A model's launch records are sent again whenever profiling starts.
            const bool is_repeat = same_id != nullptr && same_id->time_ns == launch->time_ns;
            evidence_->account.drop(is_repeat ? core::reason::record_repeated : core::reason::launch_late, 1,
                                    {evidence_->device, launch->time_ns});
            return true;
        }
    } else {
        newest_ = Newest{record.id, record.thread, *unwrapped_id};
    }
    first_launch_ns_ = std::min(first_launch_ns_, launch->time_ns);
    last_launch_ns_ = std::max(last_launch_ns_, launch->time_ns);
    if (evidence_->has_process_wide_ids) evidence_->stream_of[record.id] = record.stream;
    (record.is_graph_task ? graph_ : waiting_).insert_sorted(launch, [](const LaunchRef& held) {
        return held->unwrapped_id;
    });
    return true;
}

void StreamGeneration::add(const GraphDetail& detail) {
    const auto kernel = kernels_.find(detail.id);
    if (detail.what == GraphDetail::What::kernel && kernels_.size() < max_graph_kernels) {
        kernels_[detail.id] = {detail.model, detail.info, {detail.tensors.begin(), detail.tensors.end()}};
    } else if (detail.what == GraphDetail::What::more_tensors && kernel != kernels_.end() &&
               kernel->second.tensors.size() < max_tensors) {
        std::vector<npupipe_tensor>& tensors = kernel->second.tensors;
        tensors.insert(tensors.end(), detail.tensors.begin(), detail.tensors.end());
    } else {
        return evidence_->account.drop(core::reason::details_unmatched);
    }
    evidence_->account.consumed += 1;
}

Launch* StreamGeneration::find(std::uint32_t id) {
    for (Fifo<LaunchRef>* launches : {&waiting_, &graph_}) {
        if (launches->empty()) continue;
        const Launch& oldest = *launches->front();
        if (Launch* launch = with_unwrapped_id(*launches, oldest.unwrapped_id + distance(oldest.record.id, id)))
            return launch;
    }
    return nullptr;
}

bool StreamGeneration::has_passed(std::uint32_t id) const {
    return closed_ns_ != far_future || (!waiting_.empty() && distance(id, newest_->id) > max_race_distance);
}

/// The log's rolling counter misses a loss of 16 records, or of any multiple, as when the driver's buffer overruns.
/// That takes at least four tasks. So many launches in a row do not fail, unless they are tries of the one that then
/// ran.
bool StreamGeneration::skips_too_many(const Launch& launch) const {
    constexpr std::size_t least_lost = 4;
    constexpr std::size_t most_tries = 32;
    std::size_t skipped = 0;
    bool are_tries = true;
    for (const LaunchRef* earlier = waiting_.begin(); *earlier != &launch; ++earlier) {
        const Launch& other = **earlier;
        if (evidence_->may_be_unlogged(other)) continue;
        ++skipped;
        are_tries &= other.record.type == launch.record.type && other.record.kernel_name == launch.record.kernel_name;
    }
    // A stream's first launches may have run before the device was being recorded.
    const bool is_first = last_run_id_ == long_ago;
    return skipped > most_tries || (skipped >= least_lost && !are_tries && !is_first);
}

std::uint32_t StreamGeneration::take(Launch& launch, const core::Reason& why_skipped) {
    if (launch.replays == 0) describe(launch);
    const bool has_lost_tasks = !launch.record.is_graph_task && skips_too_many(launch);
    const bool starts_again = launch.unwrapped_id <= std::exchange(last_run_id_, launch.unwrapped_id);
    if (launch.record.is_graph_task) {
        // The graph's count is used too, since this launch's own count misses the runs whose records were lost.
        replay_ = std::max(launch.replays + 1, replay_ + (starts_again ? 1 : 0));
        return launch.replays = replay_;
    }
    while (waiting_.front() != &launch)
        evidence_->retire(*waiting_.pop_front(), has_lost_tasks ? &core::reason::task_missing : &why_skipped);
    evidence_->retire(*waiting_.pop_front(), nullptr);
    return 0;
}

void StreamGeneration::describe(Launch& launch) {
    if (kernels_.empty()) return;
    const auto kernel = kernels_.find(launch.record.id);
    if (kernel == kernels_.end()) return;
    if (!launch.in_node) {
        launch.graph_model = kernel->second.model;
        launch.info = kernel->second.info;
        launch.tensors = std::move(kernel->second.tensors);
    }
    kernels_.erase(kernel);
}

[[gnu::noinline]] void StreamGeneration::expire_before(std::int64_t time_ns) {
    while (!waiting_.empty() && waiting_.front()->time_ns < time_ns) {
        evidence_->retire(*waiting_.pop_front(), &core::reason::task_missing);
    }
}

void StreamGeneration::expire_overtaken(std::int64_t time_ns) {
    while (is_overfull() && waiting_[max_queue_depth]->time_ns < time_ns) {
        evidence_->retire(*waiting_.pop_front(), &core::reason::task_missing);
    }
}

void StreamGeneration::expire_all() {
    expire_before(far_future);
    while (!graph_.empty()) {
        const LaunchRef launch = graph_.pop_front();
        evidence_->retire(*launch, launch->replays > 0 ? nullptr : &core::reason::graph_not_run);
    }
}

}  // namespace npupipe::actors
