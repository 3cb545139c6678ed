// Finds the stretch of a run in which PMU records that have no time may belong to other replays of their tasks.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>

#include "decode/records.hpp"

namespace npupipe::actors {

/// A graph's replays have the same ids, so after a loss of unknown size the records can be whole replays ahead of the
/// log, or behind it. They are right before the first loss. They are right again after the last task or record that is
/// left over without a reason, because from there on both files run in step to their ends.
class ReplayAudit {
public:
    /// What earlier tasks with an id have found. On 910A, the log does not say which tasks use the cores.
    enum class Habit : std::uint8_t { unknown, has_records, has_none };

    /// One of the files lacks records here. `is_counted` means that a rolling counter says how many.
    void on_loss(Ticks time, bool is_counted);
    void on_match(const RunKey& task, Ticks time);
    /// `is_explained` means that a counted loss is the reason.
    void on_task_without_record(const RunKey& task, Ticks time, bool is_explained);
    /// `passed` is when a later record first found its task.
    void on_record_without_task(const RunKey& record, Ticks passed, Ticks time, bool is_explained);
    /// The stream's ids will name other tasks.
    void forget(std::uint16_t stream);
    void finish();

    Habit habit_of(const RunKey& task) const;
    /// The id of a stream's latest task, whether or not that found a record.
    std::optional<std::uint32_t> last_id_of(std::uint16_t stream) const;
    /// Whether the record that a task finds may be another replay's. The audit must have seen the whole run.
    bool doubts(const RunKey& task, Ticks time) const { return time <= last_unexplained_ && may_doubt(task, time); }
    /// The same, if the rest of the run is not known.
    bool may_doubt(const RunKey& task, Ticks time) const;

private:
    using Ids = std::bitset<UINT16_MAX + 1>;
    struct Stream {
        Ids matched;
        Ids missed;  ///< without a reason
        std::optional<std::uint32_t> last_id;
        bool repeats_ids = false;  ///< at any time in the run, and not by a wrap
        std::optional<std::uint32_t> last_match_id;
        Ticks last_match{};
        unsigned replays_left = 0;  ///< of tasks or of records that have found nothing since that match
        bool is_last_replay_whole = false;

        void leave_over(std::uint32_t id, bool is_explained);
    };

    Stream& visit(const RunKey& task);
    void judge_leftovers(Stream& stream);

    std::map<std::uint16_t, Stream> streams_;
    Ticks first_loss_{UINT64_MAX};
    Ticks last_unexplained_{};
};

}  // namespace npupipe::actors
