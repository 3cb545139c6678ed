// The interface of libprofapi.so, through which the host's libraries report their records.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace npupipe::wire::profapi {

inline constexpr const char* library = "libprofapi.so";

namespace slot {
inline constexpr std::int32_t device_state_of_8_5 = 1;  ///< it does not repeat earlier changes
inline constexpr std::int32_t compact = 4;
inline constexpr std::int32_t additional = 5;
inline constexpr std::int32_t api = 9;
inline constexpr std::int32_t event = 10;
inline constexpr std::int32_t type_name = 11;
inline constexpr std::int32_t hash = 12;
inline constexpr std::int32_t uses_counter = 13;
inline constexpr std::int32_t device_state = 16;  ///< from CANN 9.0.0 on
}  // namespace slot

inline constexpr std::size_t compact_bytes = 64;
inline constexpr std::size_t additional_bytes = 256;

struct DeviceState {
    std::uint32_t chip;
    std::uint32_t device;
    std::uint8_t is_set;
};
static_assert(sizeof(DeviceState) == 12);

/// The bits of `Command::switches`.
namespace report {
inline constexpr std::uint64_t acl_calls = 0x1;
inline constexpr std::uint64_t details = 0x2;
inline constexpr std::uint64_t counters = 0x4 | 0x2000'0000;
inline constexpr std::uint64_t communication = 0x20;
inline constexpr std::uint64_t steps = 0x40;
inline constexpr std::uint64_t runtime_calls = 0x100;
inline constexpr std::uint64_t tasks = 0x800 | 0x400'0000;
}  // namespace report

struct Command {
    static constexpr std::uint32_t start = 1;
    static constexpr std::uint32_t stop = 2;

    std::uint64_t switches;
    std::uint64_t high_switches;
    std::uint32_t device_count;
    std::array<std::uint32_t, 64> devices;
    std::uint32_t model = 0xFFFFFFFF;
    std::uint32_t verb;
    std::array<std::byte, 5140> unused;
};
static_assert(offsetof(Command, verb) == 280 && sizeof(Command) == 5424);

/// Like the vendor's, it takes the sign of a byte as the platform's `char` does.
constexpr std::uint64_t hash_of(std::string_view text) {
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    for (const char letter : text) {
        high = 29 * high + static_cast<std::uint32_t>(letter);
        low = 131 * low + static_cast<std::uint32_t>(letter);
    }
    return std::uint64_t{high} << 32U | low;
}
static_assert(hash_of("Add") == 247669290252505 && hash_of("MatMulV2") == 4727050148631528152);

}  // namespace npupipe::wire::profapi
