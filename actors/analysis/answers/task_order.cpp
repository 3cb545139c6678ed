#include "answers/task_order.hpp"

namespace npupipe::actors {
namespace {

/// By the runtime's name for a type of task, or the device's.
Role role_of_type(std::string_view type) {
    const auto has = [&](std::string_view part) { return type.find(part) != std::string_view::npos; };
    if (has("NOTIFY_WAIT")) return Role::communication_wait;
    if (has("WAIT")) return Role::event_wait;
    if (has("MEMCPY") || has("MEMSET") || has("DMA")) return Role::copy;
    return type == "MODEL_EXECUTE" ? Role::graph_start : Role::other;
}

}  // namespace

Role TaskOrder::role_of(const npupipe_task& task, Activity activity) {
    if (activity == Activity::computing) return Role::computing;
    if (activity == Activity::communicating) return Role::communicating;
    if (task.communication != nullptr) return Role::communication_wait;
    if (task.type->id >= by_type_id_.size()) by_type_id_.resize(task.type->id + 1);
    std::optional<Role>& role = by_type_id_[task.type->id];
    if (!role) role = role_of_type(core::view(task.type));
    return *role;
}

void TaskOrder::add(const npupipe_task& task, core::Name name, OperatorTotals* totals) {
    const Activity activity = activities_.of(task);
    const bool is_in_window = activity != Activity::outside;
    if (!is_in_window && (task.flags & (NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU)) != NPUPIPE_TASK_PRIMARY) return;
    held_.insert_sorted({task.start_ns, task.end_ns, task.launch_ns, task.clock_offset_ns, name, totals, task.device,
                         task.stream, task.thread, task.framework == nullptr ? NPUPIPE_NONE : task.framework->step,
                         role_of(task, activity), task.replay > 0, is_in_window},
                        [](const TaskFacts& facts) { return facts.start_ns; });
}

std::optional<TaskFacts> TaskOrder::take(std::size_t most_held) {
    if (held_.size() <= most_held) return std::nullopt;
    TaskFacts task = held_.pop_front();
    if (task.is_replayed) {
        const TaskFacts& start = graph_starts_[task.device];
        task.launch_ns = start.launch_ns;
        task.thread = start.thread;
    } else if (task.role == Role::graph_start) {
        graph_starts_[task.device] = task;
    }
    return task;
}

}  // namespace npupipe::actors
