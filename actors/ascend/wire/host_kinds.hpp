// Which feed a compact or additional record belongs to. The vendor's collector goes by the name of its type.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "wire/channel.hpp"
#include "wire/host_records.hpp"

namespace npupipe::wire {

struct HostKind {
    HostType type;
    Feed feed;
    bool is_compact;  ///< its records have 64 bytes, and not 256
};

inline constexpr auto host_kinds = []<class... Records>(const std::tuple<Records...>* /*all*/) {
    return std::to_array<HostKind>({
        {{"memcpy_info", level::runtime, 801}, Feed::copy_info, true},
        {{"task_track", level::runtime, 802}, Feed::task_track, true},
        {{"capture_stream_info", level::runtime, 803}, Feed::capture_stream_info, true},
        {{"expand_stream_spec", level::runtime, 804}, Feed::expand_stream_spec, true},
        {{"capture_op_info", level::runtime, 805}, Feed::capture_op_info, false},
        {{"dpu_track", level::runtime, 806}, Feed::xpu_run, true},
        {{"node_basic_info", level::node, 0}, Feed::node_basic_info, true},
        {{"tensor_info", level::node, 1}, Feed::tensor_info, false},
        {{"context_id_info", level::node, 4}, Feed::context_id_info, false},
        {{"node_attr_info", level::node, 9}, Feed::attribute_info, true},
        {{"hccl_op_info", level::node, 10}, Feed::hccl_op_info, true},
        {{"mc2_comm_info", level::node, 12}, Feed::group_streams, false},
        {{"hccl_info", level::communication, 0}, Feed::hccl_info, false},
        {{"context_id_info", level::communication, 4}, Feed::context_id_info, false},
        {Records::host_type, feed_of<Records>, sizeof(Records) == sizeof(TaskTrack)}...,
    });
}(static_cast<const HostTableRecords*>(nullptr));

/// Whether its records have the larger of the two fixed sizes.
constexpr bool is_additional(Feed feed) {
    return std::any_of(host_kinds.begin(), host_kinds.end(),
                       [&](const HostKind& kind) { return kind.feed == feed && !kind.is_compact; });
}

/// Whether the live collector sends it.
constexpr bool is_collected(Feed feed) {
    return (feed <= Feed::pmu && !is_torch_feed(feed)) ||
           std::any_of(host_kinds.begin(), host_kinds.end(), [&](const HostKind& kind) { return kind.feed == feed; });
}

/// Null for a kind that is not read.
constexpr const HostKind* find_host_kind(const Header& header, std::string_view name) {
    for (const HostKind& kind : host_kinds) {
        const bool has_number = kind.type.level == header.level && kind.type.number == header.type;
        if (name.empty() ? has_number : kind.type.name == name) return &kind;
    }
    return nullptr;
}

}  // namespace npupipe::wire
