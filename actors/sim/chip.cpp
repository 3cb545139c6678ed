#include "sim/chip.hpp"

#include <stdexcept>
#include <string>

namespace npupipe::sim {
namespace {

constexpr std::string_view usual_l2_events = "0xF6,0xFB,0xFC,0xBF,0x90,0x91,0x9C,0x9D";

constexpr std::array<Chip, 5> chips{{
    {
        .name = "910B",
        .family = wire::Family::ascend_910b,
        .platform = 5,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 50'000'000,
        .core_mhz = 1800,
        .cube_cores = 24,
        .vector_cores = 48,
        .streams = 2038,
        .launch_record_bytes = 24,
        .v6 = false,
        .split_cores = true,
        .subtasks = true,
        .device_flips = true,
        .capture_op_info = true,
        .pipes_group = "PipeUtilization",
        .l2_events = usual_l2_events,
        .cube_load = {760, 0, 310, 450, 820, 140, 60, 1},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1},
    },
    {
        .name = "310B",
        .family = wire::Family::ascend_310b,
        .platform = 7,
        .driver = 0x071F0D,
        .host_hz = 47'999'001,
        .device_hz = 47'999'001,
        .core_mhz = 1250,
        .cube_cores = 1,
        .vector_cores = 1,
        .streams = 480,
        .launch_record_bytes = 16,
        .v6 = false,
        .split_cores = false,
        .subtasks = false,
        .device_flips = false,
        .capture_op_info = false,
        .pipes_group = "PipelineExecuteUtilization",
        .l2_events = usual_l2_events,
        .cube_load = {20, 760, 0, 310, 450, 820, 30, 140},
        .vector_load = {520, 0, 0, 280, 0, 700, 230, 0},
        .short_ai_cpu_records = true,
    },
    // No capture of a 950 was at hand: its frequencies and core counts are assumed.
    {
        .name = "950",
        .family = wire::Family::ascend_950,
        .platform = 15,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 1'000'000'000,
        .core_mhz = 1650,
        .cube_cores = 32,
        .vector_cores = 64,
        .streams = 2016,
        .launch_record_bytes = 40,
        .v6 = true,
        .split_cores = true,
        .subtasks = false,
        .device_flips = false,  // the vendor's exporter would count them as wraps on the device's side only
        .capture_op_info = true,
        .pipes_group = "PipeUtilization",
        .l2_events = "0x00,0x81,0x82,0x83,0x74,0x75",
        .cube_load = {0, 760, 310, 450, 820, 30, 60, 1, 140},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1, 0},
    },
    // No raw capture of these two was at hand. The 310P has the cores and rates that its real tables imply.
    {
        .name = "310P",
        .family = wire::Family::ascend_310p,
        .platform = 4,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 38'400'000,
        .core_mhz = 1080,
        .cube_cores = 8,
        .vector_cores = 7,
        .streams = 1024,
        .launch_record_bytes = 24,
        .v6 = false,
        .split_cores = false,
        .subtasks = false,
        .device_flips = true,
        .capture_op_info = true,
        .pipes_group = "PipeUtilization",
        .l2_events = "0x78,0x79,0x77,0x71,0x6a,0x6c,0x74,0x62",
        .l2_load = {6, 4, 0, 1, 8},
        .cube_load = {20, 760, 310, 450, 820, 30, 60, 1},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1},
        .hwts = true,
    },
    {
        .name = "910A",
        .family = wire::Family::ascend_910a,
        .platform = 1,
        .driver = 0x072418,
        .host_hz = 100'000'000,
        .device_hz = 100'000'000,
        .core_mhz = 1000,
        .cube_cores = 32,
        .vector_cores = 0,
        .streams = 2048,
        .launch_record_bytes = 24,
        .v6 = false,
        .split_cores = false,
        .subtasks = false,
        .device_flips = true,
        .capture_op_info = false,
        .pipes_group = "PipeUtilization",
        .l2_events = "0x5b,0x59,0x5c,0x7d,0x7e,0x71,0x79,0x7c",
        .l2_load = {8, 10, 1},
        .cube_load = {20, 760, 310, 450, 820, 30, 60, 1},
        .vector_load = {520, 0, 280, 0, 700, 230, 90, 1},
        .hwts = true,
        .ai_cpu_in_ts_track = true,
    },
}};

}  // namespace

const Chip& chip_named(std::string_view name) {
    for (const Chip& chip : chips) {
        if (chip.name == name) return chip;
    }
    throw std::invalid_argument("the chip '" + std::string{name} + "' is not simulated");
}

std::optional<wire::PmuSetup> pmu_setup(const Scenario& scenario) {
    if (scenario.pmu == "none") return std::nullopt;
    const Chip& chip = chip_named(scenario.chip);
    if (!scenario.pmu.empty()) return wire::choose_pmu(chip.family, scenario.pmu);
    return wire::pmu_of_environment(chip.family).value_or(wire::choose_pmu(chip.family, chip.pipes_group));
}

}  // namespace npupipe::sim
