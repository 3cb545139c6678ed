// The tasks that are only in the scheduler's track: some copies on 310P and 910A, and 910A's AI CPU tasks. They are
// sorted into the task log.
#pragma once

#include <map>
#include <vector>

#include "decode/records.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

class TrackedTasks {
public:
    TrackedTasks(const wire::Chip& chip, const DeviceInfo& device, core::Outlet& outlet)
        : device_{device},
          account_{outlet.account()},
          ai_cpu_type_{chip.logs_ai_cpu_tasks ? nullptr : outlet.names().intern("AI_CPU")},
          copy_type_{chip.logs_control_tasks ? nullptr : outlet.names().intern(tracked_copy_type)} {}

    /// Takes a record of the track. Returns whether it is the begin or the end of such a task.
    bool add(const std::byte* record);

    bool has_work() const { return !entries_.empty() || !running_.empty(); }
    /// Merges what was added with the log's entries of the same stretch of time, and numbers them all anew. `position`
    /// is that of the entry before them. Returns how many it inserted.
    std::uint32_t merge_into(core::Batch& log, std::uint32_t position);

private:
    template <class Record>
    bool add(const Record& raw, Name type);
    bool is_trusted(const LogEntry& entry, bool is_tracked);

    const DeviceInfo& device_;
    core::Account& account_;
    // Null if the chip has no such tasks.
    Name ai_cpu_type_;
    Name copy_type_;
    std::vector<LogEntry> entries_;
    std::vector<LogEntry> merged_;
    /// For each stream with such a task that has begun: how many other tasks have begun since.
    std::map<std::uint16_t, unsigned> running_;
};

}  // namespace npupipe::actors
