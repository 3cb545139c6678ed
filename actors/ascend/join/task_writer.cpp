#include "join/task_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace npupipe::actors {
namespace {

constexpr bool is_mixed(TaskClass task_class) {
    return task_class == TaskClass::mix_aic || task_class == TaskClass::mix_aiv;
}

}  // namespace

const core::Reason* TaskWriter::why_dropped(const DeviceTask& task, const DeviceInfo& device) const {
    if (task.has_begin == task.has_end && task.end_ns < device.start_ns) return &core::reason::before_start;
    if (!task.has_begin) return &core::reason::begin_missing;
    // If a whole replay's entries may have been lost during the task, its end may be that of the next replay.
    // A task without a launch or a stream could be the only task of a graph.
    const bool is_alone = !task.launch && capture_.chip->has_process_wide_ids;
    const std::uint32_t graph_size = is_alone ? 1 : task.graph_size;
    const bool may_span_replays =
        (task.replay > 0 || is_alone) && task.missing_at_end - task.missing_at_begin >= 2 * graph_size;
    return !task.has_end || may_span_replays ? &core::reason::end_missing : nullptr;
}

bool TaskWriter::write(DeviceTask& task, const DeviceInfo& device, core::Batch& batch) {
    task.was_emitted = true;
    if (task.launch) task.launch->was_emitted = true;
    const core::Place place{device.id, task.start_ns};
    const core::Reason* reason = why_dropped(task, device);
    is_all_early_.try_emplace(device.id, true).first->second &= reason == &core::reason::before_start;
    if (reason != nullptr) {
        account_.drop(*reason, 1, place);
        return false;
    }

    const bool is_primary = task.key.is_subtask() ? task.key.context == 0 : !task.has_primary_subtask;
    TickTask& ticks = *new (batch.extend<TickTask>()) TickTask{{
        .type = task.type,
        .device_type = task.type,
        .flags = is_primary ? std::uint32_t{NPUPIPE_TASK_PRIMARY} : 0U,
        .device = device.id,
        .stream = task.key.stream,
        .task_id = task.key.id,
        .context = task.key.public_context(),
        .thread = NPUPIPE_NONE,
        .model = NPUPIPE_NONE,
        .replay = task.replay,
    }};
    ticks.set_times(task.start, task.end, task.launch ? task.launch->record.time : Ticks{0});
    if (task.counters && (task.counters->pmu.cube.is_main != 0 || task.counters->pmu.vector.is_main != 0)) {
        ticks.task.pmu = batch.arena().copy(std::span<const npupipe_pmu>{&task.counters->pmu, 1});
    }

    if (task.launch) {
        add_launch(*task.launch, ticks.task, batch, place);
        if (is_primary) audit_.add(task.launch->record, ticks.task);
        if (task.drives_communication) ticks.task.flags |= NPUPIPE_TASK_DRIVES_COMMUNICATION;
    } else if (task.driven) {
        add_driven(*task.driven, ticks, batch);
    } else if (is_primary) {
        const bool is_control = task.type == known_.placeholder;
        account_.note(is_control ? core::reason::launch_unreported : core::reason::launch_missing, 1, place);
    }
    if (task.type == known_.tracked_copy) {
        ticks.task.kernel_name = known_.tracked_copy_name;
        ticks.task.type = task.type;
    }
    if (is_primary) {
        account_.tasks += 1;
    } else if (task.key.is_subtask()) {
        account_.note(core::reason::subtask_not_listed);
    }
    return true;
}

/// It counts as launched with the AI CPU's kernel.
[[gnu::noinline]] void TaskWriter::add_driven(const DrivenTask& driven, TickTask& ticks, core::Batch& batch) {
    account_.note(core::reason::launched_by_ai_cpu);
    if (!driven.is_described) return;
    const DeviceTask& kernel = *driven.owner->kernel;
    npupipe_task& task = ticks.task;
    ticks.set_times(ticks.start(), ticks.end(), kernel.launch->record.time);
    task.thread = kernel.launch->record.thread;
    task.replay = kernel.replay;
    task.correlation_id = driven.collective != nullptr ? driven.collective->correlation_id : 0;
    task.communication = batch.arena().copy(std::span<const npupipe_communication>{&driven.info.facts, 1});
}

void TaskWriter::finish() {
    audit_.report(account_);
    for (const auto& [device, is_all_early] : is_all_early_) {
        if (is_all_early) account_.note(core::reason::all_before_start, 1, {device});
    }
}

void TaskWriter::write(const CollectiveRun& run, core::Batch& batch) {
    const Launch& launch = *run.launch;
    const Collective& collective = run.collective();
    const std::string group = run.info.group_hash == 0 ? "N/A" : std::to_string(run.info.group_hash);
    const std::string name = fmt::format("{}_{}_{}_{}", core::view(run.info.facts.name),
                                         group.substr(group.size() - std::min<std::size_t>(group.size(), 3)),
                                         collective.index.value_or(-1), std::max(run.replay, 1U));
    npupipe_communication facts = run.info.facts;
    facts.group_hash = run.info.group_hash;
    // The AI CPU may have reported these since the run began.
    facts.relay = collective.info.facts.relay;
    facts.retry = collective.info.facts.retry;
    TickTask& ticks = batch.append(TickTask{{
        .correlation_id = collective.correlation_id,
        .type = known_.communication,
        .op_name = batch.arena().text(name),
        .op_type = collective.type,
        .core_type = known_.communication,
        .communication = batch.arena().copy(std::span<const npupipe_communication>{&facts, 1}),
        // An MC2 operator is listed by its two kernels.
        .flags = (run.mc2 ? 0U : std::uint32_t{NPUPIPE_TASK_OPERATOR}) | NPUPIPE_TASK_COLLECTIVE,
        .device = run.device->id,
        .stream = NPUPIPE_NONE,
        .task_id = NPUPIPE_NONE,
        .context = NPUPIPE_NONE,
        .thread = launch.record.thread,
        .model = launch.model != NPUPIPE_NONE ? launch.model : launch.graph_model,
        .replay = run.replay,
    }});
    ticks.set_times(run.start, run.end, launch.record.time);
    account_.created += 1;
}

/// Whether the launch's operator is that of the task with this context.
bool TaskWriter::owns_operator(const Launch& launch, std::uint32_t context) const {
    if (!capture_.chip->has_subtasks) return true;
    if (launch.has_contexts)
        return std::find(launch.contexts.begin(), launch.contexts.end(), context) != launch.contexts.end();
    return context == (!launch.in_node && is_mixed(launch.record.task_class) ? 0 : NPUPIPE_NONE);
}

void TaskWriter::add_launch(const Launch& launch, npupipe_task& task, core::Batch& batch, const core::Place& place) {
    const LaunchRecord& record = launch.record;
    task.stream = record.stream;
    task.thread = record.thread;
    task.correlation_id = launch.correlation_id;
    // The vendor gives a kernel outside any node no model span's id.
    const bool takes_span = launch.model != NPUPIPE_NONE && (launch.in_node || !is_kernel(record.task_class));
    task.model = takes_span ? launch.model : launch.graph_model;

    if (launch.communication) {
        const CommunicationInfo* info = launch.communication->info_of(task.context);
        npupipe_communication facts = info != nullptr ? info->facts : CommunicationInfo{}.facts;
        if (facts.name == nullptr) facts.name = launch.communication_item;
        facts.is_master = launch.communication->is_master ? 1 : 0;
        facts.group_hash = info != nullptr ? info->group_hash : 0;
        task.communication = batch.arena().copy(std::span<const npupipe_communication>{&facts, 1});
    }

    // The vendor's row for a sub-task has no name unless the launch listed its context.
    const bool owns = owns_operator(launch, task.context);
    if (is_housekeeping(record.task_class)) return;
    if (task.context != NPUPIPE_NONE && !owns && !launch.communication) {
        if (task.context == 0) account_.note(core::reason::context_missing, 1, place);
        return;
    }
    task.kernel_name = record.kernel_name;
    task.host_type = record.type;
    task.copy_bytes = launch.copy_bytes;
    task.copy_direction = launch.copy_direction;
    if (record.task_class != TaskClass::ffts_plus) task.type = record.type;
    if (owns && is_kernel(record.task_class)) add_operator(launch, task, batch, place);
}

void TaskWriter::add_operator(const Launch& launch, npupipe_task& task, core::Batch& batch, const core::Place& place) {
    const LaunchRecord& record = launch.record;
    if (launch.in_node) {
        const bool is_ffts_graph = launch.info && launch.info->core_type == known_.ffts_plus;
        if (is_ffts_graph || (record.task_class == TaskClass::ffts_plus && launch.communication)) return;
        if (capture_.has_details && !launch.info && !launch.communication) {
            return account_.note(core::reason::operator_missing, 1, place);
        }
    } else if (core_type_of(record.task_class) == nullptr || (!launch.info && record.kernel_name == nullptr)) {
        return;
    }

    name_operator(launch, task);
    if (task.core_type != nullptr) task.type = task.core_type;
    if (is_listed(task)) task.flags |= NPUPIPE_TASK_OPERATOR;
    if (capture_.has_details && launch.info) {
        task.flags |= NPUPIPE_TASK_DETAILED;
        if (launch.info->is_dynamic) task.flags |= NPUPIPE_TASK_DYNAMIC;
        if (launch.info->allows_hf32) task.flags |= NPUPIPE_TASK_HF32;
        task.attributes = launch.info->attributes;
        task.block_count = launch.info->block_count;
        task.mix_block_count = task.block_count * launch.info->mix_ratio;
        task.tensors = batch.arena().copy<npupipe_tensor>(launch.tensors);
        task.tensor_count = static_cast<std::uint32_t>(launch.tensors.size());
    }
    if (record.has_blocks) {
        task.block_count = record.block_count;
        task.mix_block_count = task.block_count * record.mix_ratio;
    }
}

void TaskWriter::name_operator(const Launch& launch, npupipe_task& task) const {
    const LaunchRecord& record = launch.record;
    const bool communicates = launch.in_node && launch.communication;
    task.op_name = launch.in_node ? launch.node_item : record.kernel_name;
    if (launch.info && launch.info->name != nullptr) task.op_name = launch.info->name;
    if (communicates) task.op_name = launch.communication_item;
    if (!capture_.has_details) return;

    task.op_type = launch.info ? launch.info->type : record.kernel_name;
    task.core_type = launch.info ? launch.info->core_type : core_type_of(record.task_class);
    const bool on_ai_cpu = record.task_class == TaskClass::ai_cpu;
    if (communicates) {
        task.core_type = on_ai_cpu ? known_.hccl_ai_cpu : known_.communication;
    } else if (on_ai_cpu && task.core_type == known_.communication) {
        task.core_type = known_.ai_cpu;
    }
}

/// Null for a type that makes no operator without a node.
Name TaskWriter::core_type_of(TaskClass task_class) const {
    switch (task_class) {
        case TaskClass::ai_core:
            return known_.ai_core;
        case TaskClass::ai_vector:
        case TaskClass::simt:
            return known_.ai_vector_core;
        case TaskClass::ai_cpu:
            return known_.ai_cpu;
        case TaskClass::mix_aic:
            return known_.mix_aic;
        case TaskClass::mix_aiv:
            return known_.mix_aiv;
        default:
            return nullptr;
    }
}

bool TaskWriter::is_listed(const npupipe_task& task) const {
    const Name type = task.core_type;
    if (type == known_.communication) return core::view(task.op_name).ends_with("AivKernel");
    return type != known_.write_back && type != known_.invalid && type != known_.hccl_ai_cpu;
}

}  // namespace npupipe::actors
