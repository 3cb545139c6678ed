// Finds the profiles that look inside kernels: the output of PyPTO, and that of `msprof op`.
#pragma once

#include <filesystem>
#include <optional>

#include "profiles/found_profile.hpp"

namespace npupipe::api {

/// Nothing unless the folder itself is such an output.
std::optional<FoundProfile> profile_of_kernels(const std::filesystem::path& folder);

/// The output that a file is a part of. Such a file needs the others in its folder.
std::optional<FoundProfile> profile_around(const std::filesystem::path& file);

}  // namespace npupipe::api
