#include "decode/host_decoder.hpp"

#include <algorithm>
#include <cstddef>

#include "decode/host_tables.hpp"
#include "decode/transfer_facts.hpp"
#include "decode/variable_records.hpp"
#include "wire/ai_cpu_records.hpp"
#include "wire/enumerations.hpp"
#include "wire/host_kinds.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

/// An operator with ten equal tensors reports two equal records.
bool is_full_of_tensors(const std::byte* record) {
    const auto info = wire::read<wire::TensorInfo>(record);
    return info.count == info.tensors.size();
}

RecordFormat format_of(const wire::Channel& channel, const CaptureInfo& capture) {
    RecordFormat format{sizeof(wire::TaskTrack), offsetof(wire::Header, time), 0xFFFF, wire::host_magic};
    if (channel.feed == Feed::variable_capture_op_info || wire::is_additional(channel.feed)) {
        format.size = sizeof(wire::TensorInfo);
    }
    if (channel.feed == Feed::api) {
        format.size = sizeof(wire::Api);
        format.time_offset = offsetof(wire::Api, end);
    }
    if (channel.feed == wire::feed_of<wire::TxInfo>) format.time_offset = offsetof(wire::TxInfo, end);
    if (channel.feed == Feed::tensor_info) format.may_repeat = is_full_of_tensors;
    // A graph is reported when it first runs, with the times of its capture, so whole graphs come out of order.
    if (!channel.aging && channel.feed == Feed::task_track) format.reorder_window = 1 << 15;
    // What was built before profiling began is reported from caches: stream by stream, and library by library.
    if (!channel.aging) format.unordered_before_ns = capture.start_ns;
    // The graph engine gives one time to many of these, so an allocation can be equal to the one before the last.
    if (channel.feed == wire::feed_of<wire::TaskMemoryInfo>) format.repeat_reach = 1;
    return format;
}

template <class Record>
Ticks time_of(const Record& record) {
    return record.time;
}
Ticks time_of(const XpuRun& run) { return run.end; }
Ticks time_of(const TickSpan& span) { return span.is_event() ? span.start() : span.end(); }

}  // namespace

HostDecoder::HostDecoder(std::shared_ptr<const CaptureInfo> capture, core::Outlet& outlet, std::uint64_t* spans)
    : capture_{std::move(capture)},
      outlet_{outlet},
      names_{*capture_, outlet.names(), outlet.account()},
      spans_{spans != nullptr ? *spans : own_spans_} {}

bool HostDecoder::wants(const wire::Channel& channel) const {
    return !wire::is_device_feed(channel.feed) && !wire::is_torch_feed(channel.feed) &&
           channel.feed != Feed::expand_stream_spec;
}

void HostDecoder::add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) {
    if (channel.feed == Feed::hash_dictionary || channel.feed == Feed::type_dictionary) {
        names_.add(channel.feed, std::move(source));
        return;
    }
    if (channel.feed == Feed::variable_capture_op_info) source = std::make_unique<VariableRecords>(std::move(source));
    streams_.try_emplace(channel, std::move(source), format_of(channel, *capture_), capture_->host_clock, NPUPIPE_NONE,
                         outlet_.account());
}

core::Watermark HostDecoder::safe_until(core::Watermark horizon) {
    core::Watermark until = horizon;
    for (auto& [channel, stream] : streams_) until = std::min(until, stream.safe_until(horizon));
    return until;
}

void HostDecoder::decode(core::Watermark until) {
    names_.update();
    emit_gaps();
    emit<LaunchRecord, &HostDecoder::decode_launch>({Feed::task_track}, until);
    emit<GraphDetail, &HostDecoder::decode_graph_stream>({Feed::capture_stream_info}, until);
    emit<GraphDetail, &HostDecoder::decode_graph_kernel>({Feed::capture_op_info, Feed::variable_capture_op_info},
                                                         until);
    emit<BasicDetail, &HostDecoder::decode_basic_info>({Feed::node_basic_info}, until);
    emit<AttributeDetail, &HostDecoder::decode_attributes>({Feed::attribute_info}, until);
    emit<CopyDetail, &HostDecoder::decode_copy>({Feed::copy_info}, until);
    emit<TensorDetail, &HostDecoder::decode_tensors>({Feed::tensor_info}, until);
    emit<ContextDetail, &HostDecoder::decode_contexts>({Feed::context_id_info}, until);
    emit<CollectiveDetail, &HostDecoder::decode_collective>({Feed::hccl_op_info}, until);
    emit<TransferDetail, &HostDecoder::decode_transfer>({Feed::hccl_info}, until);
    emit<FilledStreams, &HostDecoder::decode_filled_streams>({Feed::group_streams}, until);
    emit_table_records(until);
    emit<TickSpan, &HostDecoder::decode_span>({Feed::api}, until);
    emit<XpuRun, &HostDecoder::decode_xpu_run>({Feed::xpu_run}, until);
}

/// Emits the aging and the unaging records of some feeds as one batch, in order of time.
template <class Record, void (HostDecoder::*Decode)(const HostDecoder::Input&)>
void HostDecoder::emit(std::initializer_list<Feed> feeds, core::Watermark until) {
    core::BatchRef batch;
    for (auto& [channel, stream] : streams_) {
        if (std::find(feeds.begin(), feeds.end(), channel.feed) == feeds.end()) continue;
        const std::span<const std::byte> bytes = stream.take(until);
        if (bytes.empty()) continue;
        if (!batch) batch = outlet_.pool().make<Record>();
        const auto earlier = static_cast<std::ptrdiff_t>(batch->size());
        decode_each<Decode>({bytes.data(), channel, stream, *batch}, bytes.data() + bytes.size());
        const std::span<Record> records = batch->records<Record>();
        std::inplace_merge(records.begin(), records.begin() + earlier, records.end(),
                           [](const Record& a, const Record& b) { return time_of(a) < time_of(b); });
    }
    if (batch) outlet_.emit(std::move(batch));
}

template <void (HostDecoder::*Decode)(const HostDecoder::Input&)>
[[gnu::flatten]] void HostDecoder::decode_each(Input input, const std::byte* end) {
    for (; input.record != end; input.record += input.stream.record_size()) (this->*Decode)(input);
}

/// A gap is announced as soon as it is seen, because the tasks inside it come before the next launch record does.
void HostDecoder::emit_gaps() {
    for (auto& [channel, stream] : streams_) {
        while (const std::optional<Ticks> time = stream.take_gap_before(Ticks{UINT64_MAX})) {
            if (channel.feed != Feed::task_track) continue;
            core::BatchRef batch = outlet_.pool().make<LaunchRecord>();
            batch->append(LaunchRecord{.time = *time, .what = LaunchRecord::What::gap});
            outlet_.account().created += 1;
            outlet_.emit(std::move(batch));
        }
    }
}

void HostDecoder::emit_table_records(core::Watermark until) {
    if (!context_ranges_.empty()) {
        core::BatchRef batch = outlet_.pool().make<TransferDetail>();
        for (const TransferDetail& range : context_ranges_) batch->append(range);
        context_ranges_.clear();
        outlet_.emit(std::move(batch));
    }
    for (auto& [channel, stream] : streams_) {
        if (!wire::is_host_table_feed(channel.feed)) continue;
        const wire::Bytes bytes = stream.take(until);
        if (!bytes.empty())
            decode_host_table(channel.feed, bytes, stream.name(), capture_->host_clock, names_, outlet_);
    }
}

[[gnu::noinline]] void HostDecoder::drop_corrupt(const Input& input) {
    outlet_.account().drop(core::reason::record_corrupt, 1, {.detail = input.stream.name() + " holds garbage"});
}

inline void HostDecoder::decode_launch(const Input& input) {
    const auto raw = wire::read<wire::TaskTrack>(input.record);
    if (raw.task_type > UINT16_MAX || (raw.header.time == 0 && input.channel.aging)) return drop_corrupt(input);
    const HostNames::TaskType type = names_.task_type(static_cast<std::uint32_t>(raw.task_type));
    const std::uint32_t length = raw.header.payload_bytes;
    const bool is_xpu = (raw.device & ~wire::device_number_mask) == wire::xpu_device;

    LaunchRecord::What what = is_xpu ? LaunchRecord::What::xpu_launch : LaunchRecord::What::launch;
    if (type.task_class == TaskClass::flip && raw.id == wire::TaskTrack::stream_destroyed) {
        if (is_xpu) return outlet_.account().drop(core::reason::record_unused);
        what = LaunchRecord::What::stream_end;
    }
    if (is_kernel(type.task_class)) ++kernels_;
    input.batch.append(LaunchRecord{
        .time = Ticks{raw.header.time},
        .kernel_name = length >= wire::TaskTrack::payload_with_name ? names_.text(raw.kernel_name) : nullptr,
        .type = type.name,
        .id = is_xpu || capture_->chip->has_process_wide_ids ? raw.id : raw.id & 0xFFFFU,
        .thread = raw.header.thread,
        .device = static_cast<std::uint16_t>(raw.device & wire::device_number_mask),
        .stream = raw.stream,
        .block_count = raw.extension[0],
        .mix_ratio = static_cast<std::uint8_t>(raw.extension[2] & 7U),
        .has_blocks = length == wire::TaskTrack::payload_with_extension && type.task_class != TaskClass::simt,
        .is_graph_task = !input.channel.aging && !is_xpu,
        .task_class = type.task_class,
        .what = what,
    });
}

template <class Info>
OperatorInfo HostDecoder::operator_info(const Info& info, const Input& input) {
    return {
        .name = names_.text(info.op_name),
        .type = names_.text(info.op_type),
        .core_type = names_.enumerator(wire::core_type_name, info.core_type),
        .block_count = info.block_count,
        .mix_ratio = info.mix_ratio,
        .is_dynamic = input.channel.aging,
        .allows_hf32 = info.flags != 0,
    };
}

template <std::size_t Capacity>
Few<npupipe_tensor, Capacity> HostDecoder::tensors(const std::byte* first, std::uint32_t count) {
    Few<npupipe_tensor, Capacity> result{};
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto raw = wire::read<wire::Tensor>(first + i * sizeof(wire::Tensor));
        if (raw.direction > 1) continue;
        npupipe_tensor& tensor = result.items[result.count++];
        tensor.data_type = names_.enumerator(wire::data_type_name, raw.data_type);
        tensor.format = names_.enumerator(wire::format_name, raw.format);
        tensor.is_output = raw.direction;
        // Only the zeros at the end are padding: an empty tensor can have one inside.
        tensor.rank = NPUPIPE_MAX_RANK;
        while (tensor.rank > 0 && raw.shape[tensor.rank - 1] == 0) --tensor.rank;
        std::copy(raw.shape.begin(), raw.shape.end(), tensor.shape);
    }
    return result;
}

void HostDecoder::decode_basic_info(const Input& input) {
    const auto raw = wire::read<wire::NodeBasicInfo>(input.record);
    input.batch.append(BasicDetail{Ticks{raw.header.time}, raw.header.thread, operator_info(raw, input)});
}

void HostDecoder::decode_attributes(const Input& input) {
    const auto raw = wire::read<wire::NodeAttributes>(input.record);
    input.batch.append(AttributeDetail{Ticks{raw.header.time}, raw.header.thread, {names_.known_text(raw.text)}});
}

void HostDecoder::decode_copy(const Input& input) {
    const auto raw = wire::read<wire::CopyInfo>(input.record);
    const Name direction = names_.enumerator(wire::copy_direction_name, raw.direction);
    input.batch.append(CopyDetail{Ticks{raw.header.time}, raw.header.thread, {raw.bytes, raw.most_in_task, direction}});
}

void HostDecoder::decode_tensors(const Input& input) {
    const auto raw = wire::read<wire::TensorInfo>(input.record);
    if (raw.count > raw.tensors.size()) return drop_corrupt(input);
    input.batch.append(TensorDetail{Ticks{raw.header.time}, raw.header.thread,
                                    tensors<5>(input.record + offsetof(wire::TensorInfo, tensors), raw.count)});
}

void HostDecoder::decode_contexts(const Input& input) {
    const auto raw = wire::read<wire::ContextIdInfo>(input.record);
    if (raw.count > raw.ids.size()) return drop_corrupt(input);
    if (raw.header.level == wire::level::communication) {
        if (raw.count != 2 || raw.ids[0] > raw.ids[1]) return drop_corrupt(input);
        return context_ranges_.push_back({Ticks{raw.header.time}, raw.header.thread, {raw.ids[0], raw.ids[1], true}});
    }
    if (raw.header.level != wire::level::node) return outlet_.account().drop(core::reason::record_unused);
    input.batch.append(ContextDetail{Ticks{raw.header.time}, raw.header.thread, {raw.count, raw.ids}});
}

void HostDecoder::decode_collective(const Input& input) {
    const auto raw = wire::read<wire::HcclOpInfo>(input.record);
    CommunicationInfo info{.group_hash = raw.group};
    info.facts.group = names_.text(raw.group);
    info.facts.data_type = names_.enumerator(wire::hccl_data_type_name, raw.data_type);
    info.facts.algorithm = names_.text(raw.algorithm);
    info.facts.elements = raw.count;
    info.facts.relay = raw.flags & 1U;
    info.facts.retry = raw.flags >> 1U & 1U;
    input.batch.append(CollectiveDetail{Ticks{raw.header.time}, raw.header.thread, info});
}

void HostDecoder::decode_transfer(const Input& input) {
    const auto raw = wire::read<wire::HcclInfo>(input.record);
    input.batch.append(TransferDetail{
        Ticks{raw.header.time}, raw.header.thread, {raw.context, raw.context, false, transfer_of(raw, names_)}});
}

void HostDecoder::decode_filled_streams(const Input& input) {
    const auto raw = wire::read<wire::GroupStreams>(input.record);
    if (raw.count > raw.streams.size()) return drop_corrupt(input);
    FilledStreams filled{Ticks{raw.header.time}, names_.text(raw.group), raw.group,
                         static_cast<std::uint16_t>(std::min<std::uint32_t>(raw.kernel_stream, wire::unknown_stream))};
    for (const std::uint32_t stream : std::span{raw.streams}.first(raw.count)) {
        if (stream < wire::unknown_stream)
            filled.streams.items[filled.streams.count++] = static_cast<std::uint16_t>(stream);
    }
    input.batch.append(filled);
}

void HostDecoder::decode_graph_stream(const Input& input) {
    const auto raw = wire::read<wire::CaptureStreamInfo>(input.record);
    // The end of a graph shows in the ends of its streams.
    if (raw.destroyed != 0) return outlet_.account().drop(core::reason::record_unused);
    input.batch.append(
        GraphDetail{Ticks{raw.header.time}, raw.model, 0, raw.device, raw.graph_stream, GraphDetail::What::stream});
}

void HostDecoder::decode_graph_kernel(const Input& input) {
    const auto raw = wire::read<wire::CaptureOpInfo>(input.record);
    const bool continues = input.channel.feed == Feed::variable_capture_op_info && raw.unused > 0;
    // A record of fixed size may announce more tensors than it has room for.
    const std::uint32_t count = std::min(raw.tensor_count, VariableRecords::tensors_per_record);
    OperatorInfo info = operator_info(raw, input);
    info.attributes = names_.known_text(raw.attributes);
    input.batch.append(GraphDetail{
        .time = Ticks{raw.header.time},
        .model = raw.model,
        .id = capture_->chip->has_process_wide_ids ? raw.task_id : raw.task_id & 0xFFFFU,
        .device = static_cast<std::uint16_t>(raw.device),
        .stream = static_cast<std::uint16_t>(raw.stream),
        .what = continues ? GraphDetail::What::more_tensors : GraphDetail::What::kernel,
        .info = info,
        .tensors = tensors<VariableRecords::tensors_per_record>(input.record + sizeof raw, count),
    });
}

void HostDecoder::decode_xpu_run(const Input& input) {
    const auto raw = wire::read<wire::XpuRun>(input.record);
    if (raw.start > raw.header.time || !capture_->host_clock.is_plausible(Ticks{raw.start})) return drop_corrupt(input);
    const auto device = static_cast<std::uint16_t>(raw.device & wire::device_number_mask);
    input.batch.append(XpuRun{Ticks{raw.start}, Ticks{raw.header.time}, raw.id, device});
}

inline void HostDecoder::decode_span(const Input& input) {
    const auto raw = wire::read<wire::Api>(input.record);
    const bool is_event = raw.end == wire::Api::event_mark;
    if (raw.end == 0) return drop_corrupt(input);
    if (raw.begin == 0) return outlet_.account().drop(core::reason::before_start);
    const bool is_sound = raw.begin <= raw.end && capture_->host_clock.is_plausible(Ticks{raw.begin});
    if (!is_sound || (!is_event && raw.end > INT64_MAX)) return drop_corrupt(input);

    const HostNames::SpanType type = names_.span_type(raw.level, raw.type);
    const bool names_item = raw.level == wire::level::node || raw.level == wire::level::communication;
    TickSpan span{{
        .correlation_id = ++spans_,
        .name = type.name,
        .level = type.level,
        .item = names_item ? names_.text(raw.item) : nullptr,
        .thread = raw.thread,
        .model = raw.level == wire::level::model ? static_cast<std::uint32_t>(raw.item) : NPUPIPE_NONE,
        .type = raw.type,
    }};
    if (is_event) {
        span.set_event(Ticks{raw.begin}, raw.request);
    } else {
        span.set_times(Ticks{raw.begin}, Ticks{raw.end});
    }
    input.batch.append(span);
}

}  // namespace npupipe::actors
