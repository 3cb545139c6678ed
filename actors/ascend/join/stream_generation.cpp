#include "join/stream_generation.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// How far apart two threads' tracks can be when they race for a stream.
constexpr std::int64_t race_reach = 64;
/// No stream is destroyed and made again in less time. In real captures, making one takes 0.5 to 3 ms.
constexpr std::int64_t least_rebirth_ns = 500'000;
/// How many lost tracks can hide in a wrap before it looks like a new life.
constexpr std::int64_t wrap_reach = 4096;
constexpr std::size_t max_graph_kernels = 1 << 16;
constexpr std::size_t max_tensors = 1 << 16;

Launch* with_serial(Fifo<LaunchRef>& launches, std::int64_t serial) {
    if (launches.empty()) return nullptr;
    if (launches.front()->serial == serial) return launches.front().get();
    const LaunchRef* found = std::partition_point(launches.begin(), launches.end(),
                                                  [&](const LaunchRef& launch) { return launch->serial < serial; });
    return found != launches.end() && (*found)->serial == serial ? found->get() : nullptr;
}

}  // namespace

std::int64_t StreamGeneration::distance(std::uint32_t from, std::uint32_t to) const {
    // Process-wide ids have 31 bits.
    if (evidence_->has_process_wide_ids) return static_cast<std::int32_t>((to - from) << 1U) / 2;
    return static_cast<std::int16_t>(to - from);
}

Launch* StreamGeneration::find_serial(std::int64_t serial) {
    Launch* launch = with_serial(waiting_, serial);
    return launch != nullptr ? launch : with_serial(graph_, serial);
}

/// Nothing if the ids have started again.
std::optional<std::int64_t> StreamGeneration::serial_for(const Launch& launch) {
    const LaunchRecord& track = launch.track;
    if (!newest_) return track.id;
    const std::int64_t ahead = distance(newest_->id, track.id);
    const std::int64_t nearest = newest_->serial + ahead;
    const bool is_straggler = launch.time_ns <= last_launch_ns_;
    if (ahead > 0 && (track.id > newest_->id || ahead < wrap_reach)) return nearest;
    if (ahead <= 0 && is_straggler) return nearest;

    const bool is_free = nearest > taken_serial_ && find_serial(nearest) == nullptr;
    const bool may_start_life = !evidence_->has_process_wide_ids && track.id < race_reach &&
                                launch.time_ns - last_launch_ns_ >= least_rebirth_ns;
    const bool lost_a_race = ahead > -race_reach && track.thread != newest_->thread && is_free && !may_start_life;
    const bool is_retry = ahead == 0 && track.id > 0 && !track.is_graph_task && nearest > taken_serial_;
    if (ahead <= 0 && (lost_a_race || is_retry)) return nearest;

    const bool follows_gap = !track.is_graph_task && evidence_->host_gap_before(launch.time_ns) >= last_launch_ns_;
    if (evidence_->has_process_wide_ids || (!follows_gap && track.id <= newest_->id)) return std::nullopt;
    return newest_->serial + 1 + static_cast<std::uint16_t>(track.id - newest_->id - 1);
}

bool StreamGeneration::add(const LaunchRef& launch) {
    const std::optional<std::int64_t> serial = serial_for(*launch);
    if (!serial) return false;
    launch->serial = *serial;
    const LaunchRecord& track = launch->track;
    if (newest_ && *serial <= newest_->serial) {
        const Launch* twin = find_serial(*serial);
        if (twin != nullptr && !twin->track.is_graph_task && twin->time_ns < launch->time_ns) {
            evidence_->retire(*twin, &core::reason::launch_not_run);  // it failed, and gave its id back
            waiting_.erase_if([&](const LaunchRef& other) { return other == twin; });
        } else if (twin != nullptr || (!track.is_graph_task && *serial <= taken_serial_)) {
            // A model's tracks are sent again whenever profiling starts.
            const bool is_repeat = twin != nullptr && twin->time_ns == launch->time_ns;
            evidence_->account.drop(is_repeat ? core::reason::record_repeated : core::reason::launch_late, 1,
                                    {evidence_->device, launch->time_ns});
            return true;
        }
    } else {
        newest_ = Newest{track.id, track.thread, *serial};
    }
    first_launch_ns_ = std::min(first_launch_ns_, launch->time_ns);
    last_launch_ns_ = std::max(last_launch_ns_, launch->time_ns);
    if (evidence_->has_process_wide_ids) evidence_->stream_of[track.id] = track.stream;
    (track.is_graph_task ? graph_ : waiting_).insert_sorted(launch, [](const LaunchRef& held) { return held->serial; });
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
        if (Launch* launch = with_serial(*launches, oldest.serial + distance(oldest.track.id, id))) return launch;
    }
    return nullptr;
}

bool StreamGeneration::has_passed(std::uint32_t id) const {
    return closed_ns_ != never || (!waiting_.empty() && distance(id, newest_->id) > race_reach);
}

std::uint32_t StreamGeneration::take(Launch& launch, const core::Reason& why_skipped) {
    if (launch.replays == 0) describe(launch);
    const bool starts_again = launch.serial <= std::exchange(taken_serial_, launch.serial);
    if (launch.track.is_graph_task) {
        // Counting only this launch's runs would fall behind after one of them was lost.
        replay_ = std::max(launch.replays + 1, replay_ + (starts_again ? 1 : 0));
        return launch.replays = replay_;
    }
    while (waiting_.front() != &launch) evidence_->retire(*waiting_.pop_front(), &why_skipped);
    evidence_->retire(*waiting_.pop_front(), nullptr);
    return 0;
}

void StreamGeneration::describe(Launch& launch) {
    if (kernels_.empty()) return;
    const auto kernel = kernels_.find(launch.track.id);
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
    while (waiting_.size() > max_queue_depth && waiting_[max_queue_depth]->time_ns < time_ns) {
        evidence_->retire(*waiting_.pop_front(), &core::reason::task_missing);
    }
}

void StreamGeneration::expire_all() {
    expire_before(never);
    while (!graph_.empty()) {
        const LaunchRef launch = graph_.pop_front();
        evidence_->retire(*launch, launch->replays > 0 ? nullptr : &core::reason::graph_not_run);
    }
}

}  // namespace npupipe::actors
