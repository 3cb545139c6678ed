#include "join/xpu_join.hpp"

namespace npupipe::actors {

[[gnu::noinline]] void XpuJoin::add(LaunchRef launch) {
    const Waiting::key_type key{launch->track.device, launch->track.id};
    if (const auto twin = waiting_.find(key); twin != waiting_.end()) give_up(twin);
    waiting_.emplace(key, std::move(launch));
    if (waiting_.size() > max_waiting) give_up(waiting_.lower_bound({key.first, 0}));  // ids rise, so the oldest
}

TickTask XpuJoin::join(const XpuRun& run, std::int64_t start_ns) {
    TickTask record{{
        .type = words_.ai_cpu,
        .flags = NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU,
        .device = run.device,
        .stream = wire::unknown_stream,
        .task_id = run.id,
        .context = NPUPIPE_NONE,
        .thread = NPUPIPE_NONE,
        .model = NPUPIPE_NONE,
    }};
    const auto found = waiting_.find({run.device, run.id});
    if (found == waiting_.end()) {
        account_.note(core::reason::launch_missing, 1, {.time_ns = start_ns, .detail = "on an XPU"});
        record.set_times(run.start, run.end, Ticks{0});
        return record;
    }
    const Launch& launch = *found->second;
    record.set_times(run.start, run.end, launch.track.time);
    record.task.correlation_id = launch.correlation_id;
    record.task.kernel_name = launch.track.kernel_name;
    record.task.host_type = launch.track.type;
    record.task.stream = launch.track.stream;
    record.task.thread = launch.track.thread;
    waiting_.erase(found);
    account_.consumed += 1;
    return record;
}

/// An XPU's runs are not numbered, so a launch that failed looks like one whose run was lost.
void XpuJoin::give_up(Waiting::iterator launch) {
    account_.drop(core::reason::task_missing, 1, {.time_ns = launch->second->time_ns, .detail = "on an XPU"});
    waiting_.erase(launch);
}

void XpuJoin::finish() {
    while (!waiting_.empty()) give_up(waiting_.begin());
}

}  // namespace npupipe::actors
