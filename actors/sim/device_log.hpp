// Encodes a device's records: the SoC log, flips and PMU counters.
#pragma once

#include "sim/chip.hpp"
#include "sim/outbox.hpp"
#include "sim/stream.hpp"
#include "wire/hwts_records.hpp"
#include "wire/task_key.hpp"

namespace npupipe::sim {

wire::IdEncoding id_encoding(const Scenario& scenario);

class DeviceLog final : public TaskLog {
public:
    DeviceLog(const Scenario& scenario, std::uint32_t device, Outboxes& outboxes, TruthQueue& truth);

    const Clock& clock() const { return clock_; }

    void log(Step step, Run& run, Time now) override;

    /// Samples of how much memory the application holds.
    void log_memory(std::uint64_t bytes, Time now);

private:
    /// A channel whose records carry a rolling counter.
    struct Counted {
        Outbox& outbox;
        unsigned sequence;
    };

    wire::DeviceHeader header(Counted& channel, unsigned function, unsigned sqe_type, const Task& task) const;
    void log_flip(Task& flip, Time now);
    void log_soc(unsigned function, Run& run, Time now);
    void log_hwts(bool is_end, Run& run, Time now);
    void log_hwts_counters(Run& run, Time now);
    wire::HwtsHeader hwts_header(Counted& channel, unsigned function, const Task& task) const;
    void log_mark(const Task& task, Time now);
    void log_counters(Run& run, Time now);
    void log_counters_950(Run& run, Time now);
    void log_l2_cache(const Run& run, Time now);
    void log_ai_cpu(const Run& run, Time now);
    Outbox& outbox(wire::Feed feed) { return outboxes_[{feed, false, device_}]; }
    template <class Record>
    Record measure(const Run& run, Time now, bool vector_cores, unsigned blocks) const;

    const Chip& chip_;
    wire::IdEncoding encoding_;
    std::uint32_t device_;
    Clock clock_;
    Clock host_clock_;
    bool has_counters_;
    bool has_l2_cache_;
    bool has_ai_cpu_;
    double overflows_;
    Random random_;
    Outboxes& outboxes_;
    TruthQueue& truth_;
    Counted soc_log_;
    Counted pmu_;
    Outbox& ts_track_;
};

}  // namespace npupipe::sim
