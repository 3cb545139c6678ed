#include "sim/chip.hpp"

#include <stdexcept>
#include <string>

namespace npupipe::sim {
namespace {

constexpr PmuGroup pipes_310b{"PipelineExecuteUtilization", "0x12c,0x49,0x4a,0x9,0x302,0xc,0xd,0x303"};
constexpr PmuGroup pipes_950{"PipeUtilization", "0x501,0x301,0x1,0x701,0x202,0x203,0x34,0x35,0x714"};

constexpr std::array<Chip, 3> chips{{
    {
        .name = "910B",
        .platform = 5,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 50'000'000,
        .core_mhz = 1800,
        .cube_cores = 24,
        .vector_cores = 48,
        .streams = 2038,
        .track_bytes = 24,
        .v6 = false,
        .split_cores = true,
        .subtasks = true,
        .device_flips = true,
        .capture_op_info = true,
        .cube_group = {"PipeUtilizationExct", "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55"},
        .vector_group = {"PipeUtilization", "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"},
        .cube_load = {760, 0, 310, 450, 820, 140, 60, 1},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1},
    },
    {
        .name = "310B",
        .platform = 7,
        .driver = 0x071F0D,
        .host_hz = 47'999'001,
        .device_hz = 47'999'001,
        .core_mhz = 1250,
        .cube_cores = 1,
        .vector_cores = 1,
        .streams = 480,
        .track_bytes = 16,
        .v6 = false,
        .split_cores = false,
        .subtasks = false,
        .device_flips = false,
        .capture_op_info = false,
        .cube_group = pipes_310b,
        .vector_group = pipes_310b,
        .cube_load = {20, 760, 0, 310, 450, 820, 30, 140},
        .vector_load = {520, 0, 0, 280, 0, 700, 230, 0},
    },
    // No capture of a 950 was at hand: its frequencies and core counts are assumed.
    {
        .name = "950",
        .platform = 15,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 1'000'000'000,
        .core_mhz = 1650,
        .cube_cores = 32,
        .vector_cores = 64,
        .streams = 2016,
        .track_bytes = 40,
        .v6 = true,
        .split_cores = true,
        .subtasks = false,
        .device_flips = false,  // the vendor's exporter would count them as laps on the device's side only
        .capture_op_info = true,
        .cube_group = pipes_950,
        .vector_group = pipes_950,
        .cube_load = {0, 760, 310, 450, 820, 30, 60, 1, 140},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1, 0},
    },
}};

}  // namespace

const Chip& chip_named(std::string_view name) {
    for (const Chip& chip : chips) {
        if (chip.name == name) return chip;
    }
    throw std::invalid_argument("the chip '" + std::string{name} + "' is not simulated");
}

}  // namespace npupipe::sim
