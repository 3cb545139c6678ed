#include "host/task_order.hpp"

namespace npupipe::actors {
namespace {

/// By the runtime's name for a type of task, or the device's.
Role role_of_type(std::string_view type) {
    const auto has = [&](std::string_view part) { return type.find(part) != std::string_view::npos; };
    if (has("NOTIFY_WAIT")) return Role::communication_wait;
    if (has("WAIT")) return Role::event_wait;
    // On 310P and 910A, the vendor gives the type "other" to a copy that the scheduler runs.
    if (has("MEMCPY") || has("MEMSET") || has("DMA") || type == "other") return Role::copy;
    return type == "MODEL_EXECUTE" ? Role::graph_start : Role::other;
}

core::Name name_of(const npupipe_task& task) {
    // Each run of a communication operator has an op_name of its own.
    const core::Name name = (task.flags & NPUPIPE_TASK_COLLECTIVE) != 0 ? task.communication->name : task.op_name;
    if (name != nullptr) return name;
    return task.kernel_name != nullptr ? task.kernel_name : task.type;
}

TaskFacts::Communication communication_of(const npupipe_task& task) {
    const npupipe_communication& facts = *task.communication;
    const bool is_remote = facts.remote_rank < facts.rank_count && facts.remote_rank != facts.local_rank;
    return {.group = facts.group,
            .link = facts.link,
            .bytes = facts.bytes,
            .remote_rank = is_remote ? facts.remote_rank : NPUPIPE_NONE,
            .is_transfer = (task.flags & (NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR)) == 0,
            .uses_rdma = core::view(facts.transport) == "RDMA"};
}

std::uint32_t rows_of(const npupipe_task& task) {
    if (task.tensor_count == 0) return 0;
    const npupipe_tensor& input = task.tensors[0];
    if (input.rank != 2 && input.rank != 3) return 0;  // a tiled format is padded
    const std::uint64_t rows = std::uint64_t{input.shape[0]} * (input.rank == 3 ? input.shape[1] : 1);
    return rows < INT32_MAX ? static_cast<std::uint32_t>(rows) : 0;
}

constexpr std::size_t most_taken = 1024;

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

[[gnu::noinline]] OperatorKnowledge TaskOrder::knowledge_of_kernel(core::Name name, core::Name type) {
    const std::size_t last_id = std::max(name->id, type == nullptr ? 0 : type->id);
    if (last_id >= known_by_id_.size()) known_by_id_.resize(last_id + 1);
    // A graph gives each operator a name of its own, which says no more than the type does.
    const std::string_view text = core::view(name);
    const bool type_tells_all =
        type != nullptr && !text.starts_with("aclnn") && text.find('<') == std::string_view::npos;
    std::optional<OperatorKnowledge>& known = known_by_id_[type_tells_all ? type->id : name->id];
    if (!known) known = knowledge_of(text, core::view(type));
    return *(known_by_id_[name->id] = known);
}

[[gnu::flatten]] std::span<TaskFacts> TaskOrder::describe(std::span<const npupipe_task> tasks, Selections selections,
                                                          core::Arena& arena) {
    const std::span<TaskFacts> described = arena.allocate<TaskFacts>(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const npupipe_task& task = tasks[i];
        const Activity activity = activity_of(task, core::view(task.host_type));
        const bool is_in_window = activity != Activity::outside;
        const bool is_primary = (task.flags & (NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU)) == NPUPIPE_TASK_PRIMARY;
        TaskFacts& facts = *new (&described[i]) TaskFacts{task.start_ns,
                                                          task.end_ns,
                                                          task.launch_ns,
                                                          task.clock_offset_ns,
                                                          name_of(task),
                                                          nullptr,
                                                          task.device,
                                                          task.stream,
                                                          task.thread,
                                                          NPUPIPE_NONE,
                                                          role_of(task, activity),
                                                          task.replay > 0,
                                                          is_in_window,
                                                          !is_in_window && !is_primary,
                                                          selections[i]};
        if (task.communication != nullptr) facts.communication = communication_of(task);
        if (facts.is_kernel()) {
            facts.replay_id = task.model << 16U ^ task.replay;
            const std::uint32_t id = facts.name->id;
            const bool is_known = id < known_by_id_.size() && known_by_id_[id];
            facts.known = is_known ? *known_by_id_[id] : knowledge_of_kernel(facts.name, task.op_type);
            if (OpRoles{OpRole::product, OpRole::sampling}.has(facts.known.role)) facts.rows = rows_of(task);
        }
        if (task.framework == nullptr) continue;
        facts.framework_op = task.framework->op_name;
        facts.has_framework = true;
        facts.call_thread = task.framework->call_thread;
        facts.call_ns = task.framework->call_ns;
        facts.step = task.framework->step;
        facts.step_start_ns = task.framework->step_start_ns;
        facts.step_end_ns = task.framework->step_end_ns;
    }
    return described;
}

void TaskOrder::add(std::span<const TaskFacts> tasks) {
    for (const TaskFacts& task : tasks) {
        if (task.repeats_time && !task.communication.is_transfer) continue;
        if (!held_.empty() && task.start_ns < held_.back().start_ns) room_ = max_held;
        held_.insert_sorted(task, [](const TaskFacts& facts) { return facts.start_ns; });
    }
}

[[gnu::flatten]] std::span<OrderedTask> TaskOrder::take(Due due, core::Arena& arena) {
    if (due == Due::last && held_.empty()) return take_ends(arena);
    const std::size_t overflow = held_.size() - std::min(held_.size(), room_);
    const std::span<OrderedTask> taken =
        arena.allocate<OrderedTask>(due == Due::overflow ? overflow : std::min(held_.size(), most_taken));
    for (std::size_t i = 0; i < taken.size(); ++i) place(*new (&taken[i]) OrderedTask{held_[i]});
    held_.drop_front(taken.size());
    return taken;
}

[[gnu::noinline]] std::span<OrderedTask> TaskOrder::take_ends(core::Arena& arena) {
    std::vector<OrderedTask> ends;
    for (auto& [id, device] : devices_) {
        const std::int64_t end_ns = device.overlap.window_end_ns();
        if (end_ns == INT64_MIN || std::exchange(device.is_finished, true)) continue;
        const TaskFacts end{.start_ns = end_ns,
                            .end_ns = end_ns,
                            .device = id,
                            .step = NPUPIPE_NONE,
                            .role = Role::other,
                            .repeats_time = true,
                            .selection = Selection::outside};
        ends.push_back({end, device.overlap.finish(), device.was_inside.value_or(false)});
    }
    return {arena.copy<OrderedTask>(ends), ends.size()};
}

void TaskOrder::place(OrderedTask& task) {
    if (task.repeats_time) return;
    Device& device = devices_.of(task.device);
    if (task.is_replayed) {
        task.launch_ns = device.graph_launch_ns;
        task.thread = device.graph_thread;
        task.call_ns = device.graph_call_ns;
        task.call_thread = device.graph_call_thread;
    } else if (task.role == Role::graph_start) {
        device.graph_launch_ns = task.launch_ns;
        device.graph_thread = task.thread;
        device.graph_call_ns = task.call_ns;
        device.graph_call_thread = task.call_thread;
    }
    if (!task.is_in_window) return;
    if (!device.was_inside) device.was_inside = task.is_inside();
    task.gap_is_inside = task.is_inside() && (*device.was_inside || !is_cut_by_time_);
    Activity activity = Activity::idle;
    if (task.is_kernel()) {
        device.was_inside = task.is_inside();
        activity = task.role == Role::computing ? Activity::computing : Activity::communicating;
        if (task.start_ns < device.kernel_start_ns)
            account_.note(core::reason::kernel_out_of_order, 1, {task.device, task.start_ns});
        device.kernel_start_ns = std::max(device.kernel_start_ns, task.start_ns);
    }
    task.cut = device.overlap.add(activity, task.start_ns, task.end_ns);
}

}  // namespace npupipe::actors
