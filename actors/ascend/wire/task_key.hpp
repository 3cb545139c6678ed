// How a device record says which task it is about.
#pragma once

#include <cstdint>

#include "wire/device_records.hpp"

namespace npupipe::wire {

enum class IdEncoding : std::uint8_t {
    plain,
    expanded,      ///< the host reported ExpandStreamSpec: stream ids have 15 bits
    process_wide,  ///< one 32-bit id, and no stream
};

/// The stream of a task whose record names none, until its launch is found.
inline constexpr std::uint16_t unknown_stream = 0xFFFF;

struct TaskKey {
    std::uint32_t id;
    std::uint16_t stream;

    friend bool operator==(const TaskKey&, const TaskKey&) = default;
};

/// Flag bits in the stream word say which bits the two words have exchanged.
constexpr TaskKey task_key(const DeviceHeader& header, IdEncoding encoding) {
    const unsigned stream = header.stream_word;
    const unsigned task = header.task_word;
    if (encoding == IdEncoding::process_wide) return {task << 16U | stream, unknown_stream};

    unsigned exchanged = 0;
    unsigned stream_mask = 0x7FF;
    if (encoding == IdEncoding::expanded) {
        // Placeholders and event records use the top bit for something else.
        const bool may_exchange = header.sqe_type() != 3 && header.sqe_type() != 4;
        if (may_exchange && (stream & 0x8000U) != 0) exchanged = 0x7FFF;
        stream_mask = 0x7FFF;
    } else if ((stream & 0x1000U) != 0) {
        exchanged = 0xE000;
    } else if ((stream & 0x2000U) != 0) {
        exchanged = 0x0FFF;
    }
    return {(task & ~exchanged) | (stream & exchanged),
            static_cast<std::uint16_t>(((stream & ~exchanged) | (task & exchanged)) & stream_mask)};
}

}  // namespace npupipe::wire
