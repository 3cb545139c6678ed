// Reads the task log and the PMU records of one family of chips.
#pragma once

#include <memory>

#include "decode/record_stream.hpp"
#include "decode/records.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

/// A reader knows only byte layouts. Order, damage and lost records are the DeviceDecoder's job.
class LogReader {
public:
    LogReader() = default;
    LogReader(const LogReader&) = delete;
    LogReader& operator=(const LogReader&) = delete;
    virtual ~LogReader() = default;

    virtual RecordFormat log_format() const = 0;
    virtual RecordFormat pmu_format() const = 0;
    /// If not, every PMU record is of a whole task, and `read_pmu` leaves its times 0.
    virtual bool has_timed_counters() const { return true; }

    /// Appends a LogEntry, less its position and device, for each record that is a begin or an end.
    virtual void read_log(wire::Bytes records, wire::IdEncoding encoding, core::Batch& entries) const = 0;
    /// Appends Counters, less their device and frequency, for each record of a task or a block.
    virtual void read_pmu(wire::Bytes records, wire::IdEncoding encoding, core::Batch& counters) const = 0;
};

std::unique_ptr<LogReader> make_log_reader(const wire::Chip& chip, core::Names& names);

}  // namespace npupipe::actors
