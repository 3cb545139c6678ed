// The records of the chips with the HWTS scheduler: 310P and 910A. Times are device ticks. Ids are never exchanged.
#pragma once

#include <array>
#include <cstdint>

namespace npupipe::wire {

/// The bits of a stream field that are the stream's id.
inline constexpr unsigned hwts_stream_mask = 0x7FF;

/// Opens every record of the task log and of the PMU.
struct HwtsHeader {
    static constexpr unsigned task_begin = 0;
    static constexpr unsigned task_end = 1;
    static constexpr unsigned sequence_shift = 4;  ///< the rolling counter is in the high half of `bits`

    std::uint8_t bits;
    std::uint8_t task_type;  ///< in the log of 310P
    std::uint16_t magic;
    std::uint16_t block;
    std::uint16_t task_id;

    constexpr unsigned function() const { return bits & 7U; }
};
static_assert(sizeof(HwtsHeader) == 8);

struct HwtsLog {
    HwtsHeader header;
    std::uint64_t time;
    std::uint32_t stream;
    std::array<std::uint8_t, 44> unused;
};
static_assert(sizeof(HwtsLog) == 64);

/// The counters of a task, summed over its cores. It has no time.
struct HwtsPmu {
    HwtsHeader header;
    std::uint64_t unused;
    std::uint64_t cycles;
    std::uint64_t unused2;
    std::array<std::uint64_t, 8> counters;
    std::uint32_t stream;
    std::array<std::uint8_t, 28> unused3;
};
static_assert(sizeof(HwtsPmu) == 128);

/// The form of a TsTrack with this tag. On 910A these are the only records of an AI CPU task's begin and end.
struct TsTaskState {
    static constexpr std::uint8_t state_tag = 12;
    static constexpr std::uint16_t on_ai_cpu = 1;
    static constexpr std::uint8_t begun = 1;
    static constexpr std::uint8_t ended = 2;

    std::uint8_t mode;
    std::uint8_t tag;
    std::uint16_t size;
    std::uint32_t padding;
    std::uint64_t time;
    std::uint16_t stream;
    std::uint16_t task_id;
    std::uint16_t task_type;
    std::uint8_t state;
    std::array<std::uint8_t, 17> unused;
};
static_assert(sizeof(TsTaskState) == 40);

/// The same for a copy to or from the host. The scheduler carries such a copy out itself, so the log lacks it.
struct TsCopyState {
    static constexpr std::uint8_t copy_tag = 11;

    std::uint8_t mode;
    std::uint8_t tag;
    std::uint16_t size;
    std::uint32_t padding;
    std::uint64_t time;
    std::uint16_t stream;
    std::uint16_t task_id;
    std::uint8_t state;  ///< as in TsTaskState, or 0 when the scheduler has received the task
    std::array<std::uint8_t, 19> unused;
};
static_assert(sizeof(TsCopyState) == 40);

}  // namespace npupipe::wire
