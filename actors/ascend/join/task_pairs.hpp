// Pairs the begins and ends in one device's log, and gives each task its counters.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "capture/metadata.hpp"
#include "join/device_task.hpp"
#include "ledger/account.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

class TaskPairs {
public:
    static constexpr std::size_t max_waiting_counters = 1 << 17;

    struct Effect {
        DeviceTaskRef started;  ///< a new task: from a begin, or from an end that has no begin
        DeviceTaskRef closed;   ///< the task that ended, or an open one whose key a begin has reused
        bool resumed = false;   ///< the log goes on here after a gap of unknown size
    };

    TaskPairs(const DeviceInfo& device, core::Account& account) : device_{device}, account_{account} {}

    /// Counters must come before the end of their task.
    void add(const Counters& counters);
    Effect add(const LogEntry& entry);

    /// Stops waiting for a task's end.
    void give_up(DeviceTask& task);
    void finish();

private:
    DeviceTask* find_open(RunKey key);
    void assign_counters(Ticks until);
    bool assign(const Counters& counters);
    void drop_first_counters();

    const DeviceInfo& device_;
    core::Account& account_;
    Pool<TaskPmu> pmus_;
    Pool<DeviceTask> tasks_;
    boost::unordered_flat_map<std::uint64_t, DeviceTaskRef> open_;
    Fifo<Counters> counters_;
    std::uint32_t position_ = 0;
    std::uint32_t missing_ = 0;
};

}  // namespace npupipe::actors
