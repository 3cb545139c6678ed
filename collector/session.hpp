// One stretch of collection: it starts and stops the devices' channels and the host's reports, and reads both.
#pragma once

#include <cstdint>
#include <functional>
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
    /// Sends all that is new.
    void pass();

private:
    struct Channel {
        wire::Feed feed;
        bool is_started = false;
        bool has_run = false;
        int failure = 0;   ///< the last one that was told
        std::string tail;  ///< the part of a record that the last read ended in
    };
    struct Device {
        Counter counter;
        std::vector<Channel> channels;  ///< the log first: a task's counters are there once its end is
        bool is_in_use = false;
        bool is_anchored = false;
        bool is_reporting = false;
        std::int64_t retry_ns = 0;
    };

    void start(std::uint32_t id, Device& device);
    void stop(std::uint32_t id, Device& device);
    void read(std::uint32_t id, Channel& channel);
    /// Returns whether that was all.
    bool read_all();
    int while_reading(const std::function<int()>& call);

    const HostLibrary& host_;
    const Driver& driver_;
    HostRecords& records_;
    Link& link_;
    live::Settings settings_;
    Counter host_counter_;
    std::map<std::uint32_t, Device> devices_;
    std::vector<char> buffer_;
};

}  // namespace npupipe::collector
