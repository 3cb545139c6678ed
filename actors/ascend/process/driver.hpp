// The interface of the driver, libascend_hal.so, as far as profiling needs it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace npupipe::wire::hal {

inline constexpr const char* library = "libascend_hal.so";
inline constexpr std::uint32_t max_devices = 64;
/// Of a channel's ring on the host. The driver writes to it without a check for room.
inline constexpr std::size_t ring_bytes = (4 << 20) - (4 << 10);

namespace channel {
inline constexpr std::uint32_t ts_track = 44;
inline constexpr std::uint32_t soc_log = 50;
inline constexpr std::uint32_t pmu = 53;
}  // namespace channel

namespace status {
inline constexpr int failed = -1;
inline constexpr int started_on_device = -3;
inline constexpr int stopped = -4;
inline constexpr int interrupted = -5;
inline constexpr int busy = -10;
inline constexpr int no_resources = -11;
inline constexpr int bad_device = 2;
inline constexpr int bad_value = 3;
inline constexpr int timed_out = 16;  ///< the device did not answer, and the driver has closed the channel's connection
inline constexpr int wrong_state = 30;  ///< of a start: this process has started it. Of a stop: a flush is under way
inline constexpr int device_not_set = 115;
inline constexpr int unsupported = 0xFFFE;
}  // namespace status

/// A question to halGetDeviceInfo.
struct Info {
    std::int32_t module;
    std::int32_t item;

    friend bool operator==(const Info&, const Info&) = default;
};
inline constexpr Info version{0, 1};  ///< the platform is in bits 8..15
inline constexpr Info counter{0, 13};
inline constexpr Info host_khz{0, 24};
inline constexpr Info counter_khz{0, 25};
inline constexpr Info cube_cores{4, 3};
inline constexpr Info core_mhz{4, 4};
inline constexpr Info vector_cores{7, 3};

inline constexpr std::uint32_t platform_950 = 15;

struct ChannelList {
    struct Entry {
        std::array<char, 32> name;
        std::uint32_t type;
        std::uint32_t id;
    };

    std::uint32_t platform;
    std::uint32_t count;
    std::array<Entry, 160> entries;
};
static_assert(sizeof(ChannelList) == 6408);

struct StartParameters {
    std::uint32_t channel_class;  ///< 0: the task scheduler's
    std::uint32_t period;
    std::uint32_t is_real_time;
    const void* config;
    std::uint32_t config_bytes;
};
static_assert(offsetof(StartParameters, config) == 16 && sizeof(StartParameters) == 32);

/// In these, 1 switches something on.
struct TsTrackConfig {
    std::uint32_t period;
    std::array<std::uint32_t, 5> unused;
    std::uint32_t key_points;
    std::uint32_t copies;
    std::uint32_t block_counts;
};
static_assert(offsetof(TsTrackConfig, key_points) == 24 && sizeof(TsTrackConfig) == 36);

struct SocLogConfig {
    std::uint32_t tasks;
    std::array<std::uint32_t, 5> unused;
    std::uint32_t subtasks;
    std::array<std::uint32_t, 4> unused_too;
};
static_assert(offsetof(SocLogConfig, subtasks) == 24 && sizeof(SocLogConfig) == 44);

template <std::size_t Counters>
struct PmuConfig {
    static constexpr std::uint32_t for_tasks_and_subtasks = 9;

    struct Side {
        std::uint32_t mode;
        std::uint32_t period;
        std::uint32_t core_mask;
        std::uint32_t event_count;
        std::array<std::uint16_t, Counters> events;
    };

    std::uint32_t sides;  ///< bit 0 the cube cores, bit 1 the vector cores
    std::array<Side, 2> side;
    std::array<std::uint32_t, Counters == 8 ? 1 : 3> unused;
};
static_assert(sizeof(PmuConfig<8>) == 72 && sizeof(PmuConfig<10>) == 88);

}  // namespace npupipe::wire::hal
