// Recognises the folder of a rank whose profiler left no data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "support/parsing.hpp"

namespace npupipe::api {

/// torch_npu writes a profiler_info_<rank>.json into each rank's folder, also if nothing else gets there.
inline std::optional<std::uint32_t> rank_named_in(const std::filesystem::path& folder) {
    constexpr std::string_view prefix = "profiler_info_";
    std::error_code unlisted;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator{folder, unlisted}) {
        const std::string stem = file.stem();
        if (!stem.starts_with(prefix) || file.extension() != ".json") continue;
        if (const auto rank = text::number<std::uint32_t>(std::string_view{stem}.substr(prefix.size()))) return rank;
    }
    return std::nullopt;
}

}  // namespace npupipe::api
