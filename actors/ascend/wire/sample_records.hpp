// The binary records of the series that a device samples at intervals.
#pragma once

#include <array>
#include <cstdint>

#include "wire/device_records.hpp"

namespace npupipe::wire {

/// What one counter of an HBM stack or of a last-level cache counted since its last sample.
struct EventCount {
    std::uint64_t time_us;  ///< since the device's clock was anchored
    std::uint64_t count;
    std::uint32_t event;
    std::uint32_t part;
};
static_assert(sizeof(EventCount) == 24);

/// The same for HBM in a capture of version 2.0.
struct HbmCount2 {
    std::array<std::uint32_t, 2> unused;
    std::uint32_t event;
    std::uint32_t part;
    std::uint64_t count;
    std::uint64_t unix_ns;
};
static_assert(sizeof(HbmCount2) == 32);

/// The same for a last-level cache in a capture of version 2.0.
struct LlcCount2 {
    std::uint32_t unused;
    std::uint32_t count;
    std::uint32_t event;
    std::uint32_t part;
    std::uint64_t unix_ns;
};
static_assert(sizeof(LlcCount2) == 24);

/// A cache counts eight events: two of traffic, and six that give its hit rate.
using LlcEvents = std::array<std::uint32_t, 8>;
inline constexpr LlcEvents llc_read_events{0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36};
inline constexpr LlcEvents llc_write_events{0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37};

struct DdrCount {
    static constexpr std::uint32_t all_masters = 0xFFFFFFFF;

    std::uint32_t time_us;  ///< as in an EventCount. It wraps after 71 minutes
    std::uint32_t count;
    std::uint32_t event;  ///< 0 for reads
    std::uint32_t controller;
    std::uint32_t master;
};
static_assert(sizeof(DdrCount) == 20);

struct PcieSample {
    std::uint64_t monotonic_ns;  ///< of the device
    std::uint32_t device;
    std::array<std::uint32_t, 21> values;
};
static_assert(sizeof(PcieSample) == 96);

struct QosSample {
    std::array<std::uint32_t, 4> unused;
    std::uint64_t time;                      ///< device ticks
    std::array<std::uint32_t, 10> mb_per_s;  ///< for each of the events that sample.json lists
};
static_assert(sizeof(QosSample) == 64);

/// A record of the scheduler's own sampling. Its header's function says what the words are.
struct SocSample {
    enum Function : std::uint8_t { qos = 24, sio, accelerator, chip_link, levels, low_power };
    /// The two kinds of `chip_link`, in the place of the header's SQE type.
    enum Link : std::uint8_t { pcie_link = 34, pa_link = 63 };

    DeviceHeader header;
    std::uint64_t time;  ///< device ticks
    std::uint16_t padding;
    std::uint16_t part;
    std::array<std::uint32_t, 3> unused;
    std::array<std::uint32_t, 8> words;

    /// Some functions have values of 64 bits.
    constexpr std::uint64_t wide(std::size_t place) const {
        return std::uint64_t{words[2 * place + 1]} << 32U | words[2 * place];
    }
};
static_assert(sizeof(SocSample) == 64);

}  // namespace npupipe::wire
