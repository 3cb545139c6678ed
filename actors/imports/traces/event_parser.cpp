#include "traces/event_parser.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "text/decimal.hpp"

namespace npupipe::imports {
namespace {

namespace ondemand = simdjson::ondemand;

std::string_view without_trailing_blanks(std::string_view token) {
    while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
    return token;
}

/// A member of an object, whose value has not been read yet.
class Member {
public:
    explicit Member(ondemand::field field) : field_{std::move(field)}, token_{field_.value().raw_json_token()} {}

    /// Keys that matter have no escapes, so a key is all that lies between its quotes.
    std::string_view key() const {
        const char* const first = field_.key().raw();
        const char* end = token_.data() - 1;
        while (*end != '"') --end;
        return {first, end};
    }

    bool is_object() const { return token_.starts_with('{'); }
    ondemand::object object() { return field_.value().get_object().value(); }

    /// For numbers, and for strings that hold no escapes.
    std::string_view plain() const {
        const std::string_view token = without_trailing_blanks(token_);
        return token.size() >= 2 && token.front() == '"' ? token.substr(1, token.size() - 2) : token;
    }

    std::string_view text() {
        if (token_.starts_with('"')) {
            const bool has_escapes = std::memchr(token_.data(), '\\', token_.size()) != nullptr;
            return has_escapes ? std::string_view{field_.value().get_string()} : plain();
        }
        if (!token_.starts_with('[')) return plain();
        ondemand::array list = field_.value().get_array();
        return without_trailing_blanks(list.raw_json().value());
    }

    /// Traces give times in microseconds.
    std::int64_t nanoseconds() const {
        if (Decimal usual; read_plain_decimal(plain(), usual)) return usual.scaled(3).value_or(TraceEvent::absent);
        const std::optional<Decimal> number = read_any_decimal(plain());
        return number ? number->scaled(3).value_or(TraceEvent::absent) : TraceEvent::absent;
    }

    /// Older versions of Kineto write such ids as "stream 7". Only the digits count.
    std::uint32_t id() const {
        std::uint32_t value = 0;
        for (const char letter : token_) {
            if (letter >= '0' && letter <= '9') value = value * 10 + (letter - '0');
        }
        return value;
    }

private:
    ondemand::field field_;
    std::string_view token_;  ///< the first one of the value
};

[[gnu::flatten]] void read_event(ondemand::object object, TraceEvent& event, std::vector<EventArgument>& arguments) {
    const std::size_t earlier = arguments.size();
    for (ondemand::field field : object) {
        Member member{field};
        const std::string_view key = member.key();
        if (key == "ph") {
            event.phase = member.plain().empty() ? '\0' : member.plain().front();
        } else if (key == "ts") {
            event.time_ns = member.nanoseconds();
        } else if (key == "id") {
            event.id = member.plain();
        } else if (key == "pid") {
            event.process = member.id();
        } else if (key == "tid") {
            event.thread = member.id();
        } else if (key == "dur") {
            event.duration_ns = member.nanoseconds();
        } else if (key == "cat") {
            event.category = member.plain();
        } else if (key == "name") {
            event.name = member.text();
        } else if (key == "args" && member.is_object()) {
            for (ondemand::field inner : member.object()) {
                Member argument{inner};
                const std::string_view name = argument.key();
                arguments.push_back({name, argument.text()});
            }
        }
    }
    // Only the count is right for now, since the arguments still move as their vector grows.
    event.arguments = std::span{arguments}.subspan(earlier);
}

}  // namespace

struct EventParser::Library {
    ondemand::parser parser;
};

EventParser::EventParser() : library_{std::make_unique<Library>()} {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string& list) {
    events_.clear();
    arguments_.clear();
    const std::size_t size = list.size();
    list.append(simdjson::SIMDJSON_PADDING, '\0');
    bool is_whole = false;
    try {
        ondemand::document document = library_->parser.iterate(list.data(), size, list.size());
        for (ondemand::object object : document.get_array()) read_event(object, events_.emplace_back(), arguments_);
        is_whole = document.current_location().error() == simdjson::OUT_OF_BOUNDS;  // nothing follows the array
    } catch (const simdjson::simdjson_error&) {
        is_whole = false;
    }
    list.resize(size);
    if (!is_whole) events_.clear();
    std::span<const EventArgument> left = arguments_;
    for (TraceEvent& event : events_) {
        event.arguments = left.first(event.arguments.size());
        left = left.subspan(event.arguments.size());
    }
    return is_whole;
}

}  // namespace npupipe::imports
