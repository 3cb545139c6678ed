#include "join/xpu_join.hpp"

namespace npupipe::actors {

[[gnu::noinline]] void XpuJoin::add(LaunchRef launch) {
    const Waiting::key_type key{launch->record.device, launch->record.id};
    if (const auto same_id = waiting_.find(key); same_id != waiting_.end()) give_up(same_id);
    waiting_.emplace(key, std::move(launch));
    if (waiting_.size() > max_waiting) give_up(waiting_.lower_bound({key.first, 0}));  // the lowest id is the oldest
}

TickTask XpuJoin::join(const XpuRun& run, std::int64_t start_ns) {
    TickTask ticks{{
        .type = known_.ai_cpu,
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
        ticks.set_times(run.start, run.end, Ticks{0});
        return ticks;
    }
    const Launch& launch = *found->second;
    ticks.set_times(run.start, run.end, launch.record.time);
    ticks.task.correlation_id = launch.correlation_id;
    ticks.task.kernel_name = launch.record.kernel_name;
    ticks.task.host_type = launch.record.type;
    ticks.task.stream = launch.record.stream;
    ticks.task.thread = launch.record.thread;
    waiting_.erase(found);
    account_.consumed += 1;
    return ticks;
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
