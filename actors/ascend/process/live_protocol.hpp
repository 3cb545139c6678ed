// What a collector and the `live` source say to each other over a stream socket. Both are of one release, on one host.
// Times are CLOCK_MONOTONIC_RAW in ns: its rate is steady, and it is the same in every process.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <string>

#include "process/driver.hpp"
#include "wire/bytes.hpp"
#include "wire/channel.hpp"

namespace npupipe::wire::live {

inline constexpr std::uint32_t version = 1;
inline constexpr const char* socket_variable = "NPUPIPE_SOCKET";
inline constexpr const char* collector_file = "libnpupipe_collector.so";
inline constexpr std::size_t max_frame_bytes = 32 << 20;
/// In place of a device's number.
inline constexpr std::uint32_t host = 0xFFFFFFFF;

inline std::int64_t now_ns(clockid_t clock = CLOCK_MONOTONIC_RAW) {
    timespec now{};
    ::clock_gettime(clock, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

enum class Type : std::uint8_t { hello, settings, begin, bracket, data, gap, problem, reached, end };

/// It precedes a message, which is one of the structs below and then any further bytes.
struct Frame {
    std::uint32_t type;
    std::uint32_t bytes;
};

/// The collector's first. With a text, it cannot work, and that says why.
struct Hello {
    static constexpr Type type = Type::hello;

    std::uint32_t protocol = version;
    std::uint32_t process = 0;
    std::uint32_t platform = 0;
    std::uint32_t has_device = 0;  ///< with a text: the process uses an NPU all the same
};

/// The source's only message. It answers the hello, and comes again with each change.
struct Settings {
    static constexpr Type type = Type::settings;

    struct Events {
        std::uint32_t count;
        std::array<std::uint16_t, 10> ids;
    };

    std::uint64_t switches;
    std::array<Events, 2> events;  ///< of the cube cores and the vector cores
    std::uint32_t is_on;
    std::uint32_t is_last;  ///< the collector is to disconnect once it has stopped
};

/// A counter showed `ticks` at some moment between two times.
struct Bracket {
    static constexpr Type type = Type::bracket;

    std::uint64_t ticks;
    std::int64_t earliest_ns;
    std::int64_t latest_ns;
    std::uint64_t hz;  ///< its nominal rate
    std::uint64_t device = host;

    std::int64_t middle_ns() const { return earliest_ns + (latest_ns - earliest_ns) / 2; }
};

/// Opens a session: one stretch of collection in one process.
struct Begin {
    static constexpr Type type = Type::begin;

    struct Device {
        std::uint32_t id;
        std::uint32_t core_mhz;
        std::uint32_t cube_cores;
        std::uint32_t vector_cores;
    };

    std::int64_t time_ns;
    std::int64_t unix_ns;  ///< at the same moment
    Bracket host_clock;
    std::uint32_t host_counts_ticks;
    std::uint32_t driver_version;
    std::int32_t rank;  ///< or -1
    std::uint32_t device_count;
    std::uint64_t is_midway;  ///< the process has had a device without being collected, so tasks may be under way
    std::array<Device, hal::max_devices> devices;  ///< all that the driver lists. Each has a bracket before any data
};

/// A channel, without padding or values that a bool cannot have.
struct ChannelId {
    std::uint8_t feed;
    std::uint8_t aging;
    std::uint16_t device;

    static ChannelId of(const Channel& channel) {
        return {static_cast<std::uint8_t>(channel.feed), channel.aging, static_cast<std::uint16_t>(channel.device)};
    }
    Channel channel() const { return {static_cast<Feed>(feed), aging != 0, device}; }
};

/// The channel's next bytes follow.
struct Data {
    static constexpr Type type = Type::data;

    ChannelId id;
};

/// What follows on the channel does not continue what came before: records were dropped, or it was started anew.
struct Gap {
    static constexpr Type type = Type::gap;

    ChannelId id;
    std::uint32_t has_lost;
};

/// Something to be counted. A text with the particulars follows.
struct Problem {
    static constexpr Type type = Type::problem;
    enum class What : std::uint32_t { queue_full, link_full, channel_failed, read_failed, clock_failed, unknown_kind };

    std::uint64_t count;
    What what;
    std::uint32_t device;
};

/// Ends each pass of the collector. All records up to this time have been sent, but for stragglers.
struct Reached {
    static constexpr Type type = Type::reached;

    std::int64_t time_ns;
};

struct End {
    static constexpr Type type = Type::end;

    std::int64_t time_ns;
    /// The settings that ended it, if it was not the process's own end. The source cannot tell: it may read this late.
    std::uint32_t was_off;
    std::uint32_t was_last;
};

template <class Message>
void append(std::string& out, const Message& message, std::string_view rest = {}) {
    const Frame frame{static_cast<std::uint32_t>(Message::type),
                      static_cast<std::uint32_t>(sizeof message + rest.size())};
    out.append(reinterpret_cast<const char*>(&frame), sizeof frame);
    out.append(reinterpret_cast<const char*>(&message), sizeof message);
    out.append(rest);
}

}  // namespace npupipe::wire::live
