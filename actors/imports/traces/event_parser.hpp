// Parses a piece of a trace's list of events.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/event.hpp"

namespace npupipe::imports {

class EventParser {
public:
    EventParser();
    EventParser(const EventParser&) = delete;
    EventParser& operator=(const EventParser&) = delete;
    ~EventParser();

    /// `list` is a JSON array of objects. Returns false, and keeps no event, if it is anything else.
    /// The events point into the list and into the parser, until either is used again.
    bool parse(std::string& list);
    std::span<const TraceEvent> events() const { return events_; }

private:
    struct Library;

    std::unique_ptr<Library> library_;
    std::vector<TraceEvent> events_;
    std::vector<EventArgument> arguments_;
};

}  // namespace npupipe::imports
