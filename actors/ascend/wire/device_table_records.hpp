// A device's records that need no join, and only become rows of tables.
#pragma once

#include <array>
#include <cstdint>

#include "wire/host_records.hpp"

namespace npupipe::wire {

/// What a mark in the scheduler's track says.
namespace mark {
inline constexpr std::uint16_t model_start = 0;
inline constexpr std::uint16_t model_end = 1;
inline constexpr std::uint16_t forward_start = 2;
inline constexpr std::uint16_t backward_end = 3;
inline constexpr std::uint16_t iteration_end = 4;
inline constexpr std::uint16_t tx = 11;
inline constexpr std::uint16_t tx_range = 12;
inline constexpr std::uint16_t first_reduce = 10000;  ///< even ones start an all-reduce, and odd ones end it
inline constexpr std::uint16_t last_reduce = 19999;
inline constexpr std::uint16_t step_start = 60000;
inline constexpr std::uint16_t step_end = 60001;
}  // namespace mark

/// The form of a TsTrack with this tag.
struct TsMark {
    static constexpr std::uint8_t mark_tag = 10;

    std::uint8_t mode;
    std::uint8_t tag;
    std::uint16_t size;
    std::uint32_t padding;
    std::uint64_t time;
    std::uint64_t index;
    std::uint64_t model;
    std::array<std::uint16_t, 4> words;  ///< stream, task, mark. On 950: mark, stream, and the task's halves
};
static_assert(sizeof(TsMark) == 40);

/// The run of an AI CPU kernel, if the header's type is 0. Fields without a unit are ticks.
struct AiCpuInfo {
    Header header;
    std::uint16_t stream_word;
    std::uint16_t task_word;
    std::array<std::uint32_t, 3> unused;
    std::uint64_t start;
    std::uint64_t compute_start_us;
    std::uint64_t copy_start_us;
    std::uint64_t copy_end_us;
    std::uint64_t unused2;
    std::uint64_t end;
    std::uint64_t unused3;
    std::uint64_t submitted;
    std::array<std::uint64_t, 2> unused4;
    std::uint64_t returned;
    std::uint32_t unused5;
    std::uint32_t dispatch_us;
    std::array<std::uint8_t, 120> unused6;
};
static_assert(sizeof(AiCpuInfo) == 256);

/// The same in DATA_PREPROCESS.AICPU, which older toolkits and 310B write. Its ids are never exchanged.
struct ShortAiCpuInfo {
    static constexpr std::uint16_t kernel_tag = 60;

    std::uint16_t magic;
    std::uint16_t tag;
    std::uint16_t stream;
    std::uint16_t task_id;
    std::uint64_t unused;
    std::uint64_t start;
    std::uint64_t compute_start_us;
    std::uint64_t copy_start_us;
    std::uint64_t copy_end_us;
    std::uint64_t unused2;
    std::uint64_t end;
    std::uint64_t unused3;
    std::uint64_t submitted;
    std::array<std::uint64_t, 2> unused4;
    std::uint64_t returned;
    std::uint32_t unused5;
    std::uint32_t dispatch_us;
    std::array<std::uint8_t, 16> unused6;
};
static_assert(sizeof(ShortAiCpuInfo) == 128);

/// A task's L2 cache counters. It has no time, and its ids are never exchanged.
struct L2Cache {
    std::uint16_t task_type;
    std::uint16_t stream;
    std::uint16_t task_id;
    std::uint16_t unused;
    std::array<std::uint64_t, 8> counters;
};
static_assert(sizeof(L2Cache) == 72);

/// The same on 950, in a file that holds other units' counters too.
struct SocPmu950 {
    static constexpr std::uint16_t l2_cache = 1;

    std::array<std::uint8_t, 6> unused;
    std::uint16_t unit;
    std::uint16_t task_type;
    std::uint16_t stream;
    std::uint32_t task_id;
    std::array<std::uint64_t, 8> counters;
};
static_assert(sizeof(SocPmu950) == 80);

struct ModuleMemory {
    std::uint32_t module;
    std::uint32_t unused;
    std::uint64_t host_time;
    std::uint64_t bytes;
};
static_assert(sizeof(ModuleMemory) == 24);

/// Its times count from the device's clock anchor.
struct NpuMemory {
    std::uint32_t time_us;
    std::uint32_t is_device;     ///< 0: the application's share
    std::uint64_t long_time_us;  ///< takes the other's place from collection version 2.0
    std::uint64_t ddr_bytes;
    std::uint64_t hbm_bytes;
};
static_assert(sizeof(NpuMemory) == 32);

}  // namespace npupipe::wire
