#include "decode/untimed_counters.hpp"

#include <algorithm>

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
                                 Rehearsal& rehearsal, core::Outlet& outlet)
    : reader_{reader},
      device_{device},
      rehearsal_{rehearsal},
      outlet_{outlet},
      no_clock_{1'000'000, Ticks{0}, device.anchor_ns},
      stream_{std::move(source), without_time(reader.pmu_format()), no_clock_, device.id, outlet.account()} {}

bool UntimedCounters::read_ahead(std::size_t count) {
    while (ahead_.size() < count) {
        stream_.safe_until(core::end_of_time);
        const wire::Bytes records = stream_.take(core::end_of_time);
        if (records.empty()) return false;
        while (stream_.take_gap_before(Ticks{UINT64_MAX})) audit_.on_loss(now_, true);
        const core::BatchRef batch = outlet_.pool().make<Counters>();
        reader_.read_pmu(records, wire::IdEncoding::plain, *batch);
        const std::byte* record = records.data();
        for (const Counters& counters : batch->records<Counters>()) {
            const unsigned sequence = stream_.sequence_of(std::exchange(record, record + stream_.record_size()));
            const unsigned missing = (sequence - last_sequence_.value_or(sequence - 1) - 1) % 16;
            last_sequence_ = sequence;
            if (missing > 0)
                outlet_.account().note(core::reason::record_missing, missing, {device_.id, 0, stream_.name()});
            ahead_.push_back({counters, missing == 0, missing});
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
    const std::optional<std::uint32_t> last = audit_.last_id_of(waiting.stream);
    return !last || static_cast<std::int16_t>(*last - waiting.id) >= 0;
}

void UntimedCounters::allow_for_lost(std::size_t entries, Ticks time) {
    spare_ = std::min(spare_ + entries, max_reach);
    audit_.on_loss(time, entries < LogEntry::unknown_gap);
}

std::optional<std::size_t> UntimedCounters::find_record(const RunKey& task) {
    const std::size_t spare = is_stuck() ? max_reach : spare_;
    std::size_t skipped = 0;  // of its own stream
    for (std::size_t i = 0; i < usual_reach + spare && skipped <= spare && read_ahead(i + 1); ++i) {
        const RunKey& key = ahead_[i].counters.key;
        if (key.stream != task.stream) continue;
        if (key.id == task.id) {
            // A graph's last control task would take the record of the next graph's kernel with its id.
            if (i > 0 && audit_.habit_of(task) == ReplayAudit::Habit::has_none) break;
            return i;
        }
        // A record that came late is out of sequence, and its task is over.
        skipped += ahead_[i].is_in_sequence ? 1 : 0;
    }
    return std::nullopt;
}

void UntimedCounters::on_task_end(const LogEntry& end, core::Batch& batch) {
    now_ = end.time;
    while (!stream_ends_.empty() && stream_ends_.front().time < now_) audit_.forget(stream_ends_.pop_front().stream);
    const std::optional<std::size_t> index = find_record(end.key);
    if (!index) return note_miss(end.key);

    for (Record& record : std::span{ahead_.begin(), *index + 1}) {
        record.first_passed = std::min(record.first_passed, now_);
        if (!record.is_in_sequence) audit_.on_loss(now_, true);
    }
    audit_.on_match(end.key, now_);
    if (is_doubted(end.key)) {
        outlet_.account().drop(core::reason::counters_ambiguous, 1, {device_.id, device_.clock.unix_ns(now_)});
    } else {
        Counters& counters = batch.append(ahead_[*index].counters);
        counters.start = counters.end = end.time;
        counters.device = end.device;
        counters.frequency_mhz = device_.rated_mhz;
    }
    misses_ = 0;
    if (index == 0U) spare_ = 0;
    drop_passed(*index, end.key.stream);
    has_matched_ = true;
}

void UntimedCounters::note_miss(const RunKey& task) {
    ++misses_;
    const std::span near{ahead_.begin(), std::min(ahead_.size(), usual_reach)};
    const auto gap = std::find_if(near.begin(), near.end(), [](const Record& record) { return record.missing > 0; });
    if (gap != near.end() && audit_.habit_of(task) == ReplayAudit::Habit::has_records) --gap->missing;
    audit_.on_task_without_record(task, now_, gap != near.end());
}

bool UntimedCounters::is_doubted(const RunKey& task) {
    return rehearsal_.is_possible() ? rehearsal_.audit().doubts(task, now_) : audit_.may_doubt(task, now_);
}

/// Removes a record that has found its task, and those before it that never will.
void UntimedCounters::drop_passed(std::size_t index, std::uint16_t stream) {
    Record* const found = &ahead_[index];
    for (std::size_t i = 0; i < index; ++i) {
        Record& record = ahead_[i];
        const bool may_wait = record.counters.key.stream != stream && index - i < usual_reach;
        record.passed = may_wait ? record.passed + 1 : usual_reach;
    }
    Record* const kept =
        std::stable_partition(ahead_.begin(), found, [](const Record& record) { return record.passed >= usual_reach; });
    for (const Record& record : std::span{ahead_.begin(), kept}) drop(record);
    std::move_backward(kept, found, found + 1);
    ahead_.drop_front(kept - ahead_.begin() + 1);
}

void UntimedCounters::drop(const Record& record) {
    outlet_.account().drop(core::reason::counters_unmatched, 1, {device_.id});
    if (!has_matched_) return;
    const bool is_explained = spare_ > 0 && spare_ < max_reach;
    audit_.on_record_without_task(record.counters.key, std::min(record.first_passed, now_), now_, is_explained);
}

void UntimedCounters::finish() {
    spare_ = 0;
    while (read_ahead(1)) drop(ahead_.pop_front());
    audit_.finish();
}

}  // namespace npupipe::actors
