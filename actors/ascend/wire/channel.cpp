#include "wire/channel.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace npupipe::wire {
namespace {

struct FeedName {
    Feed feed;
    std::string_view name;
};

constexpr std::array<FeedName, 30> feed_names{{
    {Feed::api, "api_event.data"},
    {Feed::task_track, "compact.task_track"},
    {Feed::node_basic_info, "compact.node_basic_info"},
    {Feed::tensor_info, "additional.tensor_info"},
    {Feed::context_id_info, "additional.context_id_info"},
    {Feed::capture_stream_info, "compact.capture_stream_info"},
    {Feed::capture_op_info, "additional.capture_op_info"},
    {Feed::variable_capture_op_info, "variable.capture_op_info"},
    {Feed::xpu_run, "compact.dpu_track"},
    {Feed::expand_stream_spec, "compact.expand_stream_spec"},
    {Feed::hash_dictionary, "additional.hash_dic"},
    {Feed::type_dictionary, "additional.type_info_dic"},
    {Feed::hccl_op_info, "compact.hccl_op_info"},
    {Feed::hccl_info, "additional.hccl_info"},
    {Feed::tx, "additional.msproftx"},
    {Feed::fusion_op_info, "additional.fusion_op_info"},
    {Feed::graph_id_map, "additional.graph_id_map"},
    {Feed::task_memory, "additional.task_memory_info"},
    {Feed::torch_ranges, "torch.op_range"},
    {Feed::torch_marks, "torch.op_mark"},
    {Feed::soc_log, "stars_soc.data"},
    {Feed::ts_track, "ts_track.data"},
    {Feed::pmu, "ffts_profile.data"},
    // Newer toolkits write lpmInfoConv instead. The vendor's tables ignore that file, and use the rated frequency.
    {Feed::frequency, "lpmFreqConv.data"},
    {Feed::l2_cache, "l2_cache.data"},
    {Feed::soc_pmu, "socpmu.data"},
    {Feed::ai_cpu, "aicpu.data"},
    {Feed::module_memory, "npu_module_mem.data"},
    {Feed::device_memory, "npu_mem.data"},
    {Feed::app_memory, "npu_mem.app"},
}};

}  // namespace

std::string path_of(const Channel& channel) {
    const std::string_view name = feed_names.at(static_cast<std::size_t>(channel.feed)).name;
    if (is_device_feed(channel.feed)) return fmt::format("device_{0}/data/{1}.{0}", channel.device, name);
    if (is_torch_feed(channel.feed)) return fmt::format("../FRAMEWORK/{}", name);
    return fmt::format("host/data/{}.{}", channel.aging ? "aging" : "unaging", name);
}

std::optional<Channel> channel_at(std::string_view path) {
    std::uint32_t device = 0;
    const std::string_view last_part = path.substr(path.rfind('.') + 1);
    std::from_chars(last_part.begin(), last_part.end(), device);
    const bool aging = path.starts_with("host/data/aging.");
    for (const FeedName& known : feed_names) {
        const Channel channel{known.feed, aging, is_device_feed(known.feed) ? device : 0};
        if (path_of(channel) == path) return channel;
    }
    return std::nullopt;
}

}  // namespace npupipe::wire
