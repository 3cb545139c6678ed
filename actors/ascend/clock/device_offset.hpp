// Gives each task of one device its offset from the host's clock.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <vector>

#include "clock/offset_bounds.hpp"
#include "record/table_records.hpp"
#include "support/fifo.hpp"

namespace npupipe::actors {

/// A call that waits for a stream, or for a whole device. The capture does not say for which.
struct Synchronisation {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
    bool waits_for_device;
};

/// A task gets the estimate as it stands a little later. That depends on the order of tasks alone, not on batches.
class DeviceOffset {
public:
    static constexpr std::int64_t look_ahead_ns = 20'000'000;
    static constexpr std::size_t look_ahead_tasks = 256;
    static constexpr std::size_t max_calls = 1 << 16;
    static constexpr std::size_t max_streams = 256;

    /// With several devices, a call counts only if its thread launched the latest of this one's tasks.
    DeviceOffset(std::uint32_t id, bool is_only_device) : is_only_device_{is_only_device}, report_{{0, id}} {}

    /// Calls come in order of end, and before the tasks that were launched after them.
    void add(const Synchronisation& call);
    /// The task must stay where it is until it is settled. `batch` numbers its batch, rising.
    void add(npupipe_task& task, std::uint64_t batch);

    /// No more tasks start before this time.
    void advance(std::int64_t time_ns);
    /// Settles the tasks of this batch and of earlier ones, with what is known.
    void settle(std::uint64_t batch);
    bool has_settled(std::uint64_t batch) const { return waiting_.empty() || waiting_.front().batch > batch; }

    /// Takes the last calls into account, and returns the bounds as they were when they were closest.
    const ClockOffset& finish();

private:
    struct Waiting {
        npupipe_task* task;
        std::int64_t most_ns;
        std::uint64_t batch;
    };
    struct Stream {
        bool is_used = false;
        bool runs_operators = false;
        // Of the latest task outside a graph.
        std::int64_t launch_ns = 0;
        std::int64_t end_ns = 0;
        // Of the tasks that are settled.
        std::int64_t settled_until_ns = 0;
        std::int64_t offset_ns = 0;
    };

    void observe(const npupipe_task& task);
    void observe(const Synchronisation& call);
    void note_bounds(std::int64_t now_ns);
    void settle_first();

    bool is_only_device_;
    OffsetBounds bounds_;
    Fifo<Synchronisation> calls_;
    Fifo<Waiting> waiting_;
    std::vector<Stream> streams_;  ///< by id
    std::vector<std::uint32_t> used_streams_;
    std::uint32_t latest_thread_ = NPUPIPE_NONE;
    std::uint32_t latest_stream_ = 0;
    std::int64_t last_call_ns_ = 0;
    ClockOffset report_;
};

}  // namespace npupipe::actors
