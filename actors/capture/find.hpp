// Finds captures on disk.
#pragma once

#include <filesystem>
#include <vector>

namespace npupipe::actors {

/// Returns `path` if it is a capture, or else the captures below it, sorted. There is at least one: otherwise it throws
/// std::runtime_error with the cause.
std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path);

}  // namespace npupipe::actors
