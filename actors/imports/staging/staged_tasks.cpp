#include "staging/staged_tasks.hpp"

#include <algorithm>
#include <cstdlib>

namespace npupipe::imports {
namespace {

/// Two files give one task's start within this much: each rounds in its own way, and some through a double.
constexpr std::int64_t same_start_ns = 300;
/// The most records that are compared with one task.
constexpr std::size_t max_nearby = 4096;

}  // namespace

void StagedTasks::Nearby::read_until(std::int64_t time_ns) {
    for (; unread && unread->start_ns <= time_ns && held.size() < max_nearby; unread.pop()) held.push_back(*unread);
}

StagedTasks::StagedTasks(Staging& staging)
    : staging_{staging},
      facts_{staging.facts},
      tasks_{staging.tasks.read()},
      links_{staging.links.read()},
      rows_{staging.table_rows.read()},
      transfers_{staging.transfers.read()},
      graph_start_{staging.names("MODEL_EXECUTE")} {
    for (const HostStep& step : facts_.steps) steps_by_number_.emplace(step.number, &step);
}

bool StagedTasks::next(npupipe_task& task, core::Arena& arena) {
    if (take_unmatched_row(tasks_ ? tasks_->start_ns - same_start_ns : INT64_MAX, task, arena)) return true;
    if (!tasks_) return false;

    task = staging_.task_store.load(*tasks_, arena);
    task.device = facts_.device_of(task.device);
    std::uint32_t step = tasks_->step;
    const SortKey key = task_order(*tasks_);
    tasks_.pop();
    add_row(task, step, arena);
    add_transfer(task, arena);
    while (links_ && link_order(*links_) < key) links_.pop();
    add_host(task, links_ && link_order(*links_) == key ? &*links_ : nullptr, step, arena);
    return true;
}

/// A row that no task of the trace has matched is a task of its own only if the trace is known to lack some.
bool StagedTasks::take_unmatched_row(std::int64_t before_ns, npupipe_task& task, core::Arena& arena) {
    while (true) {
        if (rows_.held.empty()) rows_.read_until(before_ns);
        if (rows_.held.empty() || rows_.held.front().start_ns >= before_ns) return false;
        const StagedTask row = rows_.held.front();
        rows_.held.pop_front();
        if (facts_.trace_lacks_tasks) {
            task = staging_.task_store.load(row, arena);
            add_host(task, nullptr, row.step, arena);
            return true;
        }
        staging_.account.note(core::reason::row_unmatched, 1, {row.owner, row.start_ns});
    }
}

void StagedTasks::add_row(npupipe_task& task, std::uint32_t& step, core::Arena& arena) {
    rows_.read_until(task.start_ns + same_start_ns);
    const std::uint32_t kind = task.flags & NPUPIPE_TASK_COLLECTIVE;
    const auto found = std::find_if(rows_.held.begin(), rows_.held.end(), [&](const StagedTask& row) {
        const bool is_same_name = kind != 0 || row.op_name == task.op_name;
        const bool is_same_task = row.task_id == NPUPIPE_NONE || row.task_id == task.task_id;
        return (row.flags & NPUPIPE_TASK_COLLECTIVE) == kind && is_same_name && is_same_task &&
               std::abs(row.start_ns - task.start_ns) <= same_start_ns &&
               std::abs(row.end_ns - task.end_ns) <= same_start_ns;
    });
    if (found == rows_.held.end()) return;
    const npupipe_task row = staging_.task_store.load(*found, arena);
    step = found->step;
    rows_.held.erase(found);

    task.flags |= row.flags;
    task.op_type = row.op_type;
    if (row.core_type != nullptr) task.core_type = row.core_type;
    task.tensors = row.tensors;
    task.tensor_count = row.tensor_count;
    task.metrics = row.metrics;
    task.block_count = row.block_count;
    task.mix_block_count = row.mix_block_count;
}

void StagedTasks::add_transfer(npupipe_task& task, core::Arena& arena) {
    std::deque<StagedTask>& held = transfers_.held;
    do {
        transfers_.read_until(task.start_ns + same_start_ns);
        while (!held.empty() && held.front().start_ns < task.start_ns - same_start_ns) held.pop_front();
    } while (held.empty() && transfers_.unread && transfers_.unread->start_ns <= task.start_ns);
    const auto found = std::find_if(held.begin(), held.end(), [&](const StagedTask& transfer) {
        return transfer.stream == task.stream && transfer.task_id == task.task_id && transfer.context == task.context &&
               facts_.device_of(transfer.owner) == task.device;
    });
    if (found == held.end()) return;
    task.communication = staging_.task_store.load(*found, arena).communication;
    held.erase(found);
}

void StagedTasks::add_host(npupipe_task& task, const Link* link, std::uint32_t step, core::Arena& arena) {
    Device& device = devices_[task.device];
    if (link != nullptr) {
        task.launch_ns = link->launch.time_ns;
        task.thread = link->launch.thread;
    }
    if (link == nullptr || !facts_.has_calls) task.correlation_id = 0;
    if (task.host_type == graph_start_) device.graph_start_ns = link != nullptr ? task.launch_ns : task.start_ns;
    // A graph's task was launched when the graph was built, and not by what replays it.
    const bool is_replayed = task.model != NPUPIPE_NONE && task.host_type != graph_start_ &&
                             (link == nullptr || task.launch_ns < device.graph_start_ns);
    if (is_replayed) {
        task.replay = 1;  // the runs are counted later
        link = nullptr;
    }

    npupipe_framework framework{.step = step};
    if (link != nullptr) {
        framework.op_name = link->op_name;
        framework.input_shapes = text_of(link->input_shapes, arena);
        framework.call_stack = text_of(link->call_stack, arena);
    }
    if (link != nullptr && link->op_id != 0) {
        framework.call_thread = link->origin.thread;
        framework.call_ns = link->origin.time_ns + facts_.base_ns;
        framework.op_id = link->op_id;
        framework.op_start_ns = link->op_start_ns + facts_.base_ns;
    }
    const HostStep* own = link != nullptr ? host_step_at(link->origin.time_ns) : nullptr;
    if (const auto listed = steps_by_number_.find(step); own == nullptr && listed != steps_by_number_.end()) {
        own = listed->second;
    }
    if (const HostStep* host = step_of(task, own, device.current)) {
        framework.step = host->number;
        framework.step_start_ns = host->start_ns + facts_.base_ns;
        framework.step_end_ns = host->end_ns + facts_.base_ns;
    } else if (facts_.steps.empty() && !facts_.has_task_steps && facts_.first_operator_ns != INT64_MAX) {
        framework.step_start_ns = facts_.first_operator_ns + facts_.base_ns;
    }
    if (!facts_.steps.empty() || facts_.has_task_steps || framework.step_start_ns != 0) {
        task.framework = &(arena.allocate<npupipe_framework>(1).front() = framework);
    }
}

const HostStep* StagedTasks::host_step_at(std::int64_t time_ns) const {
    const auto later = std::partition_point(facts_.steps.begin(), facts_.steps.end(),
                                            [&](const HostStep& step) { return step.start_ns <= time_ns; });
    return later != facts_.steps.begin() && time_ns <= later[-1].end_ns ? &later[-1] : nullptr;
}

/// A task that no step launched is in the one that its device is working on.
const HostStep* StagedTasks::step_of(const npupipe_task& task, const HostStep* own, Current& current) const {
    const bool is_working = current.step != nullptr && task.start_ns <= current.end_ns;
    if (own == nullptr && !is_working && task.replay != 0) own = host_step_at(task.start_ns);
    if (own == nullptr) return is_working ? current.step : nullptr;
    if (current.step == nullptr || own->start_ns > current.step->start_ns) current = {own, own->end_ns};
    if (own == current.step) current.end_ns = std::max(current.end_ns, task.end_ns);
    return own;
}

const npupipe_text* StagedTasks::text_of(Blob blob, core::Arena& arena) {
    if (blob.size == 0) return nullptr;
    const std::span<char> bytes = arena.allocate<char>(blob.size + 1);
    staging_.texts.read(blob, bytes.data());
    bytes.back() = '\0';
    return &(arena.allocate<npupipe_text>(1).front() = {bytes.data(), static_cast<std::uint32_t>(blob.size), 0});
}

}  // namespace npupipe::imports
