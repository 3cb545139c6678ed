#include "sim/runtime.hpp"

#include <algorithm>
#include <limits>

#include "sim/metadata.hpp"

namespace npupipe::sim {
namespace {

constexpr std::uint32_t first_xpu_worker = process_id + 1000;
constexpr std::uint32_t deepest_xpu_ring = 1024;

}  // namespace

XpuLog::XpuLog(const Scenario& scenario, std::uint32_t xpu, Outboxes& outboxes, TruthQueue& truth)
    : worker_{scenario, outboxes, first_xpu_worker + xpu}, clock_{host_clock(scenario)}, truth_{truth} {}

void XpuLog::log(Step step, Run& run, Time now) {
    if (step != Step::end) return;
    run.task.touched |= worker_.xpu_run(run.task, run.began, now);
    TruthQueue::Row& row = truth_.open(run.task, clock_, run.began);
    row.end = now;
    truth_.close(row, run.task);
}

Device::Device(Runtime& runtime, std::uint16_t number)
    : number_{number},
      working_threads_{runtime.scenario.threads},
      log_{runtime.scenario, number, runtime.outboxes, runtime.truth},
      xpu_log_{runtime.scenario, number, runtime.outboxes, runtime.truth},
      setup_{.agenda = runtime.agenda,
             .random = runtime.random,
             .log = log_,
             .device = number,
             .depth = static_cast<std::uint32_t>(runtime.scenario.queue_depth + (runtime.chip.v6 ? 1 : 0)),
             .shared_ids = runtime.chip.v6 ? &runtime.process_task_ids : nullptr},
      xpu_setup_{.agenda = runtime.agenda,
                 .random = runtime.random,
                 .log = xpu_log_,
                 .device = static_cast<std::uint16_t>(wire::xpu_device | number),
                 .depth = std::min(setup_.depth, deepest_xpu_ring),
                 .shared_ids = &xpu_report_ids_} {
    create_stream();
}

Stream& Device::create_stream(std::uint32_t first_task_id) {
    const std::uint16_t id = stream_ids_.take();
    Stream& stream = streams_.try_emplace(id, setup_, id).first->second;
    stream.reset(first_task_id);
    return stream;
}

Stream& Device::create_xpu_stream() {
    return xpu_streams_.emplace_back(xpu_setup_, static_cast<std::uint16_t>(xpu_streams_.size()));
}

Runtime::Runtime(Scenario scenario_to_run, World& shared, TruthSink* sink)
    : scenario{std::move(scenario_to_run)},
      chip{chip_named(scenario.chip)},
      catalog{scenario},
      world{shared},
      agenda{shared.agenda},
      random{scenario.seed, Random::Purpose::workload},
      outboxes{scenario},
      truth{scenario, sink},
      // Each device runs one task to start profiling and one to stop it.
      unclaimed_tasks{scenario.tasks == 0 ? std::numeric_limits<std::uint64_t>::max()
                                          : static_cast<std::uint64_t>(
                                                scenario.tasks - (scenario.only_kernels ? 0 : 2 * scenario.devices))},
      process_task_ids{static_cast<std::uint32_t>(scenario.first_task_id)} {
    for (const std::uint32_t id : scenario.device_ids()) devices.emplace_back(*this, static_cast<std::uint16_t>(id));
}

}  // namespace npupipe::sim
