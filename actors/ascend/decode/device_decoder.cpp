#include "decode/device_decoder.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "decode/marks.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::actors {
namespace {

using wire::Feed;

constexpr unsigned sequence_period = 16;

wire::DeviceHeader header_of(const std::byte* record) { return wire::read<wire::DeviceHeader>(record); }

/// A scheduler's record has no magic number, so its size field serves as one.
constexpr RecordFormat scheduler_format{sizeof(wire::TsTrack), offsetof(wire::TsTrack, time), at_offset(2, 0xFFFF),
                                        at_offset(2, sizeof(wire::TsTrack))};

}  // namespace

DeviceDecoder::DeviceDecoder(std::shared_ptr<const CaptureInfo> capture, core::Outlet& outlet, HostNames* names)
    : capture_{std::move(capture)},
      outlet_{outlet},
      reader_{make_log_reader(*capture_->chip, outlet.names())},
      encoding_{capture_->chip->has_process_wide_ids ? wire::IdEncoding::process_wide : wire::IdEncoding::plain},
      // Only a SoC log with streams has two encodings.
      knows_encoding_{capture_->chip->has_process_wide_ids || capture_->chip->log_feed != Feed::soc_log} {
    core::Names& words = outlet.names();
    // The log of 910A has only the last of these types.
    core_types_ = {words.intern("AI_CORE"), words.intern("AIV_SQE"), words.intern("FUSION"), words.intern("Other")};
    if (names == nullptr) names = &own_names_.emplace(*capture_, outlet.names(), outlet.account());
    for (const DeviceInfo& info : capture_->devices) {
        devices_.push_back({info,
                            {info.rated_mhz, outlet.account()},
                            {*capture_, info, *names, outlet},
                            {*capture_->chip, info, outlet}});
    }
}

bool DeviceDecoder::wants(const wire::Channel& channel) const {
    if (channel.feed == Feed::expand_stream_spec) return true;
    if (channel.feed == Feed::hash_dictionary) return own_names_.has_value();
    if (!wire::is_device_feed(channel.feed) || capture_->device(channel.device) == nullptr) return false;
    if (!capture_->chip->writes(channel.feed)) return false;
    // With sampling, the PMU file holds records of another kind.
    if (wire::is_pmu_log(channel.feed)) return capture_->pmu.has_value();
    return channel.feed != Feed::frequency ||
           (capture_->pmu && capture_->chip->core_time == wire::CoreTime::cycles_at_logged_frequency);
}

DeviceDecoder::Device& DeviceDecoder::device_of(std::uint32_t id) {
    return *std::find_if(devices_.begin(), devices_.end(), [&](const Device& known) { return known.info.id == id; });
}

void DeviceDecoder::add(const wire::Channel& channel, std::unique_ptr<ByteSource> source) {
    if (channel.feed == Feed::expand_stream_spec) {
        const RecordFormat format{sizeof(wire::ExpandStreamSpec), offsetof(wire::Header, time), 0xFFFF,
                                  wire::host_magic};
        encoding_specs_.emplace_back(std::move(source), format, capture_->host_clock, NPUPIPE_NONE, outlet_.account());
        return;
    }
    if (channel.feed == Feed::hash_dictionary) return own_names_->add(channel.feed, std::move(source));
    Device& device = device_of(channel.device);
    if (channel.feed == Feed::frequency) return device.frequencies.set_source(std::move(source));
    if (DeviceTables::reads(channel.feed)) return device.tables.add(channel.feed, std::move(source));
    if (channel.feed == Feed::l2_cache || channel.feed == Feed::soc_pmu) {
        device.l2_log.emplace(std::move(source), channel.feed == Feed::soc_pmu, channel.device, outlet_.account());
        return;
    }
    const bool is_log = wire::is_task_log(channel.feed);
    const bool is_pmu = wire::is_pmu_log(channel.feed);
    if (!reader_->has_timed_counters()) {
        if (!device.rehearsal) device.rehearsal = std::make_unique<Rehearsal>(capture_, outlet_);
        if (may_rehearse_) device.rehearsal->add(channel, *source);
        if (is_pmu) {
            device.untimed_counters =
                std::make_unique<UntimedCounters>(std::move(source), *reader_, device.info, *device.rehearsal, outlet_);
            return;
        }
    }
    std::optional<RecordStream>& stream = is_log ? device.log.stream : is_pmu ? device.pmu.stream : device.scheduler;
    const RecordFormat format = is_log ? reader_->log_format() : is_pmu ? reader_->pmu_format() : scheduler_format;
    stream.emplace(std::move(source), format, device.info.clock, channel.device, outlet_.account());
}

core::Watermark DeviceDecoder::safe_until(core::Watermark horizon) {
    read_encoding(horizon);
    core::Watermark until = horizon;
    for (Device& device : devices_) {
        for (std::optional<RecordStream>* stream : {&device.log.stream, &device.pmu.stream, &device.scheduler}) {
            if (*stream) until = std::min(until, (*stream)->safe_until(horizon));
        }
        until = std::min(until, device.tables.safe_until(horizon));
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

/// Expanded ids that are read as plain ones would name other tasks. A sub-task's record tells the two apart: plain ids
/// set the top bit only together with bit 12.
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
        device.tables.decode(until, encoding_);
        if (device.pmu.stream) decode_counters(device, until);
        if (!log.empty() || device.tracked_tasks.has_work()) decode_log(device, log);
        if (until == core::end_of_time && device.untimed_counters) device.untimed_counters->finish();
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
    const std::optional<unsigned> last = std::exchange(channel.last_sequence, stream.sequence_of(records.data()));
    if (follows_gap) return LogEntry::unknown_gap;
    if (!last || !stream.has_skipped()) return 0;

    // A late record may have been sorted behind others of its own tick. The counter tells their order.
    const auto skipped = [&](const std::byte* record) {
        return (stream.sequence_of(record) - *last - 1) % sequence_period;
    };
    const std::size_t size = stream.record_size();
    const std::size_t reach = std::min(records.size(), sequence_period * size);
    for (std::size_t at = size; at < reach && stream.time_of(&records[at]) == time; at += size) {
        if (skipped(&records[at]) >= skipped(records.data())) continue;
        std::rotate(records.data(), &records[at], &records[at] + size);
        channel.last_sequence = stream.sequence_of(records.data());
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
    if (capture_->chip->has_process_wide_ids) {
        const std::uint32_t task_id = std::uint32_t{raw.words[3]} << 16U | raw.words[2];
        return {stamp, raw.index, raw.model, raw.words[1], meaning_of_mark(raw.words[0]), task_id};
    }
    const wire::TaskKey key = wire::task_key({0, 0, raw.words[0], raw.words[1]}, encoding_);
    return {stamp, raw.index, raw.model, key.stream, meaning_of_mark(raw.words[2]), key.id};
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
        if (device.tracked_tasks.add(&bytes[at])) continue;
        // Flips at a wrap of the ids are not needed: the order of a stream's tasks shows the wrap.
        if (raw.tag != wire::TsTrack::flip_tag || raw.task_id != wire::TsTrack::stream_destroyed) {
            outlet_.account().drop(core::reason::record_unused);
            continue;
        }
        const unsigned mask = encoding_ == wire::IdEncoding::plain ? 0x7FF : 0x7FFF;
        const StreamEnd& end = batch->append(StreamEnd{Ticks{raw.time}, static_cast<std::uint16_t>(device.info.id),
                                                       static_cast<std::uint16_t>(raw.stream & mask)});
        if (device.untimed_counters) device.untimed_counters->on_stream_end(end);
    }
    outlet_.emit(std::move(marks));
    outlet_.emit(std::move(batch));
}

void DeviceDecoder::decode_counters(Device& device, core::Watermark until) {
    const std::span<std::byte> bytes = device.pmu.stream->take(until);
    if (bytes.empty()) return;
    const std::size_t size = device.pmu.stream->record_size();
    for (std::size_t at = 0; at < bytes.size(); at += size) missing_before(device, device.pmu, bytes.subspan(at));
    core::BatchRef batch = outlet_.pool().make<Counters>();
    reader_->read_pmu(bytes, encoding_, *batch);
    outlet_.account().drop(core::reason::record_unused, bytes.size() / size - batch->size());
    for (Counters& counters : batch->records<Counters>()) {
        if (counters.start > counters.end || !device.info.clock.is_plausible(counters.start))
            counters.start = counters.end;
        counters.device = static_cast<std::uint16_t>(device.info.id);
        counters.frequency_mhz = device.frequencies.mhz_at(counters.end);
    }
    outlet_.emit(std::move(batch));
}

[[gnu::flatten]] void DeviceDecoder::read_log(Device& device, std::span<std::byte> bytes, core::Batch& batch) {
    std::size_t read = 0;
    // Reads a run of records between which none is missing.
    const auto read_until = [&](std::size_t end) {
        const std::size_t first = batch.size();
        reader_->read_log(bytes.subspan(read, end - read), encoding_, batch);
        read = end;
        for (LogEntry& entry : batch.records<LogEntry>().subspan(first)) {
            entry.position = ++device.position;
            entry.device = static_cast<std::uint16_t>(device.info.id);
        }
    };
    const std::size_t size = reader_->log_format().size;
    for (std::size_t at = 0; at < bytes.size(); at += size) {
        const std::uint32_t missing = missing_before(device, device.log, bytes.subspan(at));
        if (missing == 0) continue;
        read_until(at);
        device.position += missing;
    }
    read_until(bytes.size());
    outlet_.account().drop(core::reason::record_unused, bytes.size() / size - batch.size());
}

void DeviceDecoder::decode_log(Device& device, std::span<std::byte> bytes) {
    core::BatchRef batch = outlet_.pool().make<LogEntry>();
    const std::uint32_t position_before = device.position;
    read_log(device, bytes, *batch);
    if (device.untimed_counters) pace_counters(device, batch->records<LogEntry>(), position_before);
    if (device.tracked_tasks.has_work()) device.position += device.tracked_tasks.merge_into(*batch, position_before);
    if (device.l2_log) pace_l2_log(device, batch->records<LogEntry>());
    outlet_.emit(std::move(batch));
}

/// Only such a task has counters. Any other would take those of a later task with its id.
bool DeviceDecoder::may_use_cores(const LogEntry& entry) const {
    return std::find(core_types_.begin(), core_types_.end(), entry.type) != core_types_.end();
}

/// `position` is that of the entry before these.
void DeviceDecoder::pace_counters(Device& device, std::span<const LogEntry> entries, std::uint32_t position) {
    core::BatchRef batch = outlet_.pool().make<Counters>();
    for (const LogEntry& entry : entries) {
        const std::uint32_t lost = entry.position - std::exchange(position, entry.position) - 1;
        if (lost > 0) device.untimed_counters->allow_for_lost(lost, entry.time);
        if (entry.is_end && may_use_cores(entry)) device.untimed_counters->on_task_end(entry, *batch);
    }
    outlet_.emit(std::move(batch));
}

void DeviceDecoder::pace_l2_log(Device& device, std::span<const LogEntry> entries) {
    core::BatchRef batch = outlet_.pool().make<L2Counters>();
    for (const LogEntry& entry : entries) {
        if (!entry.is_end || entry.key.is_subtask() || !may_use_cores(entry)) continue;
        device.l2_log->on_task_end({entry.key.id, entry.key.stream}, device.info.clock.unix_ns(entry.time), *batch);
    }
    outlet_.emit(std::move(batch));
}

}  // namespace npupipe::actors
