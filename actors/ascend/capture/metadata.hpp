// What a capture's metadata files say: the chip, the clocks and the PMU set-up.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/ticks.hpp"
#include "wire/chips.hpp"
#include "wire/pmu_groups.hpp"

namespace npupipe::actors {

struct DeviceInfo {
    std::uint32_t id = 0;
    TickClock clock;
    TickClock host_clock;        ///< anchored with `clock`; the vendor times the memory of modules by it
    std::int64_t start_ns = 0;   ///< when its collection began
    std::int64_t anchor_ns = 0;  ///< when its counter was read
    std::uint32_t rated_mhz = 0;
    std::uint32_t cube_cores = 0;
    std::uint32_t vector_cores = 0;
    std::int64_t end_ns = 0;  ///< when its collection ended; 0 if unknown

    friend bool operator==(const DeviceInfo&, const DeviceInfo&) = default;
};

using wire::PmuSetup;
using wire::PmuSide;

struct CaptureInfo {
    std::string folder;  ///< for messages; empty if the capture is not on disk
    const wire::Chip* chip = nullptr;
    TickClock host_clock;
    TickClock monotonic_clock;  ///< for host times in ns
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;  ///< 0 if unknown
    std::string host_name;
    std::string host_uid;
    std::uint32_t process = 0;
    std::optional<std::uint32_t> rank;
    bool has_details = false;     ///< profiled at level 1 or above
    std::optional<PmuSetup> pmu;  ///< if there are counters for each task
    std::vector<std::uint16_t> l2_events;
    bool has_long_sample_times = false;
    std::string torch_folder;  ///< the one that it lies in, if that is torch_npu's
    std::vector<DeviceInfo> devices;
    std::vector<npupipe_frequency> frequencies;
    std::vector<std::string> unreadable_devices;   ///< why each of the others was left out
    std::vector<std::string> unreadable_settings;  ///< why each such sample.json was passed over

    /// Null if the capture has no such device.
    const DeviceInfo* device(std::uint32_t id) const;
    /// Of a device or, with NPUPIPE_NONE, of the host. A live capture's clocks follow their counters' drift.
    void set_clock(std::uint32_t id, const TickClock& clock);
    /// A path within the capture, as a message should show it.
    std::string locate(std::string_view path) const;
};

/// The N of a folder called "device_N".
std::optional<std::uint32_t> device_of_folder(std::string_view name);

inline constexpr std::size_t max_metadata_bytes = 4 << 20;

/// Returns the text of a file within the capture. Throws std::runtime_error with the cause, less the file's name.
using MetadataReader = std::function<std::string(const std::string& path)>;

/// Throws std::runtime_error, naming the file and the cause, if the host's metadata is unusable.
CaptureInfo read_metadata(std::string folder, const std::set<std::uint32_t>& devices, const MetadataReader& read);

}  // namespace npupipe::actors
