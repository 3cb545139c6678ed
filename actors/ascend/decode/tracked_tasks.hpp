// The AI CPU tasks of 910A, which are in the scheduler's track. They are sorted into the task log.
#pragma once

#include <map>
#include <vector>

#include "decode/records.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

class TrackedTasks {
public:
    TrackedTasks(const DeviceInfo& device, core::Outlet& outlet)
        : device_{device}, account_{outlet.account()}, type_{outlet.names().intern("AI_CPU")} {}

    /// Takes a record of the track. Returns whether it is the begin or the end of such a task.
    bool add(const std::byte* record);

    bool has_work() const { return !entries_.empty() || !running_.empty(); }
    /// Merges what was added with the log's entries of the same stretch of time, and numbers them all anew. `position`
    /// is that of the entry before them. Returns how many it inserted.
    std::uint32_t merge_into(core::Batch& log, std::uint32_t position);

private:
    bool is_trusted(const LogEntry& entry, bool is_tracked);

    const DeviceInfo& device_;
    core::Account& account_;
    Name type_;
    std::vector<LogEntry> entries_;
    std::vector<LogEntry> merged_;
    /// For each stream with such a task that has begun: how many other tasks have begun since.
    std::map<std::uint16_t, unsigned> running_;
};

}  // namespace npupipe::actors
