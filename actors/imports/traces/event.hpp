// One event of a trace in Chrome's JSON format, with those of its members that some reader needs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace npupipe::imports {

/// A string is given without its quotes and escapes. Any other value is given as it is written.
struct EventArgument {
    std::string_view key;
    std::string_view value;
};

struct TraceEvent {
    /// Stands for a number that is absent or unreadable.
    static constexpr std::int64_t absent = INT64_MIN;

    std::string_view name;
    std::string_view category;
    std::string_view id;
    std::int64_t time_ns = absent;
    std::int64_t duration_ns = absent;
    std::uint32_t process = 0;
    std::uint32_t thread = 0;
    std::span<const EventArgument> arguments;
    char phase = 0;

    /// Empty if it has no such argument.
    std::string_view operator[](std::string_view key) const {
        for (const EventArgument& argument : arguments) {
            if (argument.key == key) return argument.value;
        }
        return {};
    }
};

}  // namespace npupipe::imports
