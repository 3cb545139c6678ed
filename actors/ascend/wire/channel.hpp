// The byte streams that make up a capture, and their file names.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wire/host_table_records.hpp"

namespace npupipe::wire {

/// What a stream holds.
enum class Feed : std::uint8_t {
    // The host's.
    api,
    task_track,
    node_basic_info,
    tensor_info,
    context_id_info,
    capture_stream_info,
    capture_op_info,
    variable_capture_op_info,
    xpu_run,
    expand_stream_spec,
    hash_dictionary,
    type_dictionary,
    hccl_op_info,
    hccl_info,
    first_host_table,  ///< one for each of HostTableRecords: see `feed_of`
    // torch_npu's, which lie beside the capture and are not sliced.
    torch_ranges = first_host_table + std::tuple_size_v<HostTableRecords>,
    torch_marks,
    // Each device's.
    soc_log,
    ts_track,
    pmu,
    frequency,
    l2_cache,
    soc_pmu,
    ai_cpu,
    module_memory,
    device_memory,
    app_memory,
    // More of torch_npu's. From here on, new feeds go last, because a collector sends the numbers.
    torch_memory,
    torch_frame_events,
    torch_frame_names,
    torch_collections,
    // More of the host's.
    group_streams,
    copy_info,
    attribute_info,
    // More of each device's.
    hwts_log,
    hwts_pmu,
    short_ai_cpu,
};
inline constexpr Feed last_feed = Feed::short_ai_cpu;

/// The feed of one of HostTableRecords.
template <class Record>
inline constexpr Feed feed_of = []<class... All>(const std::tuple<All...>* /*all*/) {
    static_assert((std::is_same_v<Record, All> || ...));
    auto feed = static_cast<unsigned>(Feed::first_host_table);
    static_cast<void>(((std::is_same_v<Record, All> || (++feed, false)) || ...));
    return static_cast<Feed>(feed);
}(static_cast<const HostTableRecords*>(nullptr));

constexpr bool is_host_table_feed(Feed feed) { return feed >= Feed::first_host_table && feed < Feed::torch_ranges; }

constexpr bool is_torch_feed(Feed feed) {
    return feed == Feed::torch_ranges || feed == Feed::torch_marks ||
           (feed >= Feed::torch_memory && feed <= Feed::torch_collections);
}

constexpr bool is_device_feed(Feed feed) {
    return (feed >= Feed::soc_log && feed <= Feed::app_memory) || feed >= Feed::hwts_log;
}

/// Each chip has one feed of each of these two kinds.
constexpr bool is_task_log(Feed feed) { return feed == Feed::soc_log || feed == Feed::hwts_log; }
constexpr bool is_pmu_log(Feed feed) { return feed == Feed::pmu || feed == Feed::hwts_pmu; }

struct Channel {
    Feed feed;
    bool aging = false;  ///< of a host feed: its records describe one execution, and the collector may delete old ones
    std::uint32_t device = 0;  ///< of a device feed

    friend auto operator<=>(const Channel&, const Channel&) = default;  // NOLINT(modernize-use-nullptr): misreads <=>
};

/// The channel's files within a capture, less their ".slice_<k>": "host/data/aging.compact.task_track".
std::string path_of(const Channel& channel);

/// The inverse of `path_of`. Nothing for a kind of file that is not read.
std::optional<Channel> channel_at(std::string_view path);

}  // namespace npupipe::wire
