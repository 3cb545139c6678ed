// One sample of a series that the profiler takes at intervals, such as the bandwidth of an HBM stack.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "record/table_records.hpp"

namespace npupipe::actors {

/// Each has a table in analysis/sampling/series_tables.hpp, whose last columns are a sample's values.
enum class Series : std::uint8_t {
    hbm,
    ddr,
    llc,
    pcie,
    hccs,
    nic,
    roce,
    network,
    qos,
    accelerator,
    soc,
    sio,
    chip_link,
    host_cpu,
    host_memory,
};

struct SeriesSample {
    static constexpr core::Kind kind = sample_kind;
    static constexpr std::size_t max_values = 21;
    static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

    Stamp at;
    Series series;
    /// The vendor counts some samples in its averages, but lists them nowhere: those from before profiling started.
    bool is_listed = true;
    std::uint32_t part = 0;  ///< which stack, cache, port or CPU
    Name label = nullptr;
    std::array<double, max_values> values{};
};

/// The vendor's "MB".
inline constexpr double bytes_per_mb = 1 << 20;

/// The places of the values of a sample of a network port. Those of sending follow those of receiving.
namespace port_value {
enum : std::uint8_t { packet_rate, byte_rate, packets, bytes, errors, dropped, use, per_direction };
inline constexpr std::size_t received = 0;
inline constexpr std::size_t sent = per_direction;
inline constexpr std::size_t speed = 2 * std::size_t{per_direction};
/// No column has these: when the host booted, in seconds since the Unix epoch and in ns more.
inline constexpr std::size_t boot_seconds = speed + 1;
inline constexpr std::size_t boot_ns = speed + 2;
}  // namespace port_value

/// A sample of PCIe has a least, a most and a mean value for each of seven kinds of traffic.
namespace pcie_value {
inline constexpr std::size_t per_kind = 3;
inline constexpr std::size_t latency_kind = 3;
/// What the device gives as the least value when there was no traffic. A sample has it as unknown.
inline constexpr std::uint32_t no_least = 0xFFFFF;

/// From the device's bytes per µs to MB/s, or from its ns to µs.
constexpr double in_unit(std::size_t place, double raw) {
    return place / per_kind == latency_kind ? raw / 1000 : raw * 1e6 / bytes_per_mb;
}
}  // namespace pcie_value

}  // namespace npupipe::actors
