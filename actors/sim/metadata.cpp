#include "sim/metadata.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <optional>
#include <string>

#include "sim/chip.hpp"

namespace npupipe::sim {
namespace {

constexpr std::int64_t host_counter_at_anchor = 8'640'000'000'000;
/// Host ticks between reading the host's counter and a device's.
constexpr std::int64_t device_read_ticks = 986;

/// A device's folder or, with no number, the host's.
using Side = std::optional<std::uint32_t>;

std::string path_in(Side side, std::string_view name) {
    return side ? fmt::format("device_{0}/{1}.{0}", *side, name) : fmt::format("host/{}", name);
}

std::string megahertz(std::int64_t hz) { return fmt::format("{}.{:06}", hz / 1'000'000, hz % 1'000'000); }

std::string device_info(const Chip& chip, std::uint32_t device) {
    return fmt::format(R"({{"id":{},"env_type":3,"ctrl_cpu_id":"ARMv8_Cortex_A55","ctrl_cpu_core_num":1,)"
                       R"("ctrl_cpu_endian_little":1,"ts_cpu_core_num":0,"ai_cpu_core_num":6,"ai_core_num":{},)"
                       R"("ai_cpu_core_id":2,"ai_core_id":0,"aicpu_occupy_bitmap":252,"ctrl_cpu":"0",)"
                       R"("ai_cpu":"2,3,4,5,6,7","aiv_num":{},"hwts_frequency":"{}","aic_frequency":"{}",)"
                       R"("aiv_frequency":"{}"}})",
                       device, chip.cube_cores, chip.vector_cores, megahertz(chip.device_hz), chip.core_mhz,
                       chip.core_mhz);
}

std::string info_json(const Scenario& scenario, Side side) {
    const Chip& chip = chip_named(scenario.chip);
    return fmt::format(R"({{"jobInfo":"NA","version":"1.0","mac":"00-00-00-00-00-00","OS":"Linux","cpuCores":1,)"
                       R"("hostname":"simulator","hwtype":"aarch64","devices":"{}","platform":"",)"
                       R"("CPU":[{{"Id":0,"Name":"","Frequency":"{}","Logical_CPU_Count":1,"Type":""}}],)"
                       R"("DeviceInfo":[{}],"platform_version":"{}","pid":"{}","memoryTotal":1073741824,)"
                       R"("cpuNums":192,"sysClockFreq":100,"upTime":"86400.00 0.00","netCardNums":0,"netCard":[],)"
                       R"("rank_id":-1,{},"drvVersion":{},"hostUid":"0"}})",
                       side ? std::to_string(*side) : "", scenario.clock.host_ticks ? megahertz(chip.host_hz) : "",
                       side ? device_info(chip, *side) : "", chip.platform, process_id, simulator_mark, chip.driver);
}

std::string pmu_keys(std::string_view prefix, const wire::PmuSide& side) {
    return fmt::format(R"("{0}_metrics":"{1}","{0}_profiling":"{2}","{0}_profiling_events":"{3:#x}",)"
                       R"("{0}_profiling_mode":"task-based")",
                       prefix, side.group, side.events.empty() ? "off" : "on", fmt::join(side.events, ","));
}

std::string sample_json(const Scenario& scenario, Side side) {
    constexpr std::uint32_t host_as_device = 64;
    const wire::PmuSetup pmu = pmu_setup(scenario).value_or(wire::PmuSetup{});
    const bool has_l2 = scenario.has("l2_cache");
    return fmt::format(R"({{{},"aicore_sampling_interval":10,{},"aiv_sampling_interval":10,"app":"npupipe_sim",)"
                       R"("devices":"{}","dynamic":"off","job_id":"0","llc_profiling":"","profLevel":"l{}",)"
                       R"("l2CacheTaskProfiling":"{}","l2CacheTaskProfilingEvents":"{}",)"
                       R"("profiling_mode":"def_mode","stars_acsq_task":"on","ts_keypoint":"on"}})",
                       pmu_keys("ai_core", pmu.cube), pmu_keys("aiv", pmu.vector), side.value_or(host_as_device),
                       scenario.level, has_l2 ? "on" : "", has_l2 ? chip_named(scenario.chip).l2_events : "");
}

/// `edge` is "Begin" or "End".
std::string edge_info(std::string_view edge, Time since_anchor) {
    const std::int64_t us = since_anchor / 1us;
    const std::int64_t unix_us = anchor_unix_ns / 1000 + us;
    return fmt::format(R"({{"collectionDate{0}":"{1:%Y-%m-%d %H:%M:%S}.{2:06}","collectionTime{0}":"{3}",)"
                       R"("clockMonotonicRaw":"{4}"}})",
                       edge, fmt::gmtime(unix_us / 1'000'000), unix_us % 1'000'000, unix_us,
                       anchor_monotonic_ns + us * 1000);
}

std::string host_start_log(const Scenario& scenario, Side side) {
    const std::int64_t lag_ticks = side ? device_read_ticks : 0;
    const Time lag{lag_ticks * ns_per_second / host_clock(scenario).hz};
    const Time offset = side ? device_clock(scenario, *side).offset : 0ns;
    return fmt::format("[{}]\nclock_monotonic_raw: {}\ncntvct: {}\ncntvct_diff: {}\n",
                       side ? fmt::format("Device{}", *side) : "Host", anchor_monotonic_ns + (offset - lag).count(),
                       host_counter_at_anchor - lag_ticks, lag_ticks);
}

std::vector<Side> sides_of(const Scenario& scenario) {
    std::vector<Side> sides(1);
    for (std::uint32_t device = 0; device < scenario.devices; ++device) sides.emplace_back(device);
    return sides;
}

}  // namespace

Clock host_clock(const Scenario& scenario) {
    if (!scenario.clock.host_ticks) return {anchor_monotonic_ns, ns_per_second};
    return {host_counter_at_anchor, chip_named(scenario.chip).host_hz};
}

Clock device_clock(const Scenario& scenario, std::uint32_t device) {
    // Devices are powered up one after another, so their counters are seconds apart.
    const std::int64_t hz = chip_named(scenario.chip).device_hz;
    return {(86'000 - 7 * std::int64_t{device}) * hz, hz, scenario.clock.offset_us * 1us, scenario.clock.drift_ppm};
}

void send_start_metadata(const Scenario& scenario, wire::Collector& collector) {
    for (const Side side : sides_of(scenario)) {
        collector.on_metadata(path_in(side, "info.json"), info_json(scenario, side));
        collector.on_metadata(side ? fmt::format("device_{}/sample.json", *side) : "host/sample.json",
                              sample_json(scenario, side));
        collector.on_metadata(path_in(side, "start_info"), edge_info("Begin", 0ns));
        collector.on_metadata(path_in(side, "host_start.log"), host_start_log(scenario, side));
        if (!side) continue;
        const Clock clock = device_clock(scenario, *side);
        collector.on_metadata(path_in(side, "dev_start.log"),
                              fmt::format("clock_monotonic_raw: {}\ncntvct: {}\n",
                                          clock.anchor / clock.hz * ns_per_second, clock.anchor));
    }
}

void send_end_metadata(const Scenario& scenario, Time end, wire::Collector& collector) {
    // As far after the run as the anchors are before it, for the same reason.
    const std::string text = edge_info("End", end + 2 * anchor_lead);
    for (const Side side : sides_of(scenario)) collector.on_metadata(path_in(side, "end_info"), text);
}

}  // namespace npupipe::sim
