#include "join/collective_runs.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// A job has some dozens.
constexpr std::size_t max_groups = 1 << 16;

/// The tasks that the AI CPU launches for the host's collective do not extend that.
bool is_master(const DeviceTask& task) {
    if (task.driven) return task.driven->info.facts.is_master != 0 && task.driven->owner->own_collective;
    const Communication* communication = task.launch ? task.launch->communication.get() : nullptr;
    return communication != nullptr && communication->collective && communication->is_master &&
           communication->covers(task.key.public_context());
}

}  // namespace

[[gnu::noinline]] void CollectiveRuns::add(DeviceTaskRef task, const DeviceInfo& device) {
    for (std::size_t i = open_.size(); i-- > 0;) {
        if (open_[i]->device == &device && is_over(*open_[i], *task)) close(i);
    }
    if (is_master(*task)) extend(*task, device);
    queue_.push_back({std::move(task), &device});
}

/// Whether a task shows that the run's missing tasks will not come.
bool CollectiveRuns::is_over(const CollectiveRun& run, const DeviceTask& next) const {
    if (next.start_ns > run.end_ns + patience_ns_) return true;
    if (run.mc2) return !run.mc2->kernel->is_open && next.start > run.mc2->kernel->end;
    const Collective& collective = run.collective();
    if (!next.launch || next.launch->record.stream != collective.only_stream) return false;
    return next.launch->time_ns > collective.last_launch_ns || next.replay > run.replay;
}

std::shared_ptr<CollectiveRun> CollectiveRuns::open(const DeviceTask& task, const DeviceInfo& device) {
    const DeviceTask& launched = task.driven ? *task.driven->owner->kernel : task;
    auto run = std::make_shared<CollectiveRun>(
        CollectiveRun{launched.launch, launched.replay, &device, task.start, task.start, task.start_ns, task.start_ns});
    if (task.driven) run->mc2 = task.driven->owner;
    Collective& collective = run->collective();
    run->info = collective.info;
    const CommunicationInfo* own = run->mc2 ? nullptr : task.launch->communication->info_of(task.key.public_context());
    if (own != nullptr && own->group_hash != 0) {
        run->info.group_hash = own->group_hash;
        run->info.facts.group = own->facts.group;
    }
    if (!collective.index && task.start_ns > device.start_ns) {
        if (counts_.size() == max_groups) counts_.erase(counts_.begin());
        const bool on_ai_cpu =
            run->mc2 || core::view(collective.info.facts.name).find("AicpuKernel") != std::string_view::npos;
        collective.index = counts_[{device.id, run->info.group_hash, on_ai_cpu}]++;
    }
    run->is_queued = !by_end_;
    if (run->is_queued) queue_.push_back({nullptr, &device, run});
    return run;
}

void CollectiveRuns::extend(const DeviceTask& task, const DeviceInfo& device) {
    const Collective& collective = task.driven ? *task.driven->collective : *task.launch->communication->collective;
    auto found = std::find_if(open_.begin(), open_.end(), [&](const auto& run) {
        return &run->collective() == &collective && (run->mc2 || run->replay == task.replay);
    });
    if (found == open_.end()) {
        if (open_.size() == max_open) close(0);
        found = open_.insert(open_.end(), open(task, device));
    }

    CollectiveRun& run = **found;
    if (task.start < run.start) std::tie(run.start, run.start_ns) = std::tuple{task.start, task.start_ns};
    const auto end = task.has_end ? std::tuple{task.end, task.end_ns} : std::tuple{task.start, task.start_ns};
    std::tie(run.end, run.end_ns) = std::max(std::tuple{run.end, run.end_ns}, end);
    if (++run.masters == collective.masters) close(found - open_.begin());
}

void CollectiveRuns::close(std::size_t index) {
    const std::shared_ptr<CollectiveRun> run = open_[index];
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(index));
    run->is_open = false;
    if (run->masters < run->collective().masters) {
        account_.note(core::reason::collective_incomplete, 1, {run->device->id, run->start_ns});
    }
    if (!run->is_queued) queue_.push_back({nullptr, run->device, run});
}

void CollectiveRuns::close_all() {
    while (!open_.empty()) close(0);
}

std::optional<CollectiveRuns::Item> CollectiveRuns::take(bool flush) {
    while (!queue_.empty()) {
        CollectiveRun* run = queue_.front().run.get();
        if (run == nullptr || !run->is_open) return queue_.pop_front();
        if (!flush && queue_.size() <= max_held) break;
        run->is_queued = false;
        queue_.pop_front();
    }
    return std::nullopt;
}

std::optional<std::int64_t> CollectiveRuns::held_since() const {
    if (queue_.empty()) return std::nullopt;
    return queue_.front().run ? queue_.front().run->start_ns : queue_.front().task->start_ns;
}

}  // namespace npupipe::actors
