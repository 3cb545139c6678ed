// Streams PyPTO's two kinds of JSON file, which have one shape: an array of lanes, each with an array of tasks.
#pragma once

#include <boost/system/error_code.hpp>
#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::actors {

/// A key that is absent is empty here. One whose value is no whole number of 63 bits reads as negative.
struct JsonSync {
    std::optional<std::int64_t> index;
    std::optional<std::int64_t> time;
    std::string type;
};

struct JsonTask {
    std::optional<std::int64_t> device_task;
    std::optional<std::int64_t> task_id;
    std::optional<std::int64_t> leaf;
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> end;
    std::string name;
    std::vector<JsonSync> syncs;
};

struct JsonLane {
    std::optional<std::int64_t> block;
    std::optional<std::int64_t> ticks_per_us;
    std::string type;
    std::vector<JsonTask> tasks;
};

/// Gives a piece of text to a parser. Returns how much of it was used, or nothing if the parser was done already.
using WriteJson =
    std::function<std::optional<std::size_t>(bool has_more, std::string_view piece, boost::system::error_code& error)>;
/// Returns what is wrong with the text, if anything.
std::string feed_json(std::istream& text, const WriteJson& write);

/// Returns what is wrong with the text, if anything. The lane in which it breaks off is delivered with its whole tasks.
/// Throws std::length_error past `max_core_entries`.
std::string read_json_lanes(std::istream& text, const std::function<void(const JsonLane&)>& deliver);

}  // namespace npupipe::actors
