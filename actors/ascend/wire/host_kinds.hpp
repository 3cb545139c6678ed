// Which feed a compact or additional record belongs to. The vendor's collector goes by the name of its type.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "wire/channel.hpp"
#include "wire/host_records.hpp"

namespace npupipe::wire {

struct HostKind {
    std::string_view name;
    std::uint16_t level;  ///< with the usual number, for a type whose name was never seen
    std::uint32_t type;
    Feed feed;
    bool is_compact;
};

inline constexpr auto host_kinds = std::to_array<HostKind>({
    {"task_track", level::runtime, 802, Feed::task_track, true},
    {"capture_stream_info", level::runtime, 803, Feed::capture_stream_info, true},
    {"expand_stream_spec", level::runtime, 804, Feed::expand_stream_spec, true},
    {"capture_op_info", level::runtime, 805, Feed::capture_op_info, false},
    {"dpu_track", level::runtime, 806, Feed::xpu_run, true},
    {"node_basic_info", level::node, 0, Feed::node_basic_info, true},
    {"tensor_info", level::node, 1, Feed::tensor_info, false},
    {"fusion_op_info", level::node, 2, Feed::fusion_op_info, false},
    {"context_id_info", level::node, 4, Feed::context_id_info, false},
    {"task_memory_info", level::node, 6, Feed::task_memory, false},
    {"hccl_op_info", level::node, 10, Feed::hccl_op_info, true},
    {"hccl_info", level::communication, 0, Feed::hccl_info, false},
    {"context_id_info", level::communication, 4, Feed::context_id_info, false},
    {"graph_id_map", level::model, 0, Feed::graph_id_map, false},
    {"msproftx", 20500, 0, Feed::tx, false},
});

/// Whether its records have the larger of the two fixed sizes.
constexpr bool is_additional(Feed feed) {
    return std::any_of(host_kinds.begin(), host_kinds.end(),
                       [&](const HostKind& kind) { return kind.feed == feed && !kind.is_compact; });
}

/// Null for a kind that is not read.
constexpr const HostKind* find_host_kind(const Header& header, std::string_view name) {
    for (const HostKind& kind : host_kinds) {
        if (name.empty() ? kind.level == header.level && kind.type == header.type : kind.name == name) return &kind;
    }
    return nullptr;
}

}  // namespace npupipe::wire
