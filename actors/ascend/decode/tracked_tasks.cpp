#include "decode/tracked_tasks.hpp"

#include "wire/bytes.hpp"
#include "wire/hwts_records.hpp"

namespace npupipe::actors {

template <class Record>
bool TrackedTasks::add(const Record& raw, Name type) {
    using wire::TsTaskState;
    if (type == nullptr || (raw.state != TsTaskState::begun && raw.state != TsTaskState::ended)) return false;
    entries_.push_back({
        .time = Ticks{raw.time},
        .type = type,
        .key = {raw.task_id, static_cast<std::uint16_t>(raw.stream & wire::hwts_stream_mask), RunKey::whole_task},
        .device = static_cast<std::uint16_t>(device_.id),
        .is_end = raw.state == TsTaskState::ended,
    });
    return true;
}

bool TrackedTasks::add(const std::byte* record) {
    const auto raw = wire::read<wire::TsTaskState>(record);
    if (raw.tag == wire::TsCopyState::copy_tag) return add(wire::read<wire::TsCopyState>(record), copy_type_);
    const bool is_on_ai_cpu = raw.tag == wire::TsTaskState::state_tag && raw.task_type == wire::TsTaskState::on_ai_cpu;
    return is_on_ai_cpu && add(raw, ai_cpu_type_);
}

/// The track has no rolling counter. But a stream runs one task at a time, so if it has gone on to other tasks, then an
/// end that comes now belongs to a later run. The scheduler may report an end a little late.
bool TrackedTasks::is_trusted(const LogEntry& entry, bool is_tracked) {
    constexpr unsigned most_overlapping = 2;
    if (is_tracked && !entry.is_end) {
        running_[entry.key.stream] = 0;
        return true;
    }
    const auto running = running_.find(entry.key.stream);
    if (running == running_.end()) return !is_tracked;
    if (is_tracked || (!entry.is_end && ++running->second > most_overlapping)) running_.erase(running);
    return true;
}

std::uint32_t TrackedTasks::merge_into(core::Batch& log, std::uint32_t position) {
    std::uint32_t inserted = 0;
    auto next = entries_.begin();
    const auto insert_until = [&](Ticks time) {
        for (; next != entries_.end() && next->time <= time; ++next) {
            if (is_trusted(*next, true)) {
                merged_.emplace_back(*next).position = ++position;
                ++inserted;
            } else if (const std::int64_t time_ns = device_.clock.unix_ns(next->time); time_ns < device_.start_ns) {
                account_.drop(core::reason::before_start);
            } else {
                account_.drop(core::reason::begin_missing, 1, {device_.id, time_ns});
            }
        }
    };
    merged_.clear();
    for (const LogEntry& entry : log.records<LogEntry>()) {
        insert_until(entry.time);
        is_trusted(entry, false);
        position = merged_.emplace_back(entry).position += inserted;
    }
    insert_until(Ticks{UINT64_MAX});
    entries_.clear();
    log.truncate(0);
    for (const LogEntry& entry : merged_) log.append(entry);
    return inserted;
}

}  // namespace npupipe::actors
