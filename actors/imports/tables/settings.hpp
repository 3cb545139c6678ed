// Reads torch_npu's profiler_info.json and profiler_metadata.json.
#pragma once

#include <filesystem>
#include <vector>

#include "record/profiler_info.hpp"

namespace npupipe::imports {

struct TorchSettings : actors::ProfilerInfo {
    std::vector<std::filesystem::path> unreadable;
};

/// Either path may be empty. It does not throw.
TorchSettings read_settings(const std::filesystem::path& info_file, const std::filesystem::path& metadata_file);

}  // namespace npupipe::imports
