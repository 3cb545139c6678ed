// Reads the values that the events of all kinds of trace have in common.
#pragma once

#include "staging/staging.hpp"
#include "support/parsing.hpp"
#include "traces/event.hpp"

namespace npupipe::imports {

/// NPUPIPE_NONE for a text that is no such number.
inline std::uint32_t id_from(std::string_view text) { return text::number<std::uint32_t>(text).value_or(NPUPIPE_NONE); }

/// Profiles count their calls from 0, and write -1 for none. Here they count from 1, and 0 is none.
inline std::uint64_t correlation_from(std::string_view text) {
    const std::uint32_t id = id_from(text);
    return id == NPUPIPE_NONE ? 0 : std::uint64_t{id} + 1;
}

/// The event's times must be plausible.
inline HostRange range_of(const TraceEvent& event) {
    return {event.time_ns, event.time_ns + event.duration_ns, event.thread};
}

inline npupipe_task task_of(const TraceEvent& event) {
    npupipe_task task = blank_task;
    task.start_ns = event.time_ns;
    task.end_ns = event.time_ns + event.duration_ns;
    return task;
}

}  // namespace npupipe::imports
