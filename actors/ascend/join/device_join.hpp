// Takes one device's tasks from their records to the moment when they can go out.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/actor.hpp"
#include "join/stream_launches.hpp"
#include "join/task_pairs.hpp"

namespace npupipe::actors {

/// A task is first identified, in order of start, which finds its launch. It is ready once it has ended, no more can be
/// learnt of its launch, and all tasks that started inside it have been identified.
class DeviceJoin {
public:
    /// Tasks that are set aside while they run.
    static constexpr std::size_t max_open = 1 << 16;

    /// What is known of time, on the host's and the device's side alike.
    struct Now {
        core::Watermark watermark;
        bool is_flushing;  ///< do not wait for more than what has come
    };

    struct Settings {
        bool by_end = false;
        std::chrono::nanoseconds patience;
        std::chrono::nanoseconds span_patience;   ///< for a span around a launch that has come
        std::chrono::nanoseconds log_patience{};  ///< how far the device's log may lag behind the watermark
    };

    DeviceJoin(const CaptureInfo& capture, const DeviceInfo& device, const Settings& settings, core::Account& account);

    const DeviceInfo& device() const { return device_; }

    // What comes in.
    StreamLaunches& stream(std::uint16_t id) { return state_of(id).launches; }
    void add_host_gap(std::int64_t time_ns);
    void add(const Counters& counters) { pairs_.add(counters); }
    void add(const LogEntry& entry);

    void identify(const Now& now);
    /// Frees the launches that no task can match any more.
    void expire(core::Watermark watermark);

    /// The tasks in order of start.
    std::size_t held() const { return by_start_.size(); }
    const DeviceTask& first() const { return *by_start_.front(); }
    bool is_ready(const DeviceTask& task, const Now& now) const;
    /// Removes the first, ready or not. Returns it, unless it is set aside to go out when it has ended.
    DeviceTaskRef take_first();

    /// Removes and returns a task that was set aside and is now ready, if there is one.
    DeviceTaskRef take_set_aside(const Now& now);

    /// No more records will come: no task stays open.
    void close_all();
    void finish();

private:
    struct Stream {
        explicit Stream(LaunchEvidence& evidence) : launches{evidence} {}

        StreamLaunches launches;
        std::vector<DeviceTaskRef> running;  ///< the records of its latest task
    };

    Stream& state_of(std::uint16_t id);
    bool identify(DeviceTask& task, bool can_wait);
    static bool continues(const Stream& stream, const DeviceTask& task);
    void end_running(Stream& stream, const DeviceTask& next);
    void give_up(DeviceTask& task);

    const DeviceInfo& device_;
    std::int64_t patience_ns_;
    std::int64_t span_patience_ns_;
    std::int64_t log_patience_ns_;
    std::int64_t logged_until_ns_ = 0;  ///< the start of the log's latest task
    bool by_end_;
    LaunchEvidence evidence_;
    TaskPairs pairs_;
    std::map<std::uint16_t, Stream> streams_;
    std::vector<Stream*> by_id_;

    Fifo<DeviceTaskRef> by_start_;
    std::size_t identified_ = 0;  ///< how many of those
    Fifo<DeviceTaskRef> open_aside_;
    Fifo<DeviceTaskRef> closed_aside_;
};

}  // namespace npupipe::actors
