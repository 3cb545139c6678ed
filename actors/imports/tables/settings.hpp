// Reads torch_npu's profiler_info.json and profiler_metadata.json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "record/parallel_layout.hpp"

namespace npupipe::imports {

/// What the files do not say is left empty.
struct TorchSettings {
    std::optional<std::uint32_t> rank;
    actors::ParallelLayout layout;
    std::optional<std::uint32_t> level;
    std::optional<bool> has_cpu_activity;
    std::optional<bool> has_schedule;
    std::string metric_group;  ///< in msprof's spelling, such as "PipeUtilization"
    std::vector<std::filesystem::path> unreadable;
};

/// Either path may be empty. It does not throw.
TorchSettings read_settings(const std::filesystem::path& info_file, const std::filesystem::path& metadata_file);

}  // namespace npupipe::imports
