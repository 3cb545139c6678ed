// The field numbers and enum values that the sink uses, from Perfetto's perfetto_trace.proto.
#pragma once

#include <cstdint>

namespace npupipe::perfetto {

enum class Trace : std::uint32_t { packet = 1 };

enum class TracePacket : std::uint32_t {
    clock_snapshot = 6,
    timestamp = 8,
    trusted_packet_sequence_id = 10,
    track_event = 11,
    interned_data = 12,
    sequence_flags = 13,
    compressed_packets = 50,
    track_descriptor = 60,
    first_packet_on_sequence = 87,
    trace_attributes = 126,
};
inline constexpr std::uint32_t incremental_state_cleared = 1;
inline constexpr std::uint32_t needs_incremental_state = 2;

enum class ClockSnapshot : std::uint32_t { clocks = 1, primary_trace_clock = 2 };
enum class Clock : std::uint32_t { clock_id = 1, timestamp = 2 };
inline constexpr std::int32_t realtime_clock = 1;

enum class TraceAttributes : std::uint32_t { attribute = 1 };
enum class Attribute : std::uint32_t { key = 1, long_value = 2, string_value = 3 };

enum class TrackDescriptor : std::uint32_t {
    uuid = 1,
    name = 2,
    parent_uuid = 5,
    counter = 8,
    child_ordering = 11,
    sibling_order_rank = 12,
};
inline constexpr std::int32_t explicit_ordering = 3;

enum class CounterDescriptor : std::uint32_t { unit_name = 6 };

enum class TrackEvent : std::uint32_t {
    category_iids = 3,
    debug_annotations = 4,
    type = 9,
    name_iid = 10,
    track_uuid = 11,
    double_counter_value = 44,
    flow_ids = 47,
    terminating_flow_ids = 48,
};
enum class EventType : std::int32_t { slice_begin = 1, slice_end = 2, instant = 3, counter = 4 };

enum class DebugAnnotation : std::uint32_t { name_iid = 1, int_value = 4, double_value = 5, string_value_iid = 17 };

enum class InternedData : std::uint32_t {
    event_categories = 1,
    event_names = 2,
    debug_annotation_names = 3,
    debug_annotation_string_values = 29,
};
/// An entry of any of those four.
enum class InternedEntry : std::uint32_t { iid = 1, text = 2 };

}  // namespace npupipe::perfetto
