#include "sim/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "sim/catalog.hpp"
#include "sim/chip.hpp"
#include "sim/graph.hpp"
#include "sim/parallel_plan.hpp"

namespace npupipe::sim {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr std::int64_t most_tasks = 1'000'000'000'000;

/// Calls `visit(field, option)` for each field. The option's default is the field's present value.
template <class AnyScenario, class Visitor>
void for_each_option(AnyScenario& s, Visitor visit) {
    const auto number = [&](auto& field, const char* name, std::int64_t least, std::int64_t most, const char* help) {
        visit(field, Option{name, field, help}.between(least, most));
    };
    const auto time = [&](auto& field, const char* name, nanoseconds least, nanoseconds most, const char* help) {
        visit(field, Option{name, field, help}.between(least, most));
    };
    const auto chance = [&](auto& field, const char* name, double most, const char* help) {
        visit(field, Option{name, field, help}.between(0, most));
    };
    const auto flag = [&](auto& field, const char* name, const char* help) { visit(field, Option{name, field, help}); };
    const auto list = [&](auto& field, const char* name, const char* choices, const char* help) {
        visit(field, Option{name, Choices{field.c_str()}, help}.among(choices));
    };

    number(s.tasks, "tasks", 0, most_tasks, "Tasks to run, at least 2 for each device; 0 runs until stopped");
    number(s.seed, "seed", 0, std::numeric_limits<std::int64_t>::max(), "The same seed gives the same bytes");
    visit(s.chip, Option{"chip", s.chip.c_str(), "The chip to simulate"}.among("910B|310B|950|310P|910A"));
    number(s.level, "level", 0, 1, "Profiling level; 1 adds operator types and shapes");
    visit(s.pmu, Option{"pmu", s.pmu.c_str(),
                        "A PMU group's name or number, Custom:EVENTS, or none. By default that in "
                        "PYPTO_PROF_PMU_EVENT_TYPE or PROF_PMU_EVENT_TYPE, or else the pipes"});
    list(s.extras, "extras", "communication|steps|marks|memory|l2_cache|aicpu|fusion|attributes|torch|sampling",
         "Further kinds of record, as a training job has them");
    visit(s.collectives, Option{"collectives", s.collectives.c_str(),
                                "With the extra `communication`, what carries a collective out. 910_93 uses the AI CPU"}
                             .among("host|ai_cpu|vector_cores"));
    flag(s.mc2, "mc2", "With the extra `communication`, make each all-reduce part of a MatmulAllReduce");
    time(s.sampling_interval, "sampling_interval", 10us, 1s, "With the extra `sampling`, the time between samples");
    time(s.torch.lead, "torch.lead", 2us, 4ms, "With the extra `torch`, how far Python is ahead of the task queue");
    list(s.torch.records, "torch.records", "memory|stacks|gc|ranges|backward",
         "With the extra `torch`, what else PyTorch records");
    flag(s.torch.real_names, "torch.real_names", "End the name of each rank's folder in _ascend_pt, as torch_npu does");
    number(s.devices, "devices", 1, 16, "Devices in the process");
    number(s.threads, "threads", 1, 8, "Launching threads for each device");
    number(s.streams, "streams", 1, 16, "Streams for each thread");
    flag(s.paced, "paced", "Run in real time, not as fast as possible");
    number(s.layers, "layers", 1, 1000, "Transformer layers in a step; a thread waits for its streams after each step");
    number(s.queue_depth, "queue_depth", 64, 2048, "Entries in a stream's submission ring; 950 has one more");
    number(s.first_task_id, "first_task_id", 0, 65534,
           "Where the first streams' task ids start; they wrap after 65534");
    flag(s.expanded_ids, "expanded_ids", "On 910B, log ids in the expanded encoding, not the plain one");
    flag(s.runtime_spans, "runtime_spans",
         "Report runtime API spans, which holds each launch record until its call returns");
    flag(s.ffts_plus, "ffts_plus", "On 910B, add an FFTS+ task of three contexts to each layer");
    flag(s.xpu, "xpu", "Add an XPU task to each layer");
    chance(s.direct_launches, "direct_launches", 1, "Chance that a kernel is launched with no operator around it");
    chance(s.failed_launches, "failed_launches", 0.5,
           "Chance that a launch fails after its launch record, and is repeated");
    chance(s.aborts, "aborts", 1, "Chance that the device's context is aborted when a launch finds its queue full");
    chance(s.stream_reuse, "stream_reuse", 1, "Chance that a thread destroys and recreates its streams after a step");

    number(s.ranks, "ranks", 0, 1024, "Save a job of so many ranks, each with `tasks` tasks; 0 for one process");
    number(s.ranks_per_host, "ranks_per_host", 1, 16, "How many ranks share a host, each with a device of its own");
    number(s.parallel.pipeline, "parallel.pipeline", 0, 64,
           "Split the job into so many pipeline stages, of `layers` layers each");
    number(s.parallel.tensor, "parallel.tensor", 0, 16, "Split each layer over so many ranks, by tensor parallelism");
    number(s.parallel.expert, "parallel.expert", 0, 1024,
           "Give each layer experts, and spread them over so many replicas");
    number(s.parallel.micro_batches, "parallel.micro_batches", 1, 256,
           "Micro-batches in a step of a job that sets one of the other `parallel` options");
    number(s.slow_rank, "slow_rank", -1, 1023, "The rank that is slow; -1 for none");
    visit(s.slow_cause, Option{"slow_cause", s.slow_cause.c_str(), "Why the slow rank is slow"}.among(
                            "compute|host|link|stage|expert"));
    number(s.slow_percent, "slow_percent", 1, 1000,
           "How much longer the slow rank's kernels, steps or transfers take, in percent");

    list(s.graphs.kinds, "graphs.kinds", "captured|engine",
         "Kinds of graph; each step builds, replays and destroys one");
    number(s.graphs.kernels, "graphs.kernels", 4, 4096, "Kernels in a graph");
    number(s.graphs.replays, "graphs.replays", 1, 1'000'000, "Executions of each graph");
    flag(s.graphs.alike, "graphs.alike", "Give every graph the same kernels");

    list(s.gaps.causes, "gaps.causes", "host_in_call|host_outside_calls|queued|copy|event|communication",
         "Leave the device idle after each layer, for each of these reasons in turn");
    time(s.gaps.length, "gaps.length", 50us, 1s, "How long each gap is");
    visit(s.slowdown.op_type, Option{"slowdown.op_type", s.slowdown.op_type.c_str(),
                                     "The type of operator to slow down, such as RmsNorm; by default all"});
    number(s.slowdown.percent, "slowdown.percent", -90, 1000,
           "How much longer the kernels of that type of operator take, in percent");

    number(s.serving.steps, "serving.steps", 0, 1'000'000,
           "Run this many steps of a server of a language model, in place of the usual workload and `tasks`");
    chance(s.serving.prefills, "serving.prefills", 1, "Chance that new requests arrive, so that a step is a prefill");
    flag(s.serving.graphs, "serving.graphs", "Let that server replay a graph for each decode of up to 16 requests");

    number(s.trial.steps, "trial.steps", 0, 1'000'000,
           "Run this many steps of a training loop with unfused kernels, in place of the usual workload and `tasks`");
    time(s.trial.host_work, "trial.host_work", 0us, 1s, "How long that loop works on the host before each kernel");
    time(s.trial.collective, "trial.collective", 0us, 1s,
         "End each layer of that loop with an all-reduce that takes this much longer than a copy; 0 for none");
    flag(s.trial.synchronises, "trial.synchronises", "Let that loop wait for the device after each step");
    list(s.trial.changes, "trial.changes", "graph|fuse|overlap", "The changes to make to that loop, as in --what-if");

    flag(s.clock.host_ticks, "clock.host_ticks", "Stamp host records with counter ticks, not nanoseconds");
    time(s.clock.offset, "clock.offset", -1ms, 1ms, "Error of the devices' clock anchors");
    number(s.clock.drift_ppm, "clock.drift_ppm", -50, 50, "Error of the devices' clock rate, in parts per million");
    time(s.clock.skew, "clock.skew", 0s, 1h, "How far apart the clocks of the ranks' hosts can be");

    list(s.faults.channels, "faults.channels", Scenario::Faults::all_channels,
         "The kinds of record that the faults apply to");
    chance(s.faults.drop, "faults.drop", 1, "Chance that a record is lost");
    chance(s.faults.duplicate, "faults.duplicate", 1, "Chance that a record comes twice in a row");
    chance(s.faults.late, "faults.late", 1, "Chance that a record comes up to 2 ms and 200 records late");
    chance(s.faults.corrupt, "faults.corrupt", 1, "Chance that a record is overwritten with random bytes");
    chance(s.faults.lost_flips, "faults.lost_flips", 1, "Chance that a flip record is lost");
    chance(s.faults.overflow, "faults.overflow", 1, "Chance that a task's PMU counters overflow");
    flag(s.faults.split_reads, "faults.split_reads", "Cut reads, and the devices' slices, at any byte");
    flag(s.faults.no_dictionaries, "faults.no_dictionaries", "Leave out both dictionaries");
    number(s.faults.kill_after, "faults.kill_after", 0, most_tasks,
           "Kill the simulated process after this many tasks. With 0, it is never killed");
}

template <class Number>
std::string check_bounds(const char* name, Number value, Number least, Number most) {
    if (value >= least && value <= most) return "";
    return fmt::format("{} is {}; give a value from {} to {}", name, value, least, most);
}

/// A scenario can be filled in by hand too, and then nothing has checked it against the declarations.
std::string check_value(const npupipe_option& option) {
    const npupipe_value& value = option.preset;
    switch (option.type) {
        case NPUPIPE_OPTION_INTEGER:
        case NPUPIPE_OPTION_DURATION:
            return check_bounds(option.name, value.integer, option.least.integer, option.most.integer);
        case NPUPIPE_OPTION_REAL:
            return check_bounds(option.name, value.real, option.least.real, option.most.real);
        case NPUPIPE_OPTION_TEXT:
            if (option.choices == nullptr || Choices{option.choices}.contains(value.text)) return "";
            return fmt::format("{} is '{}'; give one of {}", option.name, value.text, option.choices);
        default:
            return "";
    }
}

}  // namespace

std::vector<const npupipe_option*> scenario_options() {
    static const Scenario defaults;
    static const std::vector<npupipe_option> declared = [] {
        std::vector<npupipe_option> options;
        for_each_option(defaults, [&](const auto& /*field*/, const auto& option) { options.push_back(*option.raw()); });
        return options;
    }();
    std::vector<const npupipe_option*> pointers;
    pointers.reserve(declared.size());
    for (const npupipe_option& option : declared) pointers.push_back(&option);
    return pointers;
}

Scenario read_scenario(const Options& options) {
    Scenario scenario;
    for_each_option(scenario, [&]<class T>(auto& field, const Option<T>& option) {
        if constexpr (std::is_same_v<T, Choices>) {
            field = options[option].joined();
        } else {
            field = options[option];
        }
    });
    return scenario;
}

std::string check_scenario(const Scenario& scenario) {
    std::string problem;
    for_each_option(scenario, [&](const auto& /*field*/, const auto& option) {
        if (problem.empty()) problem = check_value(*option.raw());
    });
    if (!problem.empty()) return problem;

    if (const std::int64_t least = 2 * scenario.devices;
        !scenario.only_kernels && scenario.tasks != 0 && scenario.tasks < least) {
        return fmt::format(
            "tasks is {}, but each device runs a task to start profiling and one to stop it; "
            "give at least {}, or 0 to run until stopped",
            scenario.tasks, least);
    }
    if (scenario.slow_rank >= scenario.ranks) {
        return fmt::format("slow_rank is {}, but there are {} ranks, which count from 0", scenario.slow_rank,
                           scenario.ranks);
    }
    if (scenario.ranks > 0 && (scenario.devices > 1 || scenario.threads > 1 || scenario.paced)) {
        return "a rank has one device and one thread, and is not paced; leave out devices, threads and paced";
    }
    if (problem = check_parallel(scenario); !problem.empty()) return problem;
    if (!scenario.has("torch") && (!scenario.torch.records.empty() || scenario.torch.real_names)) {
        return "torch.records and torch.real_names need the extra `torch`; add it to extras";
    }
    if ((scenario.collectives != "host" || scenario.mc2) && scenario.chip != "910B") {
        return "the options collectives and mc2 are simulated only on 910B; leave them out, or give that chip";
    }
    try {
        pmu_setup(scenario);
    } catch (const std::invalid_argument& error) {
        return fmt::format("pmu: {}", error.what());
    }
    const Catalog catalog{scenario};
    const auto is_slowed = [&](const Operation& kernel) { return kernel.op_type.text == scenario.slowdown.op_type; };
    if (!scenario.slowdown.op_type.empty() && std::none_of(catalog.layer().begin(), catalog.layer().end(), is_slowed)) {
        return fmt::format("slowdown.op_type is '{}', but a layer has no such operator; op_statistic.csv lists them",
                           scenario.slowdown.op_type);
    }
    if (Choices{scenario.gaps.causes.c_str()}.contains("event") && scenario.streams < 2) {
        return "gaps.causes has 'event', which needs a second stream; raise streams";
    }
    const std::int64_t streams = 3 + scenario.threads * (scenario.streams + most_graph_streams(scenario));
    if (const Chip& chip = chip_named(scenario.chip); streams > chip.streams) {
        return fmt::format(
            "the scenario can need {} streams on a device, and {} has {}; "
            "lower threads or graphs.kernels, or raise queue_depth",
            streams, chip.name, chip.streams);
    }
    return "";
}

}  // namespace npupipe::sim
