// Spells the small text files of a capture as the vendor's collector does: chip, profiling set-up and clock anchors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "wire/collector.hpp"
#include "wire/pmu_groups.hpp"

namespace npupipe::wire {

/// One moment, on two clocks.
struct Moment {
    std::int64_t unix_ns;
    std::int64_t monotonic_ns;
};

/// The texts need no escapes in JSON.
struct ProcessFacts {
    std::uint32_t platform;
    std::uint32_t driver;
    std::uint32_t process;
    std::string program;
    std::string host_name;
    std::int64_t rank = -1;
    std::int64_t host_hz = 0;  ///< 0 if the host's stamps are monotonic ns
    std::int64_t level = 0;
    PmuSetup pmu;
    std::string l2_events;
    Moment start;
    bool has_samples = false;  ///< of memory, I/O and the links
};

/// When the counters were read.
struct Anchor {
    std::int64_t monotonic_ns;
    std::int64_t host_ticks;
    std::int64_t lag_ticks = 0;  ///< of the host's, until a device's counter was read
};

struct DeviceFacts {
    std::uint32_t id;
    std::int64_t hz;
    std::int64_t core_mhz;
    std::uint32_t cube_cores;
    std::uint32_t vector_cores;
    std::int64_t ticks;  ///< at the anchor
};

/// Of the host's folder or, with a device, of that one's.
void send_start_files(const ProcessFacts& process, const Anchor& anchor, const std::optional<DeviceFacts>& device,
                      Collector& collector);
void send_end_file(const Moment& end, std::optional<std::uint32_t> device, Collector& collector);

}  // namespace npupipe::wire
