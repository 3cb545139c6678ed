#include "wire/channel.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <stdexcept>

#include "wire/host_kinds.hpp"

namespace npupipe::wire {
namespace {

/// The feeds that `host_kinds` does not name.
constexpr auto other_names = std::to_array<std::pair<Feed, std::string_view>>({
    {Feed::api, "api_event.data"},
    {Feed::variable_capture_op_info, "variable.capture_op_info"},
    {Feed::hash_dictionary, "additional.hash_dic"},
    {Feed::type_dictionary, "additional.type_info_dic"},
    {Feed::torch_ranges, "torch.op_range"},
    {Feed::torch_marks, "torch.op_mark"},
    {Feed::torch_memory, "torch.memory_usage"},
    {Feed::torch_frame_events, "torch.python_tracer_func"},
    {Feed::torch_frame_names, "torch.python_tracer_hash"},
    {Feed::torch_collections, "torch.gc_record"},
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
    {Feed::hwts_log, "hwts.data"},
    {Feed::hwts_pmu, "aicore.data"},
    {Feed::short_ai_cpu, "DATA_PREPROCESS.AICPU"},
});

std::string name_of(Feed feed) {
    for (const HostKind& kind : host_kinds) {
        if (kind.feed == feed) return fmt::format("{}.{}", kind.is_compact ? "compact" : "additional", kind.type.name);
    }
    for (const auto& [other, name] : other_names) {
        if (other == feed) return std::string{name};
    }
    throw std::out_of_range("there is no such feed");
}

}  // namespace

std::string path_of(const Channel& channel) {
    const std::string name = name_of(channel.feed);
    if (is_device_feed(channel.feed)) return fmt::format("device_{0}/data/{1}.{0}", channel.device, name);
    if (is_torch_feed(channel.feed)) return fmt::format("../FRAMEWORK/{}", name);
    return fmt::format("host/data/{}.{}", channel.aging ? "aging" : "unaging", name);
}

std::optional<Channel> channel_at(std::string_view path) {
    std::uint32_t device = 0;
    const std::string_view last_part = path.substr(path.rfind('.') + 1);
    std::from_chars(last_part.begin(), last_part.end(), device);
    const bool aging = path.starts_with("host/data/aging.");
    for (unsigned number = 0; number <= static_cast<unsigned>(last_feed); ++number) {
        const auto feed = static_cast<Feed>(number);
        const Channel channel{feed, aging, is_device_feed(feed) ? device : 0};
        if (path_of(channel) == path) return channel;
    }
    return std::nullopt;
}

}  // namespace npupipe::wire
