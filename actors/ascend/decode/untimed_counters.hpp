// Finds the tasks of PMU records that have no time, as on 310P and 910A, and gives them the times of those tasks.
#pragma once

#include <memory>
#include <optional>

#include "decode/log_reader.hpp"
#include "decode/rehearsal.hpp"
#include "engine/outlet.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// A task writes its record when it ends, so the records are in the order of the ends in the log, or nearly so for
/// different streams. The next record of a stream is therefore that of its next kernel. Searching further would find
/// the next replay's record for a task whose own was lost, so that needs a sign that records were left without a task.
/// A match that the ReplayAudit doubts is left out.
class UntimedCounters {
public:
    /// How many records are searched as a rule, and at most.
    static constexpr std::size_t usual_reach = 16;
    static constexpr std::size_t max_reach = 4096;

    UntimedCounters(std::unique_ptr<ByteSource> source, const LogReader& reader, const DeviceInfo& device,
                    Rehearsal& rehearsal, core::Outlet& outlet);

    /// The log lacks so many entries here.
    void allow_for_lost(std::size_t entries, Ticks time);
    /// It may come before the ends of the stream's last tasks.
    void on_stream_end(const StreamEnd& end) { stream_ends_.push_back(end); }
    /// Takes the end of each task that may have run on the AI cores. Appends its counters, if it has any.
    void on_task_end(const LogEntry& end, core::Batch& batch);
    /// Accounts for the records that are left at the end of the log.
    void finish();

    const ReplayAudit& audit() const { return audit_; }

private:
    struct Record {
        Counters counters;
        bool is_in_sequence;
        unsigned missing;        ///< how many records before it are lost, less the tasks that have been found for them
        std::size_t passed = 0;  ///< how many later records have found their task
        Ticks first_passed{UINT64_MAX};
    };

    /// Returns whether there are so many.
    bool read_ahead(std::size_t count);
    bool is_stuck();
    std::optional<std::size_t> find_record(const RunKey& task);
    void note_miss(const RunKey& task);
    bool is_doubted(const RunKey& task);
    void drop_passed(std::size_t index, std::uint16_t stream);
    void drop(const Record& record);

    const LogReader& reader_;
    const DeviceInfo& device_;
    Rehearsal& rehearsal_;
    core::Outlet& outlet_;
    TickClock no_clock_;
    RecordStream stream_;
    std::optional<unsigned> last_sequence_;
    Fifo<Record> ahead_;
    std::size_t spare_ = usual_reach;  ///< how many records may have no task. The PMU may have started before the log
    std::size_t misses_ = 0;           ///< tasks in a row without a record
    Fifo<StreamEnd> stream_ends_;
    Ticks now_{};
    ReplayAudit audit_;
    bool has_matched_ = false;
};

}  // namespace npupipe::actors
