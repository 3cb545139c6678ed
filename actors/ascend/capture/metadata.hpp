// What a capture's metadata files say: the chip, the clocks and the PMU set-up.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/ticks.hpp"
#include "ledger/account.hpp"
#include "record/profiler_info.hpp"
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

/// Something that is wrong with a capture's files, for a source to put into its ledger.
struct Flaw {
    const core::Reason* reason;
    std::string detail;
};

void report(const std::vector<Flaw>& flaws, core::Account& account);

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
    std::vector<Flaw> host_flaws;
    std::vector<Flaw> device_flaws;  ///< those of the devices that were left out, too
    /// Files that sample.json asks for, and that are not there. They are written only once a kernel has run.
    std::multimap<std::uint32_t, std::string> absent_counter_files;  ///< by device
    std::string absent_call_file;                                    ///< the host's file of API calls, if it is absent

    // How the profiler was set up.
    std::optional<std::uint32_t> level;
    std::optional<bool> records_calls;  ///< of the ACL API
    bool records_l2_cache = false;
    std::string metric_group;
    ProfilerInfo torch;

    ProfilerSettings settings(core::Names& names) const;

    /// Null if the capture has no such device.
    const DeviceInfo* device(std::uint32_t id) const {
        for (const DeviceInfo& each : devices) {
            if (each.id == id) return &each;
        }
        return nullptr;
    }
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

/// Where one of the host's files is unusable, a device's copy stands in. Throws std::runtime_error, naming the file and
/// the cause, if there is no such copy. `host_stamp` is the time of any host record, if one is at hand.
CaptureInfo read_metadata(std::string folder, const std::set<std::uint32_t>& devices, const MetadataReader& read,
                          std::optional<Ticks> host_stamp = std::nullopt);

}  // namespace npupipe::actors
