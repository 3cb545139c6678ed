// The byte streams that make up a capture, and their file names.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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
    // Each device's.
    soc_log,
    ts_track,
    pmu,
    frequency,
};

constexpr bool is_device_feed(Feed feed) { return feed >= Feed::soc_log; }

struct Channel {
    Feed feed;
    bool aging = false;        ///< of a host feed: its records describe one execution, not something that stays
    std::uint32_t device = 0;  ///< of a device feed

    friend auto operator<=>(const Channel&, const Channel&) = default;  // NOLINT(modernize-use-nullptr): misreads <=>
};

/// The channel's files within a capture, less their ".slice_<k>": "host/data/aging.compact.task_track".
std::string path_of(const Channel& channel);

/// The inverse of `path_of`. Nothing for a kind of file that is not read.
std::optional<Channel> channel_at(std::string_view path);

}  // namespace npupipe::wire
