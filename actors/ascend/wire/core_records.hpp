// PyPTO's per-core buffers, its stages, and its records in aicpu.data. Times are ticks of the device's system counter.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "wire/chips.hpp"
#include "wire/host_records.hpp"

namespace npupipe::wire {

struct CoreArch {
    std::string_view name;
    Family family;
    std::uint32_t ticks_per_us;
    std::uint32_t cube_cores;  ///< of the largest chip
    std::uint32_t max_schedulers;
    bool has_sync_times;
};

inline constexpr CoreArch dav_2201{"DAV_2201", Family::ascend_910b, 50, 24, 3, false};
inline constexpr CoreArch dav_3510{"DAV_3510", Family::ascend_950, 1000, 36, 5, true};
inline constexpr std::array core_archs{&dav_2201, &dav_3510};

/// Null if none passes the test.
template <class Test>
const CoreArch* find_core_arch(Test test) {
    const auto found = std::find_if(core_archs.begin(), core_archs.end(), [&](auto* arch) { return test(*arch); });
    return found == core_archs.end() ? nullptr : *found;
}

inline constexpr std::uint32_t vector_cores_per_cube = 2;

namespace core_type {
inline constexpr std::int32_t unset = -1;
inline constexpr std::int32_t vector = 0;
inline constexpr std::int32_t cube = 1;
inline constexpr std::int32_t ai_cpu = 3;
inline constexpr std::int32_t hub = 4;
inline constexpr std::int32_t mixed_hub = 6;
}  // namespace core_type

/// A task id is the function's index over the operation's. PMU entries have further bits above them.
inline constexpr std::uint32_t core_task_id_mask = (1U << 26U) - 1;

// ---- A core's buffer ----

struct CoreHeader {
    std::int16_t is_flushed;
    std::int16_t scheduler;
    std::int32_t type;
    std::int64_t task_count;
    std::int64_t round_count;

    friend bool operator==(const CoreHeader&, const CoreHeader&) = default;
};
static_assert(sizeof(CoreHeader) == 24);

struct CoreTimes {
    std::uint16_t device_task;  ///< the low half of its number
    std::int16_t leaf;
    std::uint32_t task_id;
    std::int64_t start;
    std::int64_t end;

    friend bool operator==(const CoreTimes&, const CoreTimes&) = default;
};
static_assert(sizeof(CoreTimes) == 24);

struct CoreEntry {
    CoreTimes times;
    std::uint64_t buffer;
    std::array<std::uint64_t, 2> sync_offsets;  ///< of its set times and its wait times, from the buffer's start
    std::array<std::int16_t, 2> sync_counts;
    std::uint32_t padding;

    friend bool operator==(const CoreEntry&, const CoreEntry&) = default;
};
static_assert(sizeof(CoreEntry) == 56);

/// A stage block is a 64-bit count and then these.
struct CoreStamp {
    static constexpr std::uint64_t no_device_task = 0xFFFFFFFF;

    std::uint64_t stage;
    std::uint64_t device_task;
    std::uint64_t time;
};
static_assert(sizeof(CoreStamp) == 24);

namespace core_buffer {
inline constexpr std::size_t max_rounds = 200;  ///< that have a stage block
inline constexpr std::size_t max_stamps = 1600;
inline constexpr std::size_t max_entries = 10'000;
inline constexpr std::size_t max_syncs = 160'000;

constexpr std::size_t stage_block(std::size_t round) {
    return sizeof(CoreHeader) + round * (sizeof(std::uint64_t) + max_stamps * sizeof(CoreStamp));
}
constexpr std::size_t entry(std::size_t index) { return stage_block(max_rounds) + index * sizeof(CoreEntry); }
/// Of the set times (0) or the wait times (1).
constexpr std::size_t sync_times(std::size_t which) {
    return entry(max_entries) + which * max_syncs * sizeof(std::uint64_t);
}
inline constexpr std::size_t size = sync_times(2);
static_assert(entry(0) == 7'681'624 && sync_times(0) == 8'241'624 && sync_times(1) == 9'521'624 && size == 10'801'624);

/// Where in the handshake area a core finds its buffer's address.
constexpr std::size_t slot(std::size_t core) { return core * 512 + 56; }
}  // namespace core_buffer

// ---- Stages ----

inline constexpr std::array<std::string_view, 8> core_stage_names{"BEGIN",
                                                                  "INIT",
                                                                  "DEV_TASK_RCV_MODEL",
                                                                  "DEV_TASK_WAIT_RCV_FIRST_LEAF_TASK",
                                                                  "DEV_TASK_ALL_LEAF_TASK_EXEC",
                                                                  "DEV_TASK_WAIT_SYNC_STOP_NOTIFY",
                                                                  "WAIT_ALL_DEV_TASK_LEAF_TASK_EXEC_FINISH",
                                                                  "WAIT_EXIT_NOTIFY"};
namespace core_stage {
enum : std::uint32_t { begin, init, model, first_leaf, all_leaves, stop_notified, all_finished, exit };
}

inline constexpr std::array<std::string_view, 13> thread_stage_names{"BEGIN",
                                                                     "ALLOC_THREAD_ID",
                                                                     "INIT",
                                                                     "CORE_HAND_SHAKE",
                                                                     "DEV_TASK_BUILD",
                                                                     "DEV_TASK_RCV",
                                                                     "DEV_TASK_SEND_FIRST_LEAF_TASK",
                                                                     "DEV_TASK_SCHED_EXEC",
                                                                     "DEV_TASK_SYNC_CORE_STOP",
                                                                     "DEV_TASK_RSP",
                                                                     "WAIT_ALL_DEV_TASK_FINISH",
                                                                     "WAIT_CORE_EXIT",
                                                                     "EXIT"};
namespace thread_stage {
enum : std::uint32_t {
    begin,
    allocate,
    init,
    handshake,
    build,
    receive,
    send_first,
    execute,
    stop_cores,
    respond,
    all_finished,
    cores_exited,
    exit,
};
}

/// One round of the AI CPU threads' stage times. Thread 0 is the control thread. A time of 0 is unused.
struct ThreadStages {
    static constexpr std::size_t threads = 6;

    /// Of one of the stages from `build` to `respond`: a time for each device task.
    struct List {
        std::uint64_t count;
        std::array<std::uint64_t, 200> times;
    };

    std::array<std::array<std::uint64_t, thread_stage_names.size()>, threads> times;
    std::array<std::array<List, thread_stage::respond - thread_stage::build + 1>, threads> lists;
};
static_assert(offsetof(ThreadStages, lists) == 624 && sizeof(ThreadStages) == 58'512);

// ---- aicpu.data ----

struct CoreCounters {
    std::uint32_t device_task;
    std::uint32_t task_id;
    std::uint64_t cycles;
    std::array<std::uint32_t, 10> values;  ///< older releases end the entry after eight
};
static_assert(sizeof(CoreCounters) == 56);

/// Entries of one core: CoreTimes or CoreCounters.
struct CoreReport {
    static constexpr std::uint16_t level = 6000;
    static constexpr std::uint32_t type = 10;  ///< shared with HCCL's operators
    static constexpr std::uint16_t pypto_magic = 0x6BD3;
    static constexpr std::uint32_t own_header_bytes = 40;
    static constexpr unsigned times = 2;
    static constexpr unsigned counters = 3;

    Header header;
    std::uint16_t magic;
    std::uint16_t origin;  ///< bits 0..6 the core, 7..9 its type, 10..15 the content
    std::uint32_t task_id;
    std::uint16_t stream;
    std::uint8_t count;
    std::array<std::uint8_t, 29> reserved;
    std::array<std::byte, 192> entries;

    bool is_pypto() const { return header.magic == host_magic && header.type == type && magic == pypto_magic; }
    std::uint32_t core() const { return origin & 0x7FU; }
    std::int32_t core_type() const { return origin >> 7U & 7; }
    unsigned content() const { return origin >> 10U; }
};
static_assert(offsetof(CoreReport, entries) == 64 && sizeof(CoreReport) == 256);

}  // namespace npupipe::wire
