#include "wire/metadata_text.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace npupipe::wire {
namespace {

/// A device's folder or, with no number, the host's.
using Side = std::optional<std::uint32_t>;

std::string path_in(Side side, std::string_view name) {
    return side ? fmt::format("device_{0}/{1}.{0}", *side, name) : fmt::format("host/{}", name);
}

std::string megahertz(std::int64_t hz) { return fmt::format("{}.{:06}", hz / 1'000'000, hz % 1'000'000); }

/// The keys without a fact behind them are those that the vendor's exporter insists on. No table shows them.
std::string device_info(const DeviceFacts& device) {
    return fmt::format(R"({{"id":{},"env_type":3,"ctrl_cpu_id":"ARMv8_Cortex_A55","ctrl_cpu_core_num":1,)"
                       R"("ctrl_cpu_endian_little":1,"ts_cpu_core_num":0,"ai_cpu_core_num":6,"ai_core_num":{},)"
                       R"("ai_cpu_core_id":2,"ai_core_id":0,"aicpu_occupy_bitmap":252,"ctrl_cpu":"0",)"
                       R"("ai_cpu":"2,3,4,5,6,7","aiv_num":{},"hwts_frequency":"{}","aic_frequency":"{}",)"
                       R"("aiv_frequency":"{}"}})",
                       device.id, device.cube_cores, device.vector_cores, megahertz(device.hz), device.core_mhz,
                       device.core_mhz);
}

std::string info_json(const ProcessFacts& process, const std::optional<DeviceFacts>& device) {
    return fmt::format(R"({{"jobInfo":"NA","version":"1.0","mac":"00-00-00-00-00-00","OS":"Linux","cpuCores":1,)"
                       R"("hostname":"{}","hwtype":"aarch64","devices":"{}","platform":"",)"
                       R"("CPU":[{{"Id":0,"Name":"","Frequency":"{}","Logical_CPU_Count":1,"Type":""}}],)"
                       R"("DeviceInfo":[{}],"platform_version":"{}","pid":"{}","memoryTotal":1073741824,)"
                       R"("cpuNums":192,"sysClockFreq":100,"upTime":"86400.00 0.00","netCardNums":0,"netCard":[],)"
                       R"("rank_id":{},"pid_name":"{}","drvVersion":{},"hostUid":"0"}})",
                       process.host_name, device ? std::to_string(device->id) : "",
                       process.host_hz != 0 ? megahertz(process.host_hz) : "", device ? device_info(*device) : "",
                       process.platform, process.process, process.rank, process.program, process.driver);
}

std::string pmu_keys(std::string_view prefix, const PmuSide& side) {
    return fmt::format(R"("{0}_metrics":"{1}","{0}_profiling":"{2}","{0}_profiling_events":"{3:#x}",)"
                       R"("{0}_profiling_mode":"task-based")",
                       prefix, side.group, side.events.empty() ? "off" : "on", fmt::join(side.events, ","));
}

std::string sample_json(const ProcessFacts& process, Side side) {
    constexpr std::uint32_t host_as_device = 64;
    const std::string_view sampling_keys =
        process.has_samples
            ? R"("llc_profiling":"read","hbm_profiling_events":"read,write","qosEvents":"0:OTHERS,1:AIC_DAT_QOS")"
            : R"("llc_profiling":"")";
    return fmt::format(R"({{{},"aicore_sampling_interval":10,{},"aiv_sampling_interval":10,"app":"{}",)"
                       R"("devices":"{}","dynamic":"off","job_id":"0",{},"profLevel":"l{}",)"
                       R"("l2CacheTaskProfiling":"{}","l2CacheTaskProfilingEvents":"{}",)"
                       R"("profiling_mode":"def_mode","stars_acsq_task":"on","ts_keypoint":"on"}})",
                       pmu_keys("ai_core", process.pmu.cube), pmu_keys("aiv", process.pmu.vector), process.program,
                       side.value_or(host_as_device), sampling_keys, process.level,
                       process.l2_events.empty() ? "" : "on", process.l2_events);
}

/// `edge` is "Begin" or "End". The file has whole µs, so both clocks go back to the last of those.
std::string edge_info(std::string_view edge, const Moment& moment) {
    const std::int64_t unix_us = moment.unix_ns / 1000;
    return fmt::format(R"({{"collectionDate{0}":"{1:%Y-%m-%d %H:%M:%S}.{2:06}","collectionTime{0}":"{3}",)"
                       R"("clockMonotonicRaw":"{4}"}})",
                       edge, fmt::gmtime(unix_us / 1'000'000), unix_us % 1'000'000, unix_us,
                       moment.monotonic_ns - moment.unix_ns % 1000);
}

}  // namespace

void send_start_files(const ProcessFacts& process, const Anchor& anchor, const std::optional<DeviceFacts>& device,
                      Collector& collector) {
    const Side side = device ? Side{device->id} : std::nullopt;
    collector.on_metadata(path_in(side, "info.json"), info_json(process, device));
    collector.on_metadata(side ? fmt::format("device_{}/sample.json", *side) : "host/sample.json",
                          sample_json(process, side));
    collector.on_metadata(path_in(side, "start_info"), edge_info("Begin", process.start));
    collector.on_metadata(path_in(side, "host_start.log"),
                          fmt::format("[{}]\nclock_monotonic_raw: {}\ncntvct: {}\ncntvct_diff: {}\n",
                                      side ? fmt::format("Device{}", *side) : "Host", anchor.monotonic_ns,
                                      anchor.host_ticks, anchor.lag_ticks));
    if (!device) return;
    collector.on_metadata(path_in(side, "dev_start.log"),
                          fmt::format("clock_monotonic_raw: {}\ncntvct: {}\n",
                                      device->ticks / device->hz * 1'000'000'000, device->ticks));
}

void send_end_file(const Moment& end, std::optional<std::uint32_t> device, Collector& collector) {
    collector.on_metadata(path_in(device, "end_info"), edge_info("End", end));
}

}  // namespace npupipe::wire
