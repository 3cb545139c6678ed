#include "join/driven_streams.hpp"

#include <algorithm>
#include <string>

namespace npupipe::actors {
namespace {

/// A job has some dozens.
constexpr std::size_t max_driven_groups = 1 << 12;

/// How far one id is ahead of another, allowing for a wrap.
int ids_ahead(std::uint32_t id, std::uint32_t other) { return static_cast<std::int16_t>(id - other); }

/// Ids that start again mean that the stream was made anew, and then the old one's tasks will not come.
template <class Expected>
void expect(Fifo<Expected>& queue, Expected next) {
    if (!queue.empty() && ids_ahead(next.id, queue.back().id) < 0) queue = {};
    if (queue.size() == DrivenStreams::max_expected) queue.pop_front();
    queue.push_back(std::move(next));
}

bool has_ended_before(const DeviceTask& task, Ticks time) { return !task.is_open && task.end < time; }

void add_details(const DrivenOperator& owner) {
    Collective* const collective = owner.hosts_collective();
    if (collective == nullptr || !owner.details) return;
    collective->info.facts.relay = owner.details->relay;
    collective->info.facts.retry = owner.details->retry;
}

}  // namespace

DrivenStreams::Group& DrivenStreams::group_of(std::uint64_t hash, Name name) {
    if (groups_.size() >= max_driven_groups && !groups_.contains(hash)) return groups_[0];
    return groups_.try_emplace(hash, Group{name, hash}).first->second;
}

DrivenStreams::Stream& DrivenStreams::fill(std::uint16_t id, Group& group) {
    Stream& stream = streams_[id];
    if (id >= is_filled_.size()) is_filled_.resize(id + 1U);
    is_filled_[id] = true;
    if (stream.group == &group) return stream;
    if (stream.group != nullptr) std::erase(stream.group->streams, &stream);
    group.streams.push_back(&stream);
    stream.group = &group;
    stream.first.reset();
    stream.side_plane.reset();
    return stream;
}

void DrivenStreams::add(const FilledStreams& filled) {
    Group& group = group_of(filled.group_hash, filled.group);
    streams_[filled.kernel_stream].mc2_group = &group;
    for (const std::uint16_t id : filled.streams) fill(id, group).was_announced = true;
}

void DrivenStreams::add(const AiCpuReport& report) {
    account_.consumed += 1;
    reports_.push_back(report);
    if (reports_.size() > max_reports) apply(reports_.pop_front());
}

[[gnu::noinline]] void DrivenStreams::apply(const AiCpuReport& report) {
    if (report.what == AiCpuReport::What::transfer) {
        // The host announces a group only once, which may have been in an earlier capture.
        Stream& stream = streams_[report.task.stream];
        if (!stream.was_announced) fill(report.task.stream, group_of(report.info.group_hash, report.info.facts.group));
        expect(stream.descriptions, {report.task.id, report.info});
    } else if (report.what != AiCpuReport::What::collective) {
        apply_bound(report);
    } else if (const OperatorRef owner = operator_of(report)) {
        owner->details = report.info.facts;
        add_details(*owner);
    }
}

void DrivenStreams::apply_bound(const AiCpuReport& report) {
    Stream& stream = streams_[report.task.stream];
    if (stream.group == nullptr) fill(report.task.stream, group_of(report.task.stream + 1U, nullptr)).group->hash = 0;
    const OperatorRef owner = operator_of(report);
    if (owner) owner->has_bounds = true;
    Stream& kernels = streams_[report.kernel.stream];
    kernels.names_bounds = true;
    if (kernels.mc2_group != nullptr && kernels.mc2_group->mc2 == owner) kernels.mc2_group->mc2.reset();
    expect(stream.bounds, {report.task.id, report.what == AiCpuReport::What::first_task, owner});
}

/// That of the kernel which made a report. Null if the kernel's launch or its begin is lost.
DrivenStreams::OperatorRef DrivenStreams::operator_of(const AiCpuReport& report) {
    Stream& stream = streams_[report.kernel.stream];
    const DeviceTask* const kernel = stream.kernel.get();
    if (kernel == nullptr) return nullptr;
    const bool has_whole_run = kernel->has_end && kernel->missing_at_begin == kernel->missing_at_end;
    if (has_ended_before(*kernel, report.time) || (!has_whole_run && kernel->key.id != report.kernel.id))
        return nullptr;
    return operator_of_kernel(stream);
}

const DrivenStreams::OperatorRef& DrivenStreams::operator_of_kernel(Stream& stream) {
    if (!stream.kernels_operator)
        stream.kernels_operator = std::make_shared<DrivenOperator>(DrivenOperator{stream.kernel});
    return stream.kernels_operator;
}

[[gnu::noinline]] void DrivenStreams::add_kernel(DeviceTask& kernel, std::uint16_t stream_id) {
    Stream& stream = streams_[stream_id];
    stream.kernel = &kernel;
    stream.kernels_operator.reset();
    if (stream.mc2_group == nullptr) return;
    kernel.drives_communication = true;
    if (stream.names_bounds) return;
    Group& group = *stream.mc2_group;
    group.mc2 = operator_of_kernel(stream);
    const bool is_in_collective =
        group.collective && !(group.last_task && has_ended_before(*group.last_task, kernel.start));
    if (!is_in_collective) take_running_tasks(group, group.mc2, kernel.start);
}

/// A side stream begins to wait for an operator as soon as it has finished the one before.
void DrivenStreams::take_running_tasks(Group& group, const OperatorRef& owner, Ticks start) {
    for (Stream* const stream : group.streams) {
        if (!stream->latest || has_ended_before(*stream->latest, start)) continue;
        stream->latest->driven->owner = owner;
        if (!stream->first) stream->first = stream->latest;
    }
}

/// Returns whether the task is the first of a collective.
bool DrivenStreams::pass_bounds(Stream& stream, DeviceTask& task) {
    Group& group = *stream.group;
    bool is_first = false;
    while (!stream.bounds.empty() && ids_ahead(task.key.id, stream.bounds.front().id) >= 0) {
        const Bound bound = stream.bounds.pop_front();
        group.main = &stream;
        if (bound.is_first) {
            is_first = bound.id == task.key.id;
            group.collective = bound.owner;
            group.last_task.reset();
            take_running_tasks(group, bound.owner, task.start);
        } else if (bound.id == task.key.id && bound.owner == group.collective) {
            group.last_task = &task;
        } else {
            group.collective.reset();
        }
    }
    // If the next collective's first task is unknown, so is where this collective ends.
    if (stream.bounds.empty() || group.last_task) return is_first;
    if (!stream.bounds.front().is_first && stream.bounds.front().owner != group.collective) group.collective.reset();
    return is_first;
}

[[gnu::noinline]] void DrivenStreams::add_task(DeviceTask& task) {
    Stream& stream = streams_[task.key.stream];
    Group& group = *stream.group;
    stream.latest.reset();
    task.driven = tasks_.make();
    DrivenTask& driven = *task.driven;
    driven.is_first = pass_bounds(stream, task);
    if (task.type == known_.condition) group.main = &stream;

    while (!stream.descriptions.empty() && ids_ahead(task.key.id, stream.descriptions.front().id) >= 0) {
        const Description description = stream.descriptions.pop_front();
        if (description.id == task.key.id) driven.info = description.info;
    }
    if (group.collective && !(group.last_task && has_ended_before(*group.last_task, task.start))) {
        driven.owner = group.collective;
    } else if (group.mc2 && !has_ended_before(*group.mc2->kernel, task.start)) {
        driven.owner = group.mc2;
    }
    stream.latest = &task;
    if (driven.owner && !stream.first) stream.first = &task;
}

bool DrivenStreams::awaits_spans(const DrivenTask& task) {
    if (!task.owner) return false;
    const Launch& launch = *task.owner->kernel->launch;
    if (launch.record.is_graph_task) return false;
    return task.owner->has_bounds ? task.owner->hosts_collective() == nullptr : !launch.in_node;
}

/// The vendor numbers the side streams from 1, in the order in which their first tasks end.
std::uint32_t DrivenStreams::side_plane_of(Stream& stream) {
    if (stream.side_plane) return *stream.side_plane;
    const auto order = [](const Stream& each) {
        const bool has_ended = each.first && !each.first->is_open;
        return std::pair{has_ended ? each.first->end : Ticks{UINT64_MAX}, has_ended ? each.first->key.stream : 0};
    };
    const Group& group = *stream.group;
    const auto earlier = std::count_if(group.streams.begin(), group.streams.end(), [&](const Stream* other) {
        return other != group.main && order(*other) < order(stream);
    });
    return stream.side_plane.emplace(static_cast<std::uint32_t>(earlier) + 1);
}

std::shared_ptr<Collective> DrivenStreams::mc2_collective(const Launch& kernel, const Group& group) const {
    auto collective = std::make_shared<Collective>();
    const bool has_info = kernel.info && kernel.info->name != nullptr;
    const Name name = has_info ? kernel.info->name : kernel.node_item;
    collective->info.facts.name = name != nullptr ? name : kernel.record.kernel_name;
    collective->info.facts.group = known_.names.try_intern(std::string{core::view(group.name)} + " Aicpu");
    collective->info.group_hash = group.hash;
    collective->type = has_info ? kernel.info->type : nullptr;
    collective->correlation_id = kernel.correlation_id;
    return collective;
}

[[gnu::noinline]] void DrivenStreams::describe(DeviceTask& task) {
    DrivenTask& driven = *task.driven;
    DrivenOperator* const owner = driven.owner.get();
    if (owner == nullptr || (!owner->has_bounds && has_ended_before(*owner->kernel, task.end))) return;
    Stream& stream = streams_[task.key.stream];
    const Group& group = *stream.group;
    Collective* const hosts = owner->hosts_collective();
    const bool is_mc2 = hosts == nullptr && !owner->has_bounds;
    if (is_mc2 && !owner->own_collective) owner->own_collective = mc2_collective(*owner->kernel->launch, group);
    driven.collective = is_mc2 ? owner->own_collective.get() : hosts;
    add_details(*owner);

    npupipe_communication& facts = driven.info.facts;
    const bool is_on_main = group.main == &stream;
    // A collective's first task waits for the host's stream, and may begin long before the collective does.
    facts.is_master = is_on_main && (is_mc2 || (!driven.is_first && task.type != known_.condition)) ? 1 : 0;
    // Plane 0 of a collective has the host's own tasks.
    if (facts.plane != NPUPIPE_NONE) facts.plane = (is_on_main ? 0 : side_plane_of(stream)) + (is_mc2 ? 0 : 1);
    if (group.hash != 0) facts.group = is_mc2 ? driven.collective->info.facts.group : group.name;
    facts.group_hash = group.hash;
    driven.is_described = true;
}

}  // namespace npupipe::actors
