#include "decode/device_decoder.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "decode/counter_records.hpp"
#include "wire/enumerations.hpp"
#include "wire/extra_records.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

constexpr unsigned sequence_period = 16;

wire::DeviceHeader header_of(const std::byte* record) { return wire::read<wire::DeviceHeader>(record); }

RecordFormat format_of(Feed feed, const wire::Chip& chip) {
    constexpr std::uint32_t mask = at_offset(2, 0xFFFF);
    constexpr std::uint32_t magic = at_offset(2, wire::device_magic);
    if (feed == Feed::ts_track) {  // its size stands in for a magic number
        return {sizeof(wire::TsTrack), offsetof(wire::TsTrack, time), mask, at_offset(2, sizeof(wire::TsTrack))};
    }
    RecordFormat format{chip.log_record_bytes, offsetof(wire::SocLog, time), mask, magic};
    format.has_sequence = true;
    if (feed == Feed::pmu) {
        format.size = sizeof(wire::Pmu);
        format.time_offset = offsetof(wire::Pmu, end);
        // Neither a magic number nor a rolling counter is known of 950's PMU records.
        if (chip.family == wire::Family::ascend_950) format = {format.size, format.time_offset, 0, 0};
    }
    return format;
}

}  // namespace

DeviceDecoder::DeviceDecoder(std::shared_ptr<const CaptureInfo> capture, core::Outlet& outlet)
    : capture_{std::move(capture)},
      outlet_{outlet},
      encoding_{capture_->chip->has_process_wide_ids ? wire::IdEncoding::process_wide : wire::IdEncoding::plain},
      knows_encoding_{capture_->chip->has_process_wide_ids} {
    for (const DeviceInfo& info : capture_->devices) {
        devices_.push_back({info, {info.rated_mhz, outlet.account()}, {*capture_, info, outlet}});
    }
    for (std::uint32_t type = 0; type < sqe_types_.size(); ++type) {
        sqe_types_[type] = outlet.names().intern(capture_->chip->sqe_type_name(type));
    }
    for (std::uint32_t type = 0; type < subtask_types_.size(); ++type) {
        subtask_types_[type] = outlet.names().intern(wire::subtask_type_name(type));
    }
}

bool DeviceDecoder::wants(const wire::Channel& channel) const {
    if (channel.feed == Feed::expand_stream_spec) return true;
    if (!wire::is_device_feed(channel.feed) || capture_->device(channel.device) == nullptr) return false;
    if (channel.feed == Feed::soc_pmu) return capture_->chip->family == wire::Family::ascend_950;
    // With sampling, the PMU file holds records of another kind. Only 910B's times follow the frequency.
    if (channel.feed == Feed::pmu) return capture_->pmu.has_value();
    return channel.feed != Feed::frequency || (capture_->pmu && capture_->chip->family == wire::Family::ascend_910b);
}

void DeviceDecoder::add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) {
    if (channel.feed == Feed::expand_stream_spec) {
        const RecordFormat format{sizeof(wire::ExpandStreamSpec), offsetof(wire::Header, time), 0xFFFF,
                                  wire::host_magic};
        encoding_specs_.emplace_back(std::move(source), format, capture_->host_clock, NPUPIPE_NONE, outlet_.account());
        return;
    }
    Device& device = *std::find_if(devices_.begin(), devices_.end(),
                                   [&](const Device& known) { return known.info.id == channel.device; });
    if (channel.feed == Feed::frequency) return device.frequencies.set_source(std::move(source));
    if (DeviceExtras::reads(channel.feed)) return device.extras.add(channel.feed, std::move(source));
    if (channel.feed == Feed::l2_cache || channel.feed == Feed::soc_pmu) {
        device.l2_log.emplace(std::move(source), channel.feed == Feed::soc_pmu, channel.device, outlet_.account());
        return;
    }
    std::optional<RecordStream>& stream = channel.feed == Feed::soc_log ? device.log.stream
                                          : channel.feed == Feed::pmu   ? device.pmu.stream
                                                                        : device.scheduler;
    stream.emplace(std::move(source), format_of(channel.feed, *capture_->chip), device.info.clock, channel.device,
                   outlet_.account());
}

core::Watermark DeviceDecoder::safe_until(core::Watermark horizon) {
    read_encoding(horizon);
    core::Watermark until = horizon;
    for (Device& device : devices_) {
        for (std::optional<RecordStream>* stream : {&device.log.stream, &device.pmu.stream, &device.scheduler}) {
            if (*stream) until = std::min(until, (*stream)->safe_until(horizon));
        }
        until = std::min(until, device.extras.safe_until(horizon));
    }
    const auto has_l2_left = [](Device& device) { return device.l2_log && device.l2_log->has_rest(); };
    is_ending_ = until == core::end_of_time && std::any_of(devices_.begin(), devices_.end(), has_l2_left);
    return is_ending_ ? decoded_until_ : until;
}

/// The first record decides for the whole capture, whatever its time.
void DeviceDecoder::read_encoding(core::Watermark horizon) {
    for (RecordStream& specs : encoding_specs_) {
        specs.safe_until(horizon);
        const std::span<const std::byte> bytes = specs.take(core::end_of_time);
        outlet_.account().consumed += bytes.size() / specs.record_size();
        if (bytes.empty() || std::exchange(knows_encoding_, true)) continue;
        if (wire::read<wire::ExpandStreamSpec>(bytes.data()).expanded == 1) encoding_ = wire::IdEncoding::expanded;
    }
}

/// Read as plain ids, expanded ones would name other tasks. They give themselves away in a sub-task's record, where
/// plain ids set the top bit only together with bit 12.
void DeviceDecoder::infer_encoding(const Device& device, std::span<const std::byte> log) {
    for (std::size_t at = 0; at < log.size() && !knows_encoding_; at += device.log.stream->record_size()) {
        const wire::DeviceHeader header = header_of(&log[at]);
        if (header.function() != wire::function::subtask_begin || (header.stream_word & 0x9000U) != 0x8000U) continue;
        encoding_ = wire::IdEncoding::expanded;
        knows_encoding_ = true;
        const std::string file = capture_->locate(wire::path_of({Feed::expand_stream_spec}));
        outlet_.account().note(core::reason::encoding_inferred, 1, {device.info.id, 0, file + " is missing"});
    }
}

void DeviceDecoder::decode(core::Watermark until) {
    decoded_until_ = until;
    if (is_ending_) until = core::end_of_time;
    for (Device& device : devices_) {
        std::span<std::byte> log;
        if (device.log.stream) log = device.log.stream->take(until);
        infer_encoding(device, log);
        if (device.scheduler) decode_scheduler(device, until);
        device.extras.decode(until, encoding_);
        if (device.pmu.stream) decode_counters(device, until);
        if (!log.empty()) decode_log(device, log);
        if (!is_ending_ || !device.l2_log) continue;
        core::BatchRef rest = outlet_.pool().make<L2Counters>();
        device.l2_log->take_rest(*rest);
        outlet_.emit(std::move(rest));
    }
}

/// How many records the rolling counter shows to be missing before the first of these.
inline std::uint32_t DeviceDecoder::missing_before(const Device& device, Sequenced& channel,
                                                   std::span<std::byte> records) {
    RecordStream& stream = *channel.stream;
    const Ticks time = stream.time_of(records.data());
    bool follows_gap = false;
    while (stream.take_gap_before(time)) follows_gap = true;
    const std::optional<unsigned> last = std::exchange(channel.last_sequence, header_of(records.data()).sequence());
    if (follows_gap) return LogEntry::unknown_gap;
    if (!last || !stream.has_skipped()) return 0;

    // A late record may have been sorted behind others of its own tick. The counter tells their order.
    const auto skipped = [&](const std::byte* record) {
        return (header_of(record).sequence() - *last - 1) % sequence_period;
    };
    const std::size_t size = stream.record_size();
    const std::size_t reach = std::min(records.size(), sequence_period * size);
    for (std::size_t at = size; at < reach && stream.time_of(&records[at]) == time; at += size) {
        if (skipped(&records[at]) >= skipped(records.data())) continue;
        std::rotate(records.data(), &records[at], &records[at] + size);
        channel.last_sequence = header_of(records.data()).sequence();
    }
    const unsigned missing = skipped(records.data());
    if (missing > 0) {
        outlet_.account().note(core::reason::record_missing, missing,
                               {device.info.id, device.info.clock.unix_ns(time), stream.name()});
    }
    return missing;
}

DeviceMark DeviceDecoder::read_mark(const Device& device, const std::byte* record) const {
    const auto raw = wire::read<wire::TsMark>(record);
    const Stamp stamp{device.info.clock.unix_ns(Ticks{raw.time}), device.info.id};
    if (capture_->chip->has_process_wide_ids) return {stamp, raw.index, raw.model, raw.words[1], raw.words[0]};
    return {stamp, raw.index, raw.model, wire::task_key({0, 0, raw.words[0], raw.words[1]}, encoding_).stream,
            raw.words[2]};
}

void DeviceDecoder::decode_scheduler(Device& device, core::Watermark until) {
    const std::span<const std::byte> bytes = device.scheduler->take(until);
    while (device.scheduler->take_gap_before(Ticks{UINT64_MAX})) continue;  // the join allows for lost ends anyway
    if (bytes.empty()) return;
    core::BatchRef batch = outlet_.pool().make<StreamEnd>();
    core::BatchRef marks = outlet_.pool().make<DeviceMark>();
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(wire::TsTrack)) {
        const auto raw = wire::read<wire::TsTrack>(&bytes[at]);
        if (raw.tag == wire::TsMark::mark_tag) {
            marks->append(read_mark(device, &bytes[at]));
            continue;
        }
        // Flips at the wrap of the ids are not needed: the order of a stream's tasks tells the laps apart.
        if (raw.tag != wire::TsTrack::flip_tag || raw.task_id != wire::TsTrack::stream_destroyed) {
            outlet_.account().drop(core::reason::record_unused);
            continue;
        }
        const unsigned mask = encoding_ == wire::IdEncoding::plain ? 0x7FF : 0x7FFF;
        batch->append(StreamEnd{Ticks{raw.time}, static_cast<std::uint16_t>(device.info.id),
                                static_cast<std::uint16_t>(raw.stream & mask)});
    }
    outlet_.emit(std::move(marks));
    outlet_.emit(std::move(batch));
}

void DeviceDecoder::decode_counters(Device& device, core::Watermark until) {
    const std::span<std::byte> bytes = device.pmu.stream->take(until);
    if (bytes.empty()) return;
    core::BatchRef batch = outlet_.pool().make<Counters>();
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(wire::Pmu)) {
        missing_before(device, device.pmu, bytes.subspan(at));
        std::optional<Counters> counters = read_counters(&bytes[at], capture_->chip->family, encoding_);
        if (!counters) {
            outlet_.account().drop(core::reason::record_unused);
            continue;
        }
        if (counters->start > counters->end || !device.info.clock.is_plausible(counters->start)) {
            counters->start = counters->end;
        }
        counters->device = static_cast<std::uint16_t>(device.info.id);
        counters->frequency_mhz = device.frequencies.mhz_at(counters->end);
        batch->append(*counters);
    }
    outlet_.emit(std::move(batch));
}

[[gnu::flatten]] void DeviceDecoder::decode_log(Device& device, std::span<std::byte> bytes) {
    namespace function = wire::function;
    core::BatchRef batch = outlet_.pool().make<LogEntry>();
    for (std::size_t at = 0; at < bytes.size(); at += device.log.stream->record_size()) {
        device.position += missing_before(device, device.log, bytes.subspan(at));
        const auto raw = wire::read<wire::SocLog>(&bytes[at]);
        const unsigned what = raw.header.function();
        const bool is_subtask =
            capture_->chip->has_subtasks && (what == function::subtask_begin || what == function::subtask_end);
        if (!is_subtask && what != function::task_begin && what != function::task_end) {
            outlet_.account().drop(core::reason::record_unused);
            continue;
        }
        const wire::TaskKey key = wire::task_key(raw.header, encoding_);
        batch->append(LogEntry{
            .time = Ticks{raw.time},
            .type = is_subtask ? subtask_types_[raw.subtask_type] : sqe_types_[raw.header.sqe_type()],
            .key = {key.id, key.stream, is_subtask ? raw.context : RunKey::whole_task},
            .position = ++device.position,
            .device = static_cast<std::uint16_t>(device.info.id),
            .is_end = what == function::task_end || what == function::subtask_end,
        });
    }
    if (device.l2_log) pace_l2_log(device, batch->records<LogEntry>());
    outlet_.emit(std::move(batch));
}

void DeviceDecoder::pace_l2_log(Device& device, std::span<const LogEntry> entries) {
    core::BatchRef batch = outlet_.pool().make<L2Counters>();
    for (const LogEntry& entry : entries) {
        if (!entry.is_end || entry.key.is_subtask()) continue;
        // No other task has a record, and so must not take that of a later task with its id.
        const std::string_view type = core::view(entry.type);
        if (type != "AI_CORE" && type != "AIV_SQE" && type != "FUSION") continue;
        device.l2_log->on_task_end({entry.key.id, entry.key.stream}, device.info.clock.unix_ns(entry.time), *batch);
    }
    outlet_.emit(std::move(batch));
}

}  // namespace npupipe::actors
