// What a timeline is made of, and the interface of a file format.
//
// A group holds tracks. A track is one or more lanes of the same name, and on a lane no two slices overlap in part.
#pragma once

#include <npupipe/sink.hpp>

#include <cstdint>
#include <span>
#include <string_view>

#include "timeline/text.hpp"

namespace npupipe::timeline {

struct Group {
    std::uint32_t id;        ///< from 1
    std::string_view name;   ///< such as "Ascend Hardware"
    std::string_view place;  ///< such as "NPU 0"; may be empty
    std::int32_t order;
};

struct Lane {
    std::uint64_t id = 0;  ///< from 1
    std::uint32_t group = 0;
    std::uint32_t number = NPUPIPE_NONE;  ///< of the thread or stream whose first lane it is; unique in the group
};

/// What all lanes of a track have in common.
struct Heading {
    std::string_view name;
    std::string_view unit;  ///< only a counter has one
    std::int32_t order;
};

struct Argument {
    enum class Type : std::uint8_t { text, integer, real };

    Text name;
    Type type;
    Text text;
    std::int64_t integer = 0;
    double real = 0;  ///< finite, and meant to three decimals
};

/// The arrows `first`, `first + 1` and so on. An arrow has one start and one end, and its id is below 2^53.
struct Arrows {
    std::uint64_t first = 0;
    std::uint32_t count = 0;
};

/// Arrows below this one lead from a launch to its task. From it on, they lead from a PyTorch operator to its task.
inline constexpr std::uint64_t first_operator_arrow = std::uint64_t{1} << 51U;
/// Arrows from this one on lead from a core task to one that waits for it.
inline constexpr std::uint64_t first_dependency_arrow = std::uint64_t{1} << 52U;

struct Slice {
    Lane lane;
    std::int64_t start_ns;  ///< never negative
    std::int64_t end_ns;    ///< never before the start
    Text category;
    Text name;
    std::span<const Argument> arguments;
    bool is_instant = false;
    Arrows leaving;
    std::span<const std::uint64_t> arriving;
};

/// Gets each group and lane once, before its first use. Slices come in no order of time, but where two on a lane meet
/// at one instant they come as a stack would have them: what ends before what begins, and a parent before its child.
/// If both ends of an arrow are at one instant, its start comes first.
class Writer {
public:
    Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    virtual ~Writer() = default;

    virtual void describe(Capture capture) = 0;
    virtual void declare(const Group& group) = 0;
    virtual void declare(const Lane& lane, const Heading& heading) = 0;
    virtual void write(const Slice& slice) = 0;
    virtual void sample(const Lane& lane, const Heading& heading, std::int64_t time_ns, double value) = 0;

    virtual void flush() = 0;
    virtual void finish(Ending ending) = 0;
};

}  // namespace npupipe::timeline
