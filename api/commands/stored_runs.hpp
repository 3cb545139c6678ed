// Finds the summaries in folders that `export` wrote. Where there is a manifest, it says what belongs to the run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace npupipe::api {

/// The summary of the run that the folder itself holds, if there is one.
std::optional<std::filesystem::path> own_summary(const std::filesystem::path& folder,
                                                 std::vector<std::string>& warnings);

/// The summaries in its subfolders.
std::vector<std::filesystem::path> inner_summaries(const std::filesystem::path& folder,
                                                   std::vector<std::string>& warnings);

}  // namespace npupipe::api
