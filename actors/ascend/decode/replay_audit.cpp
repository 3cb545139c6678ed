#include "decode/replay_audit.hpp"

#include <algorithm>
#include <utility>

namespace npupipe::actors {

void ReplayAudit::on_loss(Ticks time, bool is_counted) {
    first_loss_ = std::min(first_loss_, time);
    if (!is_counted) last_unexplained_ = std::max(last_unexplained_, time);
}

ReplayAudit::Stream& ReplayAudit::visit(const RunKey& task) {
    Stream& stream = streams_[task.stream];
    const std::optional<std::uint32_t> last = std::exchange(stream.last_id, task.id);
    if (!last) return stream;
    if (static_cast<std::int16_t>(task.id - *last) <= 0) {
        stream.repeats_ids = true;
    } else if (task.id < *last) {
        forget(task.stream);  // the ids have wrapped
    }
    return stream;
}

void ReplayAudit::Stream::leave_over(std::uint32_t id, bool is_explained) {
    is_last_replay_whole = !is_explained && id == last_match_id;
    replays_left += is_last_replay_whole ? 1 : 0;
}

/// A loss of whole replays leaves no sign where it happens, so it may be anywhere. A loss that was seen accounts for
/// one replay that is left over. A file that is cut short seldom lacks whole replays.
void ReplayAudit::judge_leftovers(Stream& stream) {
    const unsigned accounted = first_loss_ < stream.last_match ? 1 : 0;
    if (stream.is_last_replay_whole && stream.replays_left > accounted) first_loss_ = Ticks{};
    stream.replays_left = 0;
}

void ReplayAudit::on_match(const RunKey& task, Ticks time) {
    Stream& stream = visit(task);
    judge_leftovers(stream);
    stream.last_match_id = task.id;
    stream.last_match = time;
    stream.matched[task.id] = true;
}

void ReplayAudit::on_task_without_record(const RunKey& task, Ticks time, bool is_explained) {
    Stream& stream = visit(task);
    if (stream.matched[task.id]) {
        stream.leave_over(task.id, is_explained);
        on_loss(time, is_explained);
    } else if (!is_explained) {
        stream.missed[task.id] = true;
    }
}

void ReplayAudit::on_record_without_task(const RunKey& record, Ticks passed, Ticks time, bool is_explained) {
    on_loss(passed, true);
    Stream& stream = streams_[record.stream];
    stream.leave_over(record.id, is_explained);
    if (stream.repeats_ids) on_loss(time, is_explained);
}

void ReplayAudit::forget(std::uint16_t stream) {
    Stream& known = streams_[stream];
    known.matched.reset();
    known.missed.reset();
}

void ReplayAudit::finish() {
    for (auto& [id, stream] : streams_) judge_leftovers(stream);
}

ReplayAudit::Habit ReplayAudit::habit_of(const RunKey& task) const {
    const auto found = streams_.find(task.stream);
    if (found == streams_.end()) return Habit::unknown;
    if (found->second.matched[task.id]) return Habit::has_records;
    return found->second.missed[task.id] ? Habit::has_none : Habit::unknown;
}

std::optional<std::uint32_t> ReplayAudit::last_id_of(std::uint16_t stream) const {
    const auto found = streams_.find(stream);
    return found == streams_.end() ? std::nullopt : found->second.last_id;
}

bool ReplayAudit::may_doubt(const RunKey& task, Ticks time) const {
    if (time < first_loss_) return false;
    const auto found = streams_.find(task.stream);
    return found != streams_.end() && found->second.repeats_ids;
}

}  // namespace npupipe::actors
