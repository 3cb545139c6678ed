// Recognises the folder of a rank whose profiler left no data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "profiles/folder_walk.hpp"
#include "support/parsing.hpp"

namespace npupipe::api {

/// By its profiler_info_<rank>.json, or else by a name such as "dp0_pp0_tp3_rank3_1234_20260101_ascend_pt".
inline std::optional<std::uint32_t> rank_of_folder(const std::filesystem::path& folder) {
    const auto number_after = [](std::string_view name, std::string_view word) -> std::optional<std::uint32_t> {
        const std::size_t at = name.rfind(word);
        if (at == std::string_view::npos) return std::nullopt;
        name.remove_prefix(at + word.size());
        if (name.starts_with('_')) name.remove_prefix(1);
        return text::number<std::uint32_t>(name.substr(0, name.find_first_of("_.")));
    };
    std::error_code unlisted;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator{folder, unlisted}) {
        if (const auto rank = number_after(file.filename().native(), "profiler_info");
            rank && file.extension() == ".json")
            return rank;
    }
    return folder.native().ends_with("_ascend_pt") ? number_after(folder.filename().native(), "rank") : std::nullopt;
}

/// For a folder in which no profile was found.
inline void note_if_rank_without_data(const std::filesystem::path& folder, Findings& found) {
    if (const std::optional<std::uint32_t> rank = rank_of_folder(folder)) {
        found.ranks_without_data.push_back(*rank);
        found.notes.push_back("rank " + std::to_string(*rank) + " is missing: its folder " + folder.string() +
                              " holds no data of a device");
    } else if (folder.native().ends_with("_ascend_pt")) {
        found.notes.push_back(folder.string() + " is left out, because it holds no data of a device");
    }
}

}  // namespace npupipe::api
