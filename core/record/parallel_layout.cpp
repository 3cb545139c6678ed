#include "record/parallel_layout.hpp"

#include <boost/json/parse.hpp>
#include <string>

#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// The most that a merge takes.
constexpr std::int64_t max_ranks_in_layout = 1 << 20;

std::optional<std::uint32_t> layout_number(const boost::json::value& root, std::string_view pointer) {
    boost::system::error_code absent;
    const boost::json::value* value = root.find_pointer(pointer, absent);
    if (value == nullptr) return std::nullopt;
    const std::int64_t number = value->is_string()  ? text::number<std::int64_t>(value->get_string()).value_or(-1)
                                : value->is_int64() ? value->get_int64()
                                                    : -1;
    if (number < 0 || number > max_ranks_in_layout) return std::nullopt;
    return static_cast<std::uint32_t>(number);
}

/// torch_npu lists each group that the rank has used, under the role that the framework gave it.
void read_layout_group(const boost::json::value& group, ParallelLayout& layout) {
    boost::system::error_code absent;
    const boost::json::value* role = group.find_pointer("/group_name", absent);
    const boost::json::value* ranks = group.find_pointer("/global_ranks", absent);
    if (role == nullptr || ranks == nullptr || !ranks->is_array()) return;
    if (std::ssize(ranks->get_array()) > max_ranks_in_layout) return;
    const auto size = static_cast<std::uint32_t>(ranks->get_array().size());
    if (*role == "default_group") layout.ranks = size;
    if (*role == "tp") layout.tensor = size;
    if (*role == "dp") layout.data = size;
    if (*role == "cp") layout.context = size;
    if (*role == "ep" || *role == "exp") layout.expert = size;
    if (*role != "pp") return;
    layout.pipeline = size;
    layout.stage = layout_number(group, "/group_rank");
}

}  // namespace

ParallelLayout read_parallel_layout(std::string_view text) {
    boost::system::error_code error;
    const boost::json::value root = boost::json::parse(text::without_bom(text), error, {},
                                                       {.allow_trailing_commas = true, .allow_invalid_utf8 = true});
    ParallelLayout layout;
    if (error) return layout;
    if (const auto* groups = root.find_pointer("/parallel_group_info", error);
        groups != nullptr && groups->is_object()) {
        for (const auto& group : groups->get_object()) read_layout_group(group.value(), layout);
    }
    const auto take = [&](std::uint32_t& size, const std::string& key) {
        size = layout_number(root, "/distributed_args/" + key).value_or(size);
    };
    take(layout.ranks, "world_size");
    take(layout.tensor, "tensor_model_parallel_size");
    take(layout.pipeline, "pipeline_model_parallel_size");
    take(layout.data, "data_parallel_size");
    take(layout.context, "context_parallel_size");
    take(layout.expert, "expert_model_parallel_size");
    // Megatron numbers the ranks stage by stage, unless it is told otherwise.
    const std::optional<std::uint32_t> rank = layout_number(root, "/distributed_args/rank");
    if (!layout.stage && rank && *rank < layout.ranks && layout.pipeline > 0 && layout.ranks % layout.pipeline == 0)
        layout.stage = *rank / (layout.ranks / layout.pipeline);
    return layout;
}

}  // namespace npupipe::actors
