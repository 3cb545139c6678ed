#include "decode/untimed_counters.hpp"

#include <algorithm>

#include "wire/hwts_records.hpp"

namespace npupipe::actors {
namespace {

/// A RecordStream keeps records of one time in their order.
RecordFormat without_time(RecordFormat format) {
    format.time_of = [](const std::byte* /*record*/) { return Ticks{1}; };
    format.reorder_window = 0;
    return format;
}

}  // namespace

UntimedCounters::UntimedCounters(std::unique_ptr<ByteSource> source, const LogReader& reader, const DeviceInfo& device,
                                 core::Outlet& outlet)
    : reader_{reader},
      device_{device},
      outlet_{outlet},
      no_clock_{1'000'000, Ticks{0}, device.anchor_ns},
      stream_{std::move(source), without_time(reader.pmu_format()), no_clock_, device.id, outlet.account()},
      last_ids_(wire::hwts_stream_mask + 1) {}

bool UntimedCounters::read_ahead(std::size_t count) {
    while (ahead_.size() < count) {
        stream_.safe_until(core::end_of_time);
        const wire::Bytes records = stream_.take(core::end_of_time);
        if (records.empty()) return false;
        while (stream_.take_gap_before(Ticks{UINT64_MAX})) continue;  // the stream has counted those losses
        const core::BatchRef batch = outlet_.pool().make<Counters>();
        reader_.read_pmu(records, wire::IdEncoding::plain, *batch);
        const std::byte* record = records.data();
        for (const Counters& counters : batch->records<Counters>()) {
            const unsigned sequence = stream_.sequence_of(std::exchange(record, record + stream_.record_size()));
            const unsigned missing = (sequence - last_sequence_.value_or(sequence - 1) - 1) % 16;
            last_sequence_ = sequence;
            if (missing > 0)
                outlet_.account().note(core::reason::record_missing, missing, {device_.id, 0, stream_.name()});
            ahead_.push_back({counters, missing == 0});
        }
    }
    return true;
}

/// Whether many tasks have had no record, while the first record waits for an id that its stream has passed. The
/// log's rolling counter does not show every loss.
bool UntimedCounters::is_stuck() {
    constexpr std::size_t patience = 31;
    if (misses_ == 0 || misses_ % patience != 0 || ahead_.empty()) return false;
    const RunKey& waiting = ahead_.front().counters.key;
    const std::optional<std::uint32_t>& last = last_ids_[waiting.stream];
    return !last || static_cast<std::int16_t>(*last - waiting.id) >= 0;
}

void UntimedCounters::on_task_end(const LogEntry& end, core::Batch& batch) {
    const std::size_t spare = is_stuck() ? max_reach : spare_;
    last_ids_[end.key.stream] = end.key.id;
    ++misses_;
    std::size_t skipped = 0;  // of its own stream
    for (std::size_t i = 0; i < usual_reach + spare && skipped <= spare && read_ahead(i + 1); ++i) {
        const RunKey& key = ahead_[i].counters.key;
        if (key.stream != end.key.stream) continue;
        if (key.id != end.key.id) {
            // A record that came late is out of sequence, and its task is over.
            skipped += ahead_[i].is_in_sequence ? 1 : 0;
            continue;
        }
        Counters& counters = batch.append(ahead_[i].counters);
        counters.start = counters.end = end.time;
        counters.device = end.device;
        counters.frequency_mhz = device_.rated_mhz;
        misses_ = 0;
        if (i == 0) spare_ = 0;
        return drop_passed(i, key.stream);
    }
}

/// Removes a record that has found its task, and those before it that never will.
void UntimedCounters::drop_passed(std::size_t index, std::uint16_t stream) {
    std::size_t kept = index + 1;
    for (std::size_t i = index; i-- > 0;) {
        Record& record = ahead_[i];
        if (record.counters.key.stream != stream && ++record.passed < usual_reach && index - i < usual_reach) {
            ahead_[--kept] = record;
        }
    }
    ahead_.pop_front();
    while (--kept > 0) drop_first();
}

void UntimedCounters::drop_first() {
    ahead_.pop_front();
    outlet_.account().drop(core::reason::counters_unmatched, 1, {device_.id});
}

void UntimedCounters::finish() {
    while (read_ahead(1)) drop_first();
}

}  // namespace npupipe::actors
