// The records that a device writes. Times are device ticks.
#pragma once

#include <array>
#include <cstdint>

namespace npupipe::wire {

inline constexpr std::uint16_t device_magic = 0x6BD3;

/// What a SoC log or PMU record is.
namespace function {
inline constexpr unsigned task_begin = 0;
inline constexpr unsigned task_end = 1;
inline constexpr unsigned subtask_begin = 34;
inline constexpr unsigned subtask_end = 35;
inline constexpr unsigned task_counters = 0x28;
inline constexpr unsigned block_counters = 0x29;
inline constexpr unsigned task_counters_950 = 0x2A;
}  // namespace function

/// Opens every SoC log and PMU record.
struct DeviceHeader {
    std::uint16_t bits;
    std::uint16_t magic;
    std::uint16_t stream_word;  ///< see task_key.hpp; on 950 the two words are the halves of one task id
    std::uint16_t task_word;

    constexpr unsigned function() const { return bits & 0x3FU; }
    /// Steps by one from each record of the channel to the next, modulo 16.
    constexpr unsigned sequence() const { return bits >> 6U & 0xFU; }
    constexpr unsigned sqe_type() const { return bits >> 10U; }
};
static_assert(sizeof(DeviceHeader) == 8);

/// A SoC log record of 950, and the first half of one of the other chips. Their second half is unused.
struct SocLog {
    DeviceHeader header;
    std::uint64_t time;
    std::uint8_t subtask_type;  ///< this and the rest are for sub-tasks
    std::uint8_t padding;
    std::uint16_t context;
    std::uint16_t ffts_bits;  ///< the FFTS type is in bits 13..15
    std::array<std::uint8_t, 10> unused;
};
static_assert(sizeof(SocLog) == 32);

/// The FFTS type of mixed and FFTS+ kernels. Only with this one does a PMU record's context count.
inline constexpr unsigned ffts_plus = 4;

/// A record of the scheduler's track. The fields after `time` are those of a flip.
struct TsTrack {
    static constexpr std::uint8_t flip_tag = 14;
    static constexpr std::uint16_t stream_destroyed = 0xFFFF;  ///< as flip number and as task id

    std::uint8_t mode;
    std::uint8_t tag;
    std::uint16_t size;
    std::uint32_t padding;
    std::uint64_t time;
    std::uint16_t stream;
    std::uint16_t flip_number;
    std::uint16_t task_type;
    std::uint16_t task_id;
    std::array<std::uint8_t, 16> unused;
};
static_assert(sizeof(TsTrack) == 40);

/// The counters of a task, or of one core's part in it, on 910B and 310B.
struct Pmu {
    static constexpr std::uint16_t overflow_bit = 1 << 10;

    DeviceHeader header;
    std::uint64_t padding;
    std::uint16_t subtask_bits;  ///< the sub-task type in bits 0..7, and the overflow bit
    std::uint16_t context;
    std::uint16_t ffts_bits;  ///< the FFTS type in bits 13..15; of a block, bit 0 vector core and bits 1..7 core id
    std::array<std::uint16_t, 3> unused;
    std::uint16_t sub_block;
    std::uint16_t block;
    std::uint64_t cycles;
    std::uint64_t filler;
    std::array<std::uint64_t, 8> counters;
    std::uint64_t start;
    std::uint64_t end;
};
static_assert(sizeof(Pmu) == 128);

/// The same on 950.
struct Pmu950 {
    static constexpr std::uint8_t main_bit = 1;
    static constexpr std::uint8_t mixed_bit = 2;
    static constexpr std::uint8_t overflow_bit = 4;

    DeviceHeader header;
    std::uint64_t cycles;
    std::uint8_t context_type;
    std::uint8_t flags;
    std::uint16_t padding;
    std::uint8_t core_kind;  ///< bit 0: a vector core
    std::uint8_t core_id;
    std::uint16_t padding2;
    std::uint16_t sub_block;
    std::uint16_t block;
    std::uint32_t padding3;
    std::array<std::uint64_t, 10> counters;
    std::uint64_t start;
    std::uint64_t end;
};
static_assert(sizeof(Pmu950) == 128);

/// Changes of the AI cores' frequency.
struct Frequencies {
    struct Change {
        std::uint64_t time;
        std::uint32_t mhz;
        std::uint32_t unused;
    };

    std::uint32_t count;
    std::uint32_t unused;
    std::array<Change, 55> changes;
};
static_assert(sizeof(Frequencies) == 888);

}  // namespace npupipe::wire
