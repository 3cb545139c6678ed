// Streams the events of a trace file of any size, and keeps the whole ones of a file that is damaged.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "text/input_file.hpp"
#include "traces/event.hpp"

namespace npupipe::imports {

/// The limit on one event, and on all that an object holds besides its `traceEvents`.
inline constexpr std::size_t max_event_bytes = 16 << 20;

struct TraceOutline {
    /// The file's object as JSON, with no events in it. It is empty if the file is a bare array.
    std::string properties;
    bool is_cut_short = false;
    std::uint64_t corrupt_events = 0;
};

/// The file is a JSON array of events, or an object that has one as `traceEvents`. The function gets them in order.
/// A second thread helps with the parsing, in pieces of about `piece_bytes`.
TraceOutline read_trace_file(InputFile& file, const std::function<void(std::span<const TraceEvent>)>& take,
                             std::size_t piece_bytes = 256 << 10);

}  // namespace npupipe::imports
