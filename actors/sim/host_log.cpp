#include "sim/host_log.hpp"

#include <algorithm>
#include <numeric>

#include "sim/metadata.hpp"

namespace npupipe::sim {

using wire::bytes_of;
using wire::Feed;

constexpr std::uint32_t communication_core = 9;
constexpr std::uint8_t hccl_float16 = 3;

HostLog::HostLog(const Scenario& scenario, Outboxes& outboxes, std::uint32_t thread)
    : chip_{chip_named(scenario.chip)},
      clock_{host_clock(scenario)},
      detailed_{scenario.level > 0},
      has_attributes_{scenario.has("attributes")},
      has_ai_cpu_collectives_{scenario.collectives == "ai_cpu"},
      ranks_{static_cast<std::uint32_t>(std::max(scenario.devices, scenario.ranks))},
      thread_{thread},
      outboxes_{outboxes} {}

template <class Record>
Record HostLog::start_record(const Type& type, Time time) const {
    constexpr std::uint32_t payload_bytes = sizeof(Record) - sizeof(wire::Header);
    return {.header = {wire::host_magic, type.level, type.number, thread_, payload_bytes, clock_.ticks(time)}};
}

Outbox& HostLog::outbox(Feed feed, Lifetime lifetime) {
    Outbox*& found = found_[static_cast<std::size_t>(feed)][static_cast<std::size_t>(lifetime)];
    if (found == nullptr) found = &outboxes_[{feed, lifetime == Lifetime::aging}];
    return *found;
}

bool HostLog::span(const Type& type, Time begin, Time end, std::uint64_t item, Lifetime lifetime) {
    const wire::Api api{wire::host_magic,    type.level,        type.number, thread_, 0,
                        clock_.ticks(begin), clock_.ticks(end), item};
    return outbox(Feed::api, lifetime).put(bytes_of(api));
}

bool HostLog::model_event(const Type& type, Time time, std::uint32_t model, std::uint32_t request, Lifetime lifetime) {
    const wire::Api api{wire::host_magic, type.level,         type.number,           thread_,
                        request,          clock_.ticks(time), wire::Api::event_mark, model};
    return outbox(Feed::api, lifetime).put(bytes_of(api));
}

bool HostLog::launch_record(const Task& task, Lifetime lifetime) {
    const Operation& operation = *task.operation;
    auto record = start_record<wire::TaskTrack>(type::task_track, task.launched);
    record.header.payload_bytes = chip_.launch_record_bytes;
    record.device = task.device;
    record.stream = task.stream;
    record.id = std::uint32_t{task.flip_number} << 16U | task.id;
    record.task_type = operation.task_type.number;
    record.kernel_name = operation.kernel_name.hash;
    if (chip_.launch_record_bytes >= wire::TaskTrack::payload_with_extension) {
        if (operation.on_ai_cores()) {
            const auto argument_bytes = static_cast<std::uint16_t>(operation.tensors.size() * sizeof(std::uint64_t));
            record.extension = {operation.blocks, argument_bytes, operation.mix_ratio};
        } else if (operation.kind == Kind::model_execute || operation.kind == Kind::model_wait) {
            record.extension = {static_cast<std::uint16_t>(task.model), static_cast<std::uint16_t>(task.model >> 16U)};
        }
    }
    Outbox& launches = outbox(Feed::task_track, lifetime);
    return operation.kind == Kind::flip ? launches.put_flip(bytes_of(record)) : launches.put(bytes_of(record));
}

bool HostLog::node_details(const Operation& kernel, Time time, Lifetime lifetime) {
    bool hit = false;
    if (kernel.contexts > 0) {
        auto contexts = start_record<wire::ContextIdInfo>(type::context_id_info, time);
        contexts.op_name = kernel.op_name.hash;
        contexts.count = kernel.contexts;
        std::iota(contexts.ids.begin(), contexts.ids.begin() + kernel.contexts, 0);
        hit |= outbox(Feed::context_id_info, lifetime).put(bytes_of(contexts));
    }
    if (!detailed_) return hit;

    auto basic = start_record<wire::NodeBasicInfo>(type::node_basic_info, time);
    basic.op_name = kernel.op_name.hash;
    basic.core_type = kernel.core.number;
    basic.op_type = kernel.op_type.hash;
    basic.block_count = kernel.blocks;
    basic.mix_ratio = kernel.mix_ratio;
    hit |= outbox(Feed::node_basic_info, lifetime).put(bytes_of(basic));

    if (has_attributes_ && kernel.kind == Kind::cube) {
        auto attributes = start_record<wire::NodeAttributes>(type::attribute_info, time);
        attributes.op_name = kernel.op_name.hash;
        attributes.text = name::matmul_attributes.hash;
        hit |= outbox(Feed::attribute_info, lifetime).put(bytes_of(attributes));
    }

    for (std::span rest{kernel.tensors}; !rest.empty();) {
        auto info = start_record<wire::TensorInfo>(type::tensor_info, time);
        info.op_name = kernel.op_name.hash;
        info.count = static_cast<std::uint32_t>(std::min(rest.size(), info.tensors.size()));
        std::copy_n(rest.begin(), info.count, info.tensors.begin());
        hit |= outbox(Feed::tensor_info, lifetime).put(bytes_of(info));
        rest = rest.subspan(info.count);
    }
    return hit;
}

/// A layer's weights come from the host, and a collective's data stays on the devices.
bool HostLog::copy(const Task& task) {
    enum Direction : std::uint8_t { host_to_device = 1, device_to_device = 3 };
    auto info = start_record<wire::CopyInfo>(type::copy_info, task.launched);
    info.bytes = task.transfer != nullptr ? task.transfer->bytes : 3 << 19;
    info.most_in_task = 64 << 20;
    info.direction = task.transfer != nullptr ? device_to_device : host_to_device;
    return outbox(Feed::copy_info, Lifetime::aging).put(bytes_of(info));
}

bool HostLog::captured_kernel(const Task& task) {
    // The newest toolkit sends a record of variable size; the one before it has room for three tensors.
    constexpr std::size_t fixed_bytes = 256;
    const Operation& kernel = *task.operation;
    const std::size_t size =
        chip_.v6 ? sizeof(wire::CaptureOpInfo) + std::span{kernel.tensors}.size_bytes() : fixed_bytes;
    const std::size_t room = (size - sizeof(wire::CaptureOpInfo)) / sizeof(wire::Tensor);
    const std::span tensors{kernel.tensors.data(), std::min(room, kernel.tensors.size())};

    auto info = start_record<wire::CaptureOpInfo>(type::capture_op_info, task.launched);
    info.header.payload_bytes = static_cast<std::uint32_t>(size - sizeof(wire::Header));
    info.model = task.model;
    info.device = task.device;
    info.stream = task.stream;
    info.task_id = task.id;
    info.core_type = kernel.core.number;
    info.block_count = kernel.blocks;
    info.mix_ratio = kernel.mix_ratio;
    info.op_name = kernel.op_name.hash;
    info.op_type = kernel.op_type.hash;
    info.tensor_count = static_cast<std::uint32_t>(tensors.size());

    std::vector<std::byte> record(size);
    std::memcpy(record.data(), &info, sizeof info);
    std::memcpy(record.data() + sizeof info, tensors.data(), tensors.size_bytes());
    return outbox(chip_.v6 ? Feed::variable_capture_op_info : Feed::capture_op_info, Lifetime::unaging).put(record);
}

bool HostLog::captured_stream(Time time, std::uint16_t device, std::uint32_t model, std::uint16_t graph_stream,
                              std::uint16_t original_stream) {
    auto info = start_record<wire::CaptureStreamInfo>(type::capture_stream_info, time);
    info.destroyed = graph_stream == no_stream ? 1 : 0;
    info.graph_stream = graph_stream;
    info.original_stream = original_stream;
    info.model = static_cast<std::uint16_t>(model);
    info.device = device;
    return outbox(Feed::capture_stream_info, Lifetime::unaging).put(bytes_of(info));
}

bool HostLog::xpu_run(const Task& task, Time start, Time end) {
    auto run = start_record<wire::XpuRun>(type::xpu_run, end);
    run.device = task.device;
    run.id = task.id;
    run.task_type = task.operation->task_type.number;
    run.start = clock_.ticks(start);
    return outbox(Feed::xpu_run, Lifetime::unaging).put(bytes_of(run));
}

bool HostLog::collective_details(const Name& type, std::uint64_t elements, Time time, const Name& group) {
    if (!detailed_ && !has_ai_cpu_collectives_) return false;
    auto basic = start_record<wire::NodeBasicInfo>(type::node_basic_info, time);
    basic.op_name = basic.op_type = type.hash;
    basic.core_type = communication_core;
    auto info = start_record<wire::HcclOpInfo>(type::hccl_op_info, time);
    info.data_type = hccl_float16;
    info.algorithm = name::mesh.hash;
    info.count = elements;
    info.group = group.hash;
    const bool hit = detailed_ && outbox(Feed::node_basic_info, Lifetime::aging).put(bytes_of(basic));
    return outbox(Feed::hccl_op_info, Lifetime::aging).put(bytes_of(info)) || hit;
}

bool HostLog::transfers(const Task& task, std::uint32_t rank, Time time) {
    const std::uint32_t contexts = task.operation->contexts;
    // HCCL keeps the records of an FFTS+ task until its launch, and then reports them as unaging.
    const Lifetime lifetime = contexts > 0 && detailed_ ? Lifetime::unaging : Lifetime::aging;
    bool hit = false;
    if (contexts > 0) {
        auto range = start_record<wire::ContextIdInfo>(type::context_range, time);
        range.op_name = task.transfer->name.hash;
        range.count = 2;
        range.ids[1] = contexts - 1;
        hit |= outbox(Feed::context_id_info, lifetime).put(bytes_of(range));
    }
    if (!detailed_) return hit;

    constexpr std::uint32_t hccs_link = 1;
    auto info = start_record<wire::HcclInfo>(type::hccl_info, time);
    info.name = task.transfer->name.hash;
    const Party* const given = task.transfer->party;
    const Party party = given != nullptr ? *given : Party{name::world, rank, (rank + 1) % ranks_, ranks_};
    info.tag = info.group = party.group.hash;
    info.local_rank = party.local_rank;
    info.remote_rank = party.remote_rank;
    info.rank_count = party.ranks;
    info.plane = task.transfer->is_master ? 0 : 1;
    info.bytes = task.transfer->bytes;
    info.data_type = hccl_float16;
    info.link = hccs_link;
    for (std::uint32_t i = 0; i < std::max(contexts, 1U); ++i) {
        info.context = contexts > 0 ? i : wire::HcclInfo::no_context;
        hit |= outbox(Feed::hccl_info, lifetime).put(bytes_of(info));
    }
    return hit;
}

void HostLog::message(std::uint64_t mark, std::string_view text, Time begin, Time end) {
    enum Event : std::uint8_t { marker, push_pop, start_end };
    auto info = start_record<wire::TxInfo>(type::tx, end);
    info.is_mstx = mark != 0 ? 1 : 0;
    info.process = process_id;
    info.thread = thread_;
    info.event_type = mark == 0 ? push_pop : begin == end ? marker : start_end;
    info.start = clock_.ticks(begin);
    info.end = clock_.ticks(end);
    info.mark = mark;
    info.domain = mark != 0 ? name::domain.hash : 0;
    for (; !text.empty(); ++info.segment) {
        info.message = {};
        text.remove_prefix(text.copy(info.message.data(), info.message.size() - 1));
        outbox(wire::feed_of<wire::TxInfo>, Lifetime::aging).put(bytes_of(info));
    }
}

void HostLog::model_name(std::uint32_t model, Time time) {
    auto info = start_record<wire::GraphIdMap>(type::graph_id_map, time);
    info.model_name = name::model.hash;
    info.graph = info.model = model;
    outbox(wire::feed_of<wire::GraphIdMap>, Lifetime::unaging).put(bytes_of(info));
}

void HostLog::fusion(const Operation& first, const Operation& second, Time time) {
    auto info = start_record<wire::FusionInfo>(type::fusion_op_info, time);
    info.name = name::fused.hash;
    info.count = 2;
    info.bytes = {4096, 2048, 1024, 2000, 9168};
    info.originals = {first.op_name.hash, second.op_name.hash};
    outbox(wire::feed_of<wire::FusionInfo>, Lifetime::unaging).put(bytes_of(info));
}

void HostLog::allocation(wire::TaskMemoryInfo change, Time time) {
    change.header = start_record<wire::TaskMemoryInfo>(type::task_memory, time).header;
    outbox(wire::feed_of<wire::TaskMemoryInfo>, Lifetime::aging).put(bytes_of(change));
}

wire::ExpandStreamSpec HostLog::expand_stream_spec() const {
    auto spec = start_record<wire::ExpandStreamSpec>(type::expand_stream_spec, 0ns);
    spec.expanded = 1;
    return spec;
}

}  // namespace npupipe::sim
