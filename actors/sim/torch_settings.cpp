#include "sim/torch_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "sim/chip.hpp"
#include "sim/metadata.hpp"
#include "sim/parallel_plan.hpp"
#include "support/torch_settings.hpp"

namespace npupipe::sim {
namespace {

std::string_view aic_metrics_of(const Scenario& scenario) {
    const std::optional<wire::PmuSetup> pmu = pmu_setup(scenario);
    if (!pmu) return "ACL_AICORE_NONE";
    for (const auto& [setting, group] : torch_metric_groups) {
        if (group == pmu->cube.group) return setting;
    }
    return torch_metric_groups.front().first;  // torch_npu cannot ask for any other group
}

std::string profiler_info(const Scenario& scenario, Time end) {
    constexpr std::string_view layout = R"({start}
  "config": {{
    "common_config": {{
      "activities": ["ProfilerActivity.CPU", "ProfilerActivity.NPU"],
      "schedule": {{"wait": 0, "active": 1000000, "warmup": 0, "repeat": 1, "skip_first": 0}},
      "record_shapes": true, "profile_memory": {memory}, "with_stack": true, "with_flops": false,
      "with_modules": {modules}
    }},
    "experimental_config": {{
      "_profiler_level": "Level{level}", "_aic_metrics": "{metrics}", "_l2_cache": {l2_cache},
      "_msprof_tx": {marks}, "_mstx": {marks}, "_data_simplification": true, "record_op_args": false,
      "_export_type": ["text"], "_host_sys": [], "_op_attr": false, "_gc_detect_threshold": {gc},
      "_mstx_domain_include": [], "_mstx_domain_exclude": [], "_sys_io": {sampling},
      "_sys_interconnection": {sampling}
    }}
  }},
  "start_info": {{"syscnt_enable": {ticks}, "freq": {mhz}, "start_cnt": {count}, "start_monotonic": {monotonic}}},
  "end_info": {{"collectionTimeEnd": {end_unix}, "MonotonicTimeEnd": {end_monotonic}}},
  "torch_npu_version": "2.13.0",
  "cann_version": "9.1.0"{rank}
}}
)";
    using fmt::arg;
    const Clock clock = host_clock(scenario);
    const bool has_ticks = scenario.clock.host_ticks;
    const std::int64_t since_anchor_ns = (end + 2 * anchor_lead).count();
    return fmt::format(fmt::runtime(layout), arg("start", torch_settings_start),
                       arg("memory", scenario.torch.has("memory")), arg("modules", scenario.torch.has("stacks")),
                       arg("level", scenario.level), arg("metrics", aic_metrics_of(scenario)),
                       arg("l2_cache", scenario.has("l2_cache")), arg("marks", scenario.has("marks")),
                       arg("sampling", scenario.has("sampling")), arg("gc", scenario.torch.has("gc") ? "0.0" : "null"),
                       arg("ticks", has_ticks), arg("mhz", has_ticks ? clock.hz / 1'000'000 : 100),
                       arg("count", has_ticks ? clock.anchor : 0), arg("monotonic", anchor_monotonic_ns),
                       arg("end_unix", clock.unix_at_anchor_ns + since_anchor_ns),
                       arg("end_monotonic", anchor_monotonic_ns + since_anchor_ns),
                       arg("rank", scenario.rank < 0 ? "" : fmt::format(",\n  \"rank_id\": {}", scenario.rank)));
}

std::string profiler_metadata(const Scenario& scenario) {
    std::string text{torch_settings_start};
    text += R"( "ENV_VARIABLES": {"ASCEND_GLOBAL_LOG_LEVEL": "", "HCCL_ALGO": "", "PYTORCH_NPU_ALLOC_CONF": ""})";
    if (scenario.rank < 0) return text + "}\n";
    return text + ",\n" + layout_metadata(scenario) + "}\n";
}

}  // namespace

void send_torch_settings(const Scenario& scenario, Time end, wire::Collector& collector) {
    const std::string suffix = scenario.rank < 0 ? "" : fmt::format("_{}", scenario.rank);
    collector.on_metadata(fmt::format("../profiler_info{}.json", suffix), profiler_info(scenario, end));
    collector.on_metadata("../profiler_metadata.json", profiler_metadata(scenario));
}

}  // namespace npupipe::sim
