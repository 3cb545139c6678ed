// Finds PyPTO's files in its output folder, or its records in a capture.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/metadata.hpp"

namespace npupipe::actors {

/// Of one device. A path is empty if there is no such file.
struct PyptoFiles {
    std::uint32_t device = 0;
    std::optional<DeviceInfo> anchor;  ///< if the device is a capture's
    const wire::Chip* chip = nullptr;  ///< if the device is a capture's
    std::filesystem::path tasks;
    std::filesystem::path topology;
    std::filesystem::path swimlane;  ///< PyPTO 3 has this in place of `tasks`
    std::filesystem::path kernel_names;
    std::vector<std::filesystem::path> stages;
    std::string reports;  ///< aicpu.data, less its ".slice_<k>"
    std::set<std::uint32_t> report_slices;
};

/// Throws std::system_error, naming the file.
std::ifstream open_input(const std::string& path);

/// Whether a file has the name of one with the times of leaf tasks, in any release.
bool is_named_as_core_tasks(const std::filesystem::path& file);

/// Whether the folder itself has times or counters of PyPTO's, or is a capture that has.
bool has_core_records(const std::filesystem::path& folder);

/// `path` is such a folder, or a folder above exactly one. Throws std::runtime_error with the path and the cause.
std::vector<PyptoFiles> list_pypto_files(const std::filesystem::path& path);

}  // namespace npupipe::actors
