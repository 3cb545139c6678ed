#include "tables/settings.hpp"

#include <algorithm>
#include <array>

#include "text/input_file.hpp"
#include "text/small_json.hpp"

namespace npupipe::imports {
namespace {

/// Empty if it cannot be read.
std::string text_of_settings(const std::filesystem::path& path) {
    constexpr std::size_t max_bytes = 16 << 20;
    std::string text;
    if (path.empty()) return text;
    try {
        InputFile file{path};
        for (std::string more; text.size() < max_bytes && !(more = file.read(65536)).empty();) text += more;
    } catch (const std::runtime_error&) {
        text.clear();
    }
    return text;
}

std::string metric_group_of(std::string_view setting) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> groups{{
        {"ACL_AICORE_PIPE_UTILIZATION", "PipeUtilization"},
        {"ACL_AICORE_ARITHMETIC_UTILIZATION", "ArithmeticUtilization"},
        {"ACL_AICORE_MEMORY_BANDWIDTH", "Memory"},
        {"ACL_AICORE_L0B_AND_WIDTH", "MemoryL0"},
        {"ACL_AICORE_MEMORY_UB", "MemoryUB"},
        {"ACL_AICORE_RESOURCE_CONFLICT_RATIO", "ResourceConflictRatio"},
        {"ACL_AICORE_L2_CACHE", "L2Cache"},
        {"ACL_AICORE_MEMORY_ACCESS", "MemoryAccess"},
    }};
    const auto* found =
        std::find_if(groups.begin(), groups.end(), [&](const auto& group) { return group.first == setting; });
    return found == groups.end() ? "" : std::string{found->second};
}

}  // namespace

TorchSettings read_settings(const std::filesystem::path& info_file, const std::filesystem::path& metadata_file) {
    TorchSettings settings;
    const std::string metadata_text = text_of_settings(metadata_file);
    const SmallJson info{text_of_settings(info_file)};
    const SmallJson metadata{metadata_text};
    if (!info_file.empty() && !info.is_valid()) settings.unreadable.push_back(info_file);
    if (!metadata_file.empty() && !metadata.is_valid()) settings.unreadable.push_back(metadata_file);

    constexpr std::string_view ranked = "profiler_info_";
    const std::string stem = info_file.stem();
    settings.rank = info.id("/rank_id");
    if (!settings.rank && stem.starts_with(ranked))
        settings.rank = text::number<std::uint32_t>(stem.substr(ranked.size()));
    if (!settings.rank) settings.rank = metadata.id("/distributed_args/rank");
    settings.layout = actors::read_parallel_layout(metadata_text);

    constexpr std::string_view level_word = "Level";
    const std::string_view level = info.text("/config/experimental_config/_profiler_level");
    if (level.starts_with(level_word)) settings.level = text::number<std::uint32_t>(level.substr(level_word.size()));
    settings.metric_group = metric_group_of(info.text("/config/experimental_config/_aic_metrics"));
    if (const auto* activities = info.find("/config/common_config/activities");
        activities != nullptr && activities->is_array()) {
        const boost::json::array& all = activities->get_array();
        settings.has_cpu_activity = std::count(all.begin(), all.end(), boost::json::value("ProfilerActivity.CPU")) > 0;
    }
    if (const auto* schedule = info.find("/config/common_config/schedule")) {
        settings.has_schedule = schedule->is_object() && !schedule->get_object().empty();
    }
    return settings;
}

}  // namespace npupipe::imports
