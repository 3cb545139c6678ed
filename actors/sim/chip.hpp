// What differs between the simulated chips, and between the toolkits and drivers that go with them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/scenario.hpp"
#include "wire/pmu_groups.hpp"

namespace npupipe::sim {

/// What each counter typically shows, in thousandths of the cycles.
using PipeLoad = std::array<std::uint16_t, 10>;

struct Chip {
    std::string_view name;
    wire::Family family;
    unsigned platform;
    unsigned driver;
    std::int64_t host_hz;
    std::int64_t device_hz;
    std::uint16_t core_mhz;
    std::uint16_t cube_cores;
    std::uint16_t vector_cores;
    std::int64_t streams;
    std::uint32_t launch_record_bytes;  ///< of a launch record's payload
    bool v6;           ///< process-wide task ids, 32-byte log records, and its own PMU records and SQE types
    bool split_cores;  ///< cube and vector cores are separate, so kernels can be mixed
    bool subtasks;     ///< mixed and FFTS+ tasks log their contexts
    bool device_flips;
    bool capture_op_info;
    std::string_view pipes_group;
    std::string_view l2_events;
    std::array<std::uint64_t, 8> l2_load{1, 6, 4, 0, 5, 3, 1, 0};  ///< in tenths of the requests, but on 950
    PipeLoad cube_load;
    PipeLoad vector_load;
    bool hwts = false;                ///< the older scheduler, with its own log and PMU records
    bool ai_cpu_in_ts_track = false;  ///< and not in the log
    bool short_ai_cpu_records = false;
};

/// Throws std::invalid_argument for a chip that is not simulated.
const Chip& chip_named(std::string_view name);

/// Nothing if no counters are collected. Throws std::invalid_argument for a group that the chip lacks.
std::optional<wire::PmuSetup> pmu_setup(const Scenario& scenario);

}  // namespace npupipe::sim
