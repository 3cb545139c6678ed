// Finds the profiles at or below one folder, each in its richest form: raw data first.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "forms/find.hpp"
#include "profiles/found_profile.hpp"

namespace npupipe::api {

/// What one input holds. Its paths may lie in a scratch folder.
struct Findings {
    std::vector<FoundProfile> profiles;
    std::vector<std::string> notes;
    std::vector<std::string> unread;  ///< for each thing that is known but is no profile, a sentence that names it
    std::vector<std::filesystem::path> archives;
    std::vector<std::uint32_t> ranks_without_data;

    void add(const imports::FoundProfile& exported);
    void add(const std::vector<imports::Unread>& things);
};

inline constexpr int max_folder_depth = 8;

/// Throws std::filesystem::filesystem_error if the folder itself cannot be read.
Findings walk_folder(const std::filesystem::path& folder);

/// The capture that the vendor made this output folder, or this file in one, from. Empty if it is not there.
std::filesystem::path raw_data_beside(const std::filesystem::path& exported);

}  // namespace npupipe::api
