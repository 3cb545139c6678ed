// The simulated libascend_hal.so, from the side of the simulated runtime.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <string>

#include "wire/bytes.hpp"
#include "wire/channel.hpp"

namespace npupipe::test::hal {

struct Behaviour {
    std::string chip = "910B";
    std::int64_t drift_ppm = 0;
    bool has_slow_counter = false;  ///< a read takes 2 to 200 µs, and one in ten under 4
    std::int64_t failing_info = 0;  ///< 13, 24 or 25
    bool cuts_reads = false;
    bool holds_data = false;  ///< until a flush, a stop, or 64 KiB
    bool cannot_flush = false;
    bool logs_nothing = false;
    std::int64_t flush_ms = 0;        ///< how long a flush takes; past 20 s it times out
    std::int64_t flush_timeouts = 0;  ///< how many flushes that find data time out at once
    std::int64_t overruns = 0;        ///< how often nothing can be read from a log until its ring has overflowed
    std::int64_t start_error = 0;
    std::int64_t start_failures = INT64_MAX;  ///< how many starts give that error
    std::int64_t poll_error = 0;              ///< of the first poll and the first read that find data
};

/// Before any device is set.
NPUPIPE_EXPORT void behave(const Behaviour& behaviour);
/// A reset leaves the device's channels as they are.
NPUPIPE_EXPORT void set_device(std::uint32_t device, bool is_set);
/// A channel that is not started loses them. One that is full loses all that was unread.
NPUPIPE_EXPORT void write(const wire::Channel& channel, wire::Bytes records);

}  // namespace npupipe::test::hal
