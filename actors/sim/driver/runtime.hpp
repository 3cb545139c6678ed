// A simulated runtime. It plays the simulator's records in real time, through the simulated libraries.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "process/profapi.hpp"
#include "sim/driver/hal.hpp"
#include "sim/scenario.hpp"
#include "sim/truth.hpp"
#include "wire/collector.hpp"

namespace npupipe::test {

class SimulatedRuntime final : private wire::Collector {
public:
    struct Quirks {
        bool stamps_ns = false;
        bool hides_names = false;     ///< they were registered before any tool was loaded
        bool hides_encoding = false;  ///< it never reports that stream ids are expanded
        std::int64_t tracks_late_ms = 0;
        std::int64_t log_late_ms = 0;
    };

    /// The libraries take one for the process.
    static SimulatedRuntime& get();

    /// Before any device is set. The scenario's chip and drift go to the driver too.
    void prepare(const sim::Scenario& scenario, hal::Behaviour behaviour, const Quirks& quirks);
    void set_devices(bool is_set);
    /// Runs the scenario, or until `is_stopping`. The truth's times are Unix ns by the real clock.
    void run(sim::TruthSink* truth);

    std::atomic<bool> is_stopping = false;

private:
    struct HostRecord {
        wire::Channel channel;
        std::string bytes;
        std::uint64_t time;
        std::int64_t due_ns;
    };

    struct DeviceBytes {
        wire::Channel channel;
        std::vector<std::byte> bytes;
        std::int64_t due_ns;
    };

    /// The records of one stream of a graph, kept for a tool that starts later.
    struct Graph {
        std::vector<HostRecord> records;
        bool is_captured = false;  ///< and not the graph engine's
        bool is_reported = false;
    };

    SimulatedRuntime();

    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& channel, wire::Bytes bytes) override;
    void deliver(std::int64_t now_ns);
    void remember(const HostRecord& record);
    void report(const HostRecord& record) const;
    void report_captured_graphs();
    void obey(const wire::profapi::Command& command);

    std::mutex mutex_;  ///< commands come from a tool's thread
    sim::Scenario scenario_;
    Quirks quirks_;
    std::uint64_t switches_ = 0;
    std::set<std::uint32_t> reporting_;                                ///< devices
    std::map<std::pair<std::uint32_t, std::uint32_t>, Graph> graphs_;  ///< by device and stream
    bool has_just_started_ = false;

    // Of the running thread alone.
    std::vector<HostRecord> fresh_;
    std::deque<HostRecord> waiting_;
    std::vector<DeviceBytes> fresh_bytes_;
    std::deque<DeviceBytes> waiting_bytes_;
};

}  // namespace npupipe::test
