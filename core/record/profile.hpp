// The record that opens a run: what is known of a profile, whatever chip it is from and whatever form it was read in.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "engine/outlet.hpp"
#include "record/parallel_layout.hpp"
#include "record/pipe_use.hpp"

namespace npupipe::actors {

/// A number is 0 where it is unknown.
struct ProfiledDevice {
    std::uint32_t id = 0;
    std::int64_t start_ns = 0;  ///< when its collection began
    CoreCapacity capacity;
};

/// How the profiler was set up, as far as the profile says. Advice must not ask for what is set already.
struct ProfilerSettings {
    std::optional<std::uint32_t> level;
    std::optional<bool> has_cpu_activity;
    std::optional<bool> has_schedule;
    std::optional<bool> records_shapes;
    core::Name metric_group = nullptr;  ///< such as "PipeUtilization"
    ParallelLayout layout;
};

/// A figure of the L2 cache, as a weight for each counter of an L2Counters record.
using L2Formula = std::optional<std::array<std::int8_t, 8>>;

/// The ways in which the vendor's tables differ from chip to chip.
struct TableRules {
    bool lists_calls_before_start = true;
    bool leaves_absent_times_empty = true;  ///< otherwise step_trace has 0 there
    bool has_process_wide_ids = false;      ///< a TaskTag then has no stream
    L2Formula l2_requests;
    L2Formula l2_hits;
    L2Formula l2_victims;
};

/// What analyses know of a profile, besides the public npupipe_capture.
struct Profile {
    core::Name origin = nullptr;  ///< its path, for messages
    std::span<const ProfiledDevice> devices;
    ProfilerSettings settings;
    PipeCounterSets pipe_counters{};
    TableRules rules;
    bool is_cut_by_time = false;    ///< a filter keeps, or leaves out, a window of time
    bool has_lone_kernels = false;  ///< each kernel was measured by itself, as `msprof op` does

    /// Of a device that the profile does not list, nothing is known but its id.
    ProfiledDevice device(std::uint32_t id) const {
        for (const ProfiledDevice& listed : devices) {
            if (listed.id == id) return listed;
        }
        return {id};
    }
};

/// What only the decoders of a raw capture need. Their layer defines it.
struct CaptureInfo;

/// Sinks see the public part, and step over the rest.
struct CaptureRecord {
    static constexpr core::Kind kind = NPUPIPE_KIND_CAPTURE;

    npupipe_capture capture;
    Profile profile;
    const std::shared_ptr<const CaptureInfo>* info = nullptr;  ///< null unless the profile is a raw capture
};

/// Sends the record. It copies the profile's devices and the capture's metrics, and fills in the capture's devices.
/// Whatever else the record points to must be interned, or be kept alive by `owner`.
void emit_profile(CaptureRecord record, core::Outlet& outlet, std::shared_ptr<const void> owner = nullptr);

}  // namespace npupipe::actors
