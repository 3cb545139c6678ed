// One stretch of collection: it starts and stops the devices' channels and the host's reports, and reads both.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <vector>

#include "counter.hpp"
#include "driver.hpp"
#include "host_records.hpp"
#include "reports.hpp"

namespace npupipe::collector {

class Session {
public:
    Session(const HostLibrary& host, const Driver& driver, HostRecords& records, Link& link, bool is_midway);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    /// Stops everything, and sends the rest.
    ~Session();

    /// Takes the devices that are set, and those that were reset since the last call, a bit for each.
    void follow(std::uint64_t set, std::uint64_t reset);
    /// Sends all that is new. It does not wait for a device that is slow to answer.
    void pass();

private:
    struct Channel {
        wire::Feed feed;
        bool is_started = false;
        bool has_run = false;
        int failure = 0;        ///< the last one that was told
        bool has_lost = false;  ///< records, before its next start
        std::string tail;       ///< the part of a record that the last read ended in
    };
    struct Device {
        Counter counter;
        std::vector<Channel> channels;  ///< the log first: a task's counters are there once its end is
        bool is_in_use = false;
        bool is_anchored = false;
        bool is_reporting = false;
        std::int64_t retry_ns = 0;

        std::future<int> flush;  ///< that is under way, on a thread of its own
        std::int64_t flush_began_ns = 0;
        int flush_status = 0;         ///< of the last one that ended
        std::int64_t reached_ns = 0;  ///< its records up to this time are in the host's ring, or have been read
    };

    void start(std::uint32_t id, Device& device);
    void stop(std::uint32_t id, Device& device, bool is_reset);
    void stop_channels(std::uint32_t id, Device& device);
    int command(std::uint32_t verb, std::uint32_t id, bool needs_context);
    void begin_flush(std::uint32_t id, Device& device);
    /// Returns false if it is still under way at the deadline.
    static bool end_flush(Device& device, std::chrono::steady_clock::time_point deadline);
    /// Returns whether there were bytes.
    bool read(std::uint32_t id, Channel& channel);
    /// Returns whether that was all.
    bool read_all();
    void send(bool is_whole);
    int while_reading(const std::function<int()>& call);

    const HostLibrary& host_;
    const Driver& driver_;
    HostRecords& records_;
    Link& link_;
    live::Settings settings_;
    Counter host_counter_;
    std::vector<char> buffer_;
    std::int64_t read_began_ns_ = 0;                    ///< the last call of `read_all`
    std::atomic<std::uint32_t> stopping_ = live::host;  ///< the device whose flush should skip its other channels
    bool is_midway_;                                    ///< until the first call of `follow` has ended
    std::map<std::uint32_t, Device> devices_;           ///< last, since their flushes use the rest
};

}  // namespace npupipe::collector
