#include "record/profiler_info.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>

#include "support/parsing.hpp"
#include "support/torch_settings.hpp"

namespace npupipe::actors {

ProfilerSettings ProfilerInfo::settings(core::Names& names) const {
    ProfilerSettings result;
    result.level = level;
    result.layout = layout;
    result.has_cpu_activity = has_cpu_activity;
    result.has_schedule = has_schedule;
    result.records_shapes = records_shapes;
    if (!metric_group.empty()) result.metric_group = names.intern(metric_group);
    return result;
}

namespace {

/// Older releases have one type as text, and newer ones a list.
std::vector<std::string> export_types_of(const boost::json::value& types) {
    std::vector<std::string> names;
    for (const boost::json::value& type : types.is_array() ? types.get_array() : boost::json::array(1, types))
        names.emplace_back(type.is_string() ? std::string_view{type.get_string()} : "");
    return names;
}

}  // namespace

std::optional<ProfilerInfo> read_profiler_info(std::string_view text) {
    namespace json = boost::json;
    boost::system::error_code error;
    const json::value root =
        json::parse(text::without_bom(text), error, {}, {.allow_trailing_commas = true, .allow_invalid_utf8 = true});
    if (!root.is_object()) return std::nullopt;
    const auto find = [&](std::string_view key) { return root.find_pointer(key, error); };
    const auto text_at = [&](std::string_view key) {
        const json::value* value = find(key);
        return value != nullptr && value->is_string() ? std::string_view{value->get_string()} : std::string_view{};
    };

    ProfilerInfo info;
    constexpr std::string_view level_word = "Level";
    const std::string_view level = text_at("/config/experimental_config/_profiler_level");
    if (level.starts_with(level_word)) info.level = text::number<std::uint32_t>(level.substr(level_word.size()));
    for (const auto& [setting, group] : torch_metric_groups) {
        if (setting == text_at("/config/experimental_config/_aic_metrics")) info.metric_group = group;
    }
    if (const json::value* list = find("/config/common_config/activities"); list != nullptr && list->is_array()) {
        const json::array& all = list->get_array();
        info.has_cpu_activity = std::find(all.begin(), all.end(), json::value("ProfilerActivity.CPU")) != all.end();
    }
    // Without `schedule=`, the file has the attributes of a plain function, which are none.
    if (const json::value* schedule = find("/config/common_config/schedule")) {
        info.has_schedule = schedule->is_object() && !schedule->get_object().empty();
    }
    if (const json::value* flag = find("/config/common_config/record_shapes"); flag != nullptr && flag->is_bool()) {
        info.records_shapes = flag->get_bool();
    }
    info.is_level_none = level == "Level_none";
    const json::value* l2_cache = find("/config/experimental_config/_l2_cache");
    info.records_l2_cache = l2_cache != nullptr && *l2_cache == json::value(true);
    if (const json::value* types = find("/config/experimental_config/_export_type"))
        info.export_types = export_types_of(*types);
    // It is text if it came from the environment.
    if (const json::value* rank = find("/rank_id"); rank != nullptr && rank->is_int64()) {
        info.rank = text::number<std::uint32_t>(std::to_string(rank->get_int64()));
    } else {
        info.rank = text::number<std::uint32_t>(text_at("/rank_id"));
    }
    info.torch_npu_version = text_at("/torch_npu_version");
    info.cann_version = text_at("/cann_version");
    return info;
}

}  // namespace npupipe::actors
