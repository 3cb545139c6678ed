// Holds the truth about each task from its start until nothing about it can change, to hand it on in order.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "sim/chip.hpp"
#include "sim/clocks.hpp"
#include "sim/scenario.hpp"
#include "sim/task.hpp"

namespace npupipe::sim {

class TruthQueue {
public:
    struct Row {
        Task task;
        const Clock* clock;
        Time start;
        std::optional<Time> end;
        bool closed = false;
    };

    /// `sink` may be null.
    TruthQueue(const Scenario& scenario, TruthSink* sink);

    /// The row stays where it is until it has been closed. `clock` is the one that stamps the task's records.
    Row& open(const Task& task, const Clock& clock, Time start);

    /// The task has ended, and the device has written all its records.
    void close(Row& row, const Task& task);

    /// Hands on the rows that are final.
    void release();

    /// The run was killed: hands on every row that has an end.
    void release_ended();

    /// Closed rows, less those of XPU tasks.
    std::uint64_t tasks_done() const { return tasks_done_; }

private:
    static bool is_final(const Row& row) { return row.closed && row.task.call->open_calls == 0; }
    /// Whether its records are in the scheduler's track, and not in the log.
    bool is_tracked(const Task& task) const;
    void send(const Row& row) const;

    TruthSink* sink_;
    Clock host_clock_;
    bool detailed_;  ///< profiling level 1
    const Chip& chip_;
    bool nameless_;  ///< the dictionaries are missing, which touches every task
    std::list<Row> rows_;
    std::uint64_t tasks_done_ = 0;
};

}  // namespace npupipe::sim
