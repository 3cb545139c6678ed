#include "join/task_pairs.hpp"

#include <algorithm>
#include <bit>

namespace npupipe::actors {
namespace {

std::uint64_t packed(RunKey key) { return std::bit_cast<std::uint64_t>(key); }

}  // namespace

DeviceTask* TaskPairs::find_open(RunKey key) {
    const auto open = open_.find(packed(key));
    return open == open_.end() ? nullptr : open->second.get();
}

TaskPairs::Effect TaskPairs::add(const LogEntry& entry) {
    const std::uint32_t missing = entry.position - std::exchange(position_, entry.position) - 1;
    missing_ += missing;
    Effect effect{.resumed = missing >= LogEntry::unknown_gap};
    const std::int64_t time_ns = device_.clock.unix_ns(entry.time);
    const auto start = [&] {
        DeviceTaskRef task = tasks_.make();
        task->key = entry.key;
        task->type = entry.type;
        task->start = task->end = entry.time;
        task->start_ns = task->end_ns = time_ns;
        task->missing_at_begin = missing_;
        return task;
    };

    if (!entry.is_end) {
        effect.started = start();
        effect.started->has_begin = effect.started->is_open = true;
        effect.closed = std::exchange(open_[packed(entry.key)], effect.started);
        if (effect.closed) effect.closed->is_open = false;
        return effect;
    }

    assign_counters(entry.time);
    const auto open = open_.find(packed(entry.key));
    if (open == open_.end() || entry.time < open->second->start) {
        effect.started = start();
        return effect;
    }
    effect.closed = std::move(open->second);
    open_.erase(open);
    account_.consumed += 1;
    DeviceTask& task = *effect.closed;
    task.is_open = false;
    task.has_end = true;
    task.end = entry.time;
    task.end_ns = time_ns;
    task.missing_at_end = missing_;
    if (entry.key.context == 0) {
        DeviceTask* outer = find_open({entry.key.id, entry.key.stream, RunKey::whole_task});
        if (outer != nullptr) outer->has_primary_subtask = true;
    }
    return effect;
}

void TaskPairs::give_up(DeviceTask& task) {
    if (std::exchange(task.is_open, false)) open_.erase(packed(task.key));
}

void TaskPairs::add(const Counters& counters) {
    counters_.push_back(counters);
    if (counters_.size() <= max_waiting_counters) return;
    if (!assign(counters_.front())) return drop_first_counters();
    counters_.pop_front();
}

/// Counters belong to the task with their key that was running when they ended.
void TaskPairs::assign_counters(Ticks until) {
    while (!counters_.empty() && counters_.front().end <= until) {
        if (assign(counters_.front())) {
            counters_.pop_front();
        } else if (counters_.front().end < until) {
            drop_first_counters();
        } else {
            return;  // their task may yet begin in this same tick
        }
    }
}

bool TaskPairs::assign(const Counters& counters) {
    DeviceTask* task = find_open(counters.key);
    if (task == nullptr || counters.end < task->start) return false;
    if (!task->counters) task->counters = pmus_.make();
    npupipe_pmu& pmu = task->counters->pmu;
    npupipe_counters& side = counters.is_vector ? pmu.vector : pmu.cube;
    if (counters.is_summed && (side.is_main != 0 || (counters.is_main && side.records > 0))) return false;

    account_.consumed += 1;
    if (counters.is_block) {
        npupipe_blocks& blocks = counters.is_vector ? pmu.vector_blocks : pmu.cube_blocks;
        blocks = {blocks.count + 1, blocks.cycles + counters.cycles, std::max(blocks.most_cycles, counters.cycles)};
    }
    if (!counters.is_summed) return true;

    side.is_main = counters.is_main ? 1 : 0;
    side.records += 1;
    side.cycles += counters.cycles;
    for (std::size_t i = 0; i < counters.values.size(); ++i) side.values[i] += counters.values[i];
    TaskPmu::Extent& extent = counters.is_vector ? task->counters->vector : task->counters->cube;
    extent = {std::min(extent.start, counters.start), std::max(extent.end, counters.end)};
    side.elapsed_ns = device_.clock.unix_ns(extent.end) - device_.clock.unix_ns(extent.start);
    if (counters.is_main) pmu.frequency_mhz = counters.frequency_mhz;
    if (counters.overflowed) pmu.overflowed = 1;
    return true;
}

void TaskPairs::drop_first_counters() {
    const Counters counters = counters_.pop_front();
    account_.drop(counters.is_summed ? core::reason::counters_unmatched : core::reason::record_unused, 1,
                  {device_.id, device_.clock.unix_ns(counters.end)});
}

void TaskPairs::finish() {
    while (!counters_.empty()) drop_first_counters();
}

}  // namespace npupipe::actors
