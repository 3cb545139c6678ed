// What differs between the simulated chips, and between the toolkits and drivers that go with them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace npupipe::sim {

/// The pipe utilisation events of one kind of core.
struct PmuGroup {
    std::string_view name;
    std::string_view events;
};

/// What each counter typically shows, in thousandths of the cycles.
using PipeLoad = std::array<std::uint16_t, 10>;

struct Chip {
    std::string_view name;
    unsigned platform;
    unsigned driver;
    std::int64_t host_hz;
    std::int64_t device_hz;
    std::uint16_t core_mhz;
    std::uint16_t cube_cores;
    std::uint16_t vector_cores;
    std::int64_t streams;
    std::uint32_t track_bytes;  ///< of a task track's payload
    bool v6;                    ///< process-wide task ids, 32-byte log records, and its own PMU records and SQE types
    bool split_cores;           ///< cube and vector cores are separate, so kernels can be mixed
    bool subtasks;              ///< mixed and FFTS+ tasks log their contexts
    bool device_flips;
    bool capture_op_info;
    PmuGroup cube_group;
    PmuGroup vector_group;
    PipeLoad cube_load;
    PipeLoad vector_load;
};

/// Throws std::invalid_argument for a chip that is not simulated.
const Chip& chip_named(std::string_view name);

}  // namespace npupipe::sim
