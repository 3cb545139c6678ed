// Reads how torch_npu's profiler was set up, from the profiler_info.json beside a capture or an exported profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/profile.hpp"

namespace npupipe::actors {

/// What the file does not say is left empty.
struct ProfilerInfo {
    std::optional<std::uint32_t> level;
    std::optional<bool> has_cpu_activity;
    std::optional<bool> has_schedule;
    std::optional<bool> records_shapes;
    /// In msprof's spelling, such as "PipeUtilization". It is the group in effect: at level 0, torch_npu resets
    /// `aic_metrics` before it writes the file, so what was asked for is not known.
    std::string_view metric_group;
    bool is_level_none = false;  ///< only the application's marks were recorded
    bool records_l2_cache = false;
    std::vector<std::string> export_types;
    std::optional<std::uint32_t> rank;
    std::string torch_npu_version;
    std::string cann_version;
    ParallelLayout layout;  ///< from the profiler_metadata.json beside it

    ProfilerSettings settings(core::Names& names) const;
};

/// Nothing if the text is not a JSON object.
std::optional<ProfilerInfo> read_profiler_info(std::string_view text);

}  // namespace npupipe::actors
