// Finds captures on disk.
#pragma once

#include <filesystem>
#include <vector>

namespace npupipe::actors {

/// Goes by content, since people rename these folders.
bool is_capture(const std::filesystem::path& folder);

/// Returns `path` if it passes the test, or else the folders below it that do, sorted. It does not look inside
/// captures. Throws std::runtime_error with the cause if `path` is no folder that can be read.
std::vector<std::filesystem::path> find_folders(const std::filesystem::path& path,
                                                bool (*is_wanted)(const std::filesystem::path& folder));

/// Returns `path` if it is a capture, or else the captures below it, sorted. There is at least one: otherwise it throws
/// std::runtime_error with the cause.
std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path);

}  // namespace npupipe::actors
