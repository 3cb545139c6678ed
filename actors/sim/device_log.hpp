// Encodes a device's records: the SoC log, flips and PMU counters.
#pragma once

#include "sim/chip.hpp"
#include "sim/outbox.hpp"
#include "sim/stream.hpp"
#include "wire/task_key.hpp"

namespace npupipe::sim {

wire::IdEncoding id_encoding(const Scenario& scenario);

class DeviceLog final : public TaskLog {
public:
    DeviceLog(const Scenario& scenario, std::uint32_t device, Outboxes& outboxes, TruthQueue& truth);

    const Clock& clock() const { return clock_; }

    void log(Step step, Run& run, Time now) override;

private:
    /// A channel whose records carry a rolling counter.
    struct Counted {
        Outbox& outbox;
        unsigned sequence;
    };

    wire::DeviceHeader header(Counted& channel, unsigned function, unsigned sqe_type, const Task& task) const;
    void log_flip(Task& flip, Time now);
    void log_soc(unsigned function, Run& run, Time now);
    void log_counters(Run& run, Time now);
    void log_counters_950(Run& run, Time now);
    template <class Record>
    Record measure(const Run& run, Time now, bool vector_cores, unsigned blocks) const;

    const Chip& chip_;
    wire::IdEncoding encoding_;
    Clock clock_;
    TruthQueue& truth_;
    Counted soc_log_;
    Counted pmu_;
    Outbox& ts_track_;
};

}  // namespace npupipe::sim
