// A discrete-event model of a profiled Ascend process. It produces the vendor's bytes, and the truth behind them.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/scenario.hpp"
#include "sim/truth.hpp"
#include "wire/collector.hpp"

namespace npupipe::sim {

class Simulator {
public:
    /// Delivers the start metadata. `truth` may be null. Throws std::invalid_argument if `check_scenario` objects.
    Simulator(const Scenario& scenario, wire::Collector& collector, TruthSink* truth);
    struct Output {
        wire::Collector* collector;
        TruthSink* truth;
    };
    /// Simulates a job, with an output for each of its ranks. The clocks below are the first rank's.
    Simulator(const Scenario& job, const std::vector<Output>& outputs);
    ~Simulator();

    /// Simulates one millisecond and delivers its bytes. False once the run has ended or was killed: the call that
    /// first says so delivers the last bytes and, unless the run was killed, the end_info files.
    bool advance();

    /// Launches no further layer or replay, so that the run ends cleanly once the streams have drained.
    void wind_down();

    /// Simulated time so far.
    std::chrono::nanoseconds elapsed() const;

    /// The present, as host records are stamped.
    std::uint64_t host_ticks() const;

    /// The present on a device. All its records with an earlier stamp have been delivered, but for late ones.
    std::uint64_t device_ticks(std::uint32_t device) const;

    /// Device tasks that have ended.
    std::uint64_t tasks_done() const;

    bool killed() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace npupipe::sim
