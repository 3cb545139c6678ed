// What was recorded inside a kernel, as the readers and the poller deliver it: not yet cut into rounds, nor linked.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "capture/ticks.hpp"
#include "record/core_round.hpp"
#include "wire/core_records.hpp"

namespace npupipe::actors {

/// Entries, sync times and stamps that are held at once, and likewise a topology's tasks and its edges.
inline constexpr std::size_t max_core_entries = 1 << 25;
inline constexpr std::uint32_t max_core_index = 1023;

/// Null for any other name.
inline const wire::CoreArch* core_arch_named(std::string_view name) {
    return wire::find_core_arch([&](const wire::CoreArch& arch) { return arch.name == name; });
}

/// Turns ticks into ns: since the Unix epoch if the device is a capture's, and else since its counter began.
class CoreClock {
public:
    explicit CoreClock(const wire::CoreArch& arch) : tick_ns_{1000 / arch.ticks_per_us} {}
    explicit CoreClock(const TickClock& anchored) : anchored_{anchored} {}

    bool is_anchored() const { return anchored_.has_value(); }

    /// Nothing for garbage. Any two results can be added.
    std::optional<std::int64_t> ns(std::int64_t ticks) const {
        if (ticks < 0 || ticks >= (std::int64_t{1} << 62) / tick_ns_) return std::nullopt;
        if (!anchored_) return ticks * tick_ns_;
        const Ticks reading{static_cast<std::uint64_t>(ticks)};
        if (!anchored_->is_plausible(reading)) return std::nullopt;
        const std::int64_t time = anchored_->unix_ns(reading);
        return time >= 0 && time < std::int64_t{1} << 62 ? std::optional{time} : std::nullopt;
    }

private:
    std::int64_t tick_ns_ = 1;
    std::optional<TickClock> anchored_;
};

/// Nothing for a type that no core has.
inline std::optional<npupipe_core_type> core_type_of(std::int64_t vendors) {
    if (vendors == wire::core_type::vector) return NPUPIPE_CORE_AIV;
    if (vendors == wire::core_type::cube) return NPUPIPE_CORE_AIC;
    if (vendors == wire::core_type::ai_cpu) return NPUPIPE_CORE_AI_CPU;
    return std::nullopt;
}

constexpr std::uint64_t core_task_key(std::uint32_t device_task, std::uint32_t task_id) {
    return std::uint64_t{device_task} << 32U | task_id;
}

/// One run of a leaf task.
struct CoreRun {
    std::int64_t start_ns;
    std::int64_t end_ns;
    Core core;
    std::uint32_t device_task;
    std::uint32_t task_id;
    std::uint32_t leaf = NPUPIPE_NONE;
    std::vector<npupipe_sync> syncs;        ///< in order of time
    std::uint32_t counters = NPUPIPE_NONE;  ///< an index into the trace's
    std::uint32_t node = NPUPIPE_NONE;      ///< its task in the topology, if its key does not tell that

    std::uint64_t key() const { return core_task_key(device_task, task_id); }
};

struct CoreReading {
    std::uint32_t core;
    wire::CoreCounters entry;
};

enum class LaneKind : std::uint8_t { control, scheduler, spare, cube, vector };

/// The end of a stage, on an AI CPU thread or a core.
struct StageStamp {
    std::int64_t end_ns;
    std::uint32_t round;
    LaneKind kind;
    std::uint32_t lane;   ///< the thread's number, or the core's index
    std::uint32_t stage;  ///< a wire::core_stage or wire::thread_stage
    std::uint32_t device_task = NPUPIPE_NONE;

    bool is_of_core() const { return kind == LaneKind::cube || kind == LaneKind::vector; }
};

/// Of one device.
struct CoreTrace {
    std::vector<CoreRun> runs;
    std::vector<CoreReading> readings;  ///< each core's in the order in which they were taken
    std::vector<StageStamp> stamps;
    std::vector<Core> idle_cores;  ///< known to have been in use, whether or not they ran a task
};

}  // namespace npupipe::actors
