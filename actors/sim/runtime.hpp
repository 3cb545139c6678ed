// What the threads of the simulated process share: devices, ids, time, and the tasks that are left to launch.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "sim/catalog.hpp"
#include "sim/device_log.hpp"
#include "sim/host_log.hpp"
#include "sim/stream.hpp"
#include "sim/torch_log.hpp"

namespace npupipe::sim {

/// Gives out the lowest free id, so that ids are reused as soon as they can be.
class IdPool {
public:
    std::uint16_t take() { return free_.empty() ? next_++ : free_.extract(free_.begin()).value(); }
    void give_back(std::uint16_t id) { free_.insert(id); }

private:
    std::set<std::uint16_t> free_;
    std::uint16_t next_ = 0;
};

/// An XPU's tasks are run by a host thread, which reports each when it has ended.
class XpuLog final : public TaskLog {
public:
    XpuLog(const Scenario& scenario, std::uint32_t xpu, Outboxes& outboxes, TruthQueue& truth);

    void log(Step step, Run& run, Time now) override;

private:
    HostLog worker_;
    Clock clock_;
    TruthQueue& truth_;
};

struct Runtime;

/// An NPU, and the XPU of the same number.
class Device {
public:
    Device(Runtime& runtime, std::uint16_t number);

    std::uint16_t number() const { return number_; }
    const Clock& clock() const { return log_.clock(); }
    DeviceLog& log() { return log_; }

    Stream& create_stream(std::uint32_t first_task_id = 0);
    void release(const Stream& stream) { stream_ids_.give_back(stream.id()); }
    Stream& create_xpu_stream();

    /// Runs the tasks that start and stop profiling.
    Stream& control_stream() { return streams_.at(0); }

    /// Returns whether the calling thread was the last one at work on this device.
    bool thread_finished() { return --working_threads_ == 0; }

private:
    std::uint16_t number_;
    std::int64_t working_threads_;
    DeviceLog log_;
    XpuLog xpu_log_;
    std::uint32_t xpu_report_ids_ = 0;
    Stream::Setup setup_;
    Stream::Setup xpu_setup_;
    IdPool stream_ids_;
    std::map<std::uint16_t, Stream> streams_;  ///< destroyed ones too, which wait to be reused
    std::deque<Stream> xpu_streams_;
};

/// Where the devices wait for each other.
struct Meeting {
    std::shared_ptr<Gate> begin;
    std::shared_ptr<Gate> end;  ///< null unless they are ranks
    std::size_t absent;         ///< devices that have yet to plan for it
};

/// What all processes of a job share.
struct World {
    Agenda agenda;
    /// The communication operators that some device has planned, and another has not, by their number from 0.
    std::map<std::uint64_t, Meeting> meetings;
    bool is_ending = false;  ///< some device will come to no further meeting

    // Of a job with `parallel`.
    std::map<std::tuple<std::string, std::size_t, std::uint64_t>, Meeting>
        group_meetings;            ///< by group, pair and number
    std::int64_t steps_begun = 0;  ///< by the rank that is furthest ahead
};

/// One that some device's thread has ended, and another has not.
struct TorchStep {
    Time began;
    std::size_t absent;
};

struct Runtime {
    Runtime(Scenario scenario_to_run, World& shared, TruthSink* sink);

    /// Claims the right to launch that many more rows of the truth: all of them, or none.
    bool claim(std::uint64_t tasks) {
        if (tasks > unclaimed_tasks) return false;
        unclaimed_tasks -= tasks;
        return true;
    }

    const Scenario scenario;
    const Chip& chip;
    const Catalog catalog;
    World& world;
    Agenda& agenda;
    Random random;
    Outboxes outboxes;
    TruthQueue truth;
    std::uint64_t unclaimed_tasks;
    std::uint32_t process_task_ids;  ///< on 950
    IdPool model_ids;
    std::uint64_t messages = 0;
    TorchFiles torch_files;
    std::map<std::uint64_t, TorchStep> torch_steps;  ///< by number
    std::deque<Device> devices;
};

}  // namespace npupipe::sim
