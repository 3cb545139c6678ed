// Joins the records of one device's tasks, and holds each task until it is ready to be emitted.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/actor.hpp"
#include "join/driven_streams.hpp"
#include "join/stream_launches.hpp"
#include "join/task_pairs.hpp"

namespace npupipe::actors {

/// Tasks are identified in order of start: that finds their launches. A task is ready to be emitted once it has ended,
/// all spans around its launch have come, and all tasks that started during it have been identified. A task that still
/// runs when its turn comes may be deferred: it is then emitted when it ends.
class DeviceJoin {
public:
    /// How many deferred tasks may be running.
    static constexpr std::size_t max_open = 1 << 16;

    /// The time that both the host's and the device's records have reached.
    struct Now {
        core::Watermark watermark;
        bool is_flushing;  ///< do not wait for further records
    };

    struct Settings {
        bool by_end = false;
        std::chrono::nanoseconds patience;
        std::chrono::nanoseconds span_patience;  ///< how long a task waits for a span that it probably lacks
        /// How long a task waits for a record that probably exists: its launch, its node or an open span.
        std::chrono::nanoseconds record_patience = patience;
        std::chrono::nanoseconds log_patience{};  ///< how far the device's log may lag behind the watermark
    };

    DeviceJoin(const CaptureInfo& capture, const DeviceInfo& device, const Settings& settings, const KnownNames& known,
               core::Account& account);

    const DeviceInfo& device() const { return device_; }

    // What comes in.
    StreamLaunches& stream(std::uint16_t id);
    void add_host_gap(std::int64_t time_ns);
    void add(const Counters& counters) { pairs_.add(counters); }
    void add(const LogEntry& entry);
    DrivenStreams& driven() { return driven_; }

    void identify(const Now& now);
    /// Frees the launches that no task can match any more.
    void expire(core::Watermark watermark);

    /// The tasks in order of start.
    std::size_t held() const { return by_start_.size(); }
    const DeviceTask& first() const { return *by_start_.front(); }
    bool is_ready(const DeviceTask& task, const Now& now) const;
    /// Removes the first task, ready or not. Returns it, or null if it is deferred.
    DeviceTaskRef take_first();

    /// Removes and returns a deferred task that is now ready, if there is one.
    DeviceTaskRef take_deferred(const Now& now);

    /// No more records will come: no task stays open.
    void close_all();
    void finish();

private:
    struct Stream {
        explicit Stream(LaunchEvidence& evidence) : launches{evidence} {}

        StreamLaunches launches;
        std::vector<DeviceTaskRef> running;  ///< the records of its latest task
        bool is_watched = false;
    };

    Stream& state_of(std::uint16_t id);
    bool identify(DeviceTask& task, bool can_wait);
    static bool continues(const Stream& stream, const DeviceTask& task);
    void end_running(Stream& stream, const DeviceTask& next);
    void give_up(DeviceTask& task);
    DeviceTaskRef leave(DeviceTaskRef task);

    const DeviceInfo& device_;
    std::int64_t patience_ns_;
    std::int64_t span_patience_ns_;
    std::int64_t record_patience_ns_;
    std::int64_t log_patience_ns_;
    std::int64_t logged_until_ns_ = 0;  ///< the start of the log's latest task
    bool by_end_;
    LaunchEvidence evidence_;
    Pool<DrivenTask> driven_tasks_;  ///< it must outlive every task
    TaskPairs pairs_;
    DrivenStreams driven_;
    std::map<std::uint16_t, Stream> streams_;
    std::vector<Stream*> by_id_;
    std::vector<Stream*> watched_;  ///< the streams that may have something to expire

    boost::unordered_flat_set<Name> direct_kernels_;  ///< the names of kernels that were emitted without a node

    Fifo<DeviceTaskRef> by_start_;
    std::size_t identified_ = 0;  ///< how many of `by_start_`, from the front
    Fifo<DeviceTaskRef> deferred_open_;
    Fifo<DeviceTaskRef> deferred_closed_;
};

}  // namespace npupipe::actors
