// Measures what an idle poll of the cores' buffers copies, and how the analysis of leaf tasks grows with the graph.
#include <fmt/core.h>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"
#include "pypto/buffers.hpp"
#include "pypto/poller.hpp"
#include "sim/pypto/device.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

void measure_idle_poll(const wire::CoreArch& arch) {
    core::Account account;
    sim::CoreDevice device{{.arch = &arch, .cube_cores = arch.cube_cores}};
    const actors::CoreBuffers buffers{device, device.handshake(), arch.cube_cores, account};
    actors::CorePoller poller{device, buffers.addresses(), device.thread_stages(), arch, account};
    actors::CoreTrace trace;
    device.launch();
    poller.catch_up(trace);
    poller.catch_up(trace);
    const std::uint64_t before = poller.bytes_copied();
    poller.poll(trace);
    const std::uint64_t bytes = poller.bytes_copied() - before;
    print({fmt::format("An idle poll of the cores' buffers on {}", arch.name),
           {static_cast<double>(bytes) / 1000, "kB"},
           "One of the vendor's buffers",
           wire::core_buffer::size / 1000.0,
           at_least(1000),
           true});
}

/// Writes one round of so many tasks, past the vendor's limit for a core. Returns the number of edges.
std::size_t write_round(const std::filesystem::path& folder, std::int64_t tasks) {
    sim::Launches launches{{.tasks = tasks, .device_tasks = 8, .rounds = 1}};
    const sim::CoreLaunch launch = launches.next();
    std::vector<std::string> lanes(launches.ai_cpu() + 1);
    for (const sim::LeafRun& run : launch.runs) {
        const sim::LeafTask& task = launches.graph()[run.task];
        lanes[run.core] += fmt::format(R"(,{{"seqNo":{},"taskId":{},"leafIndex":{},"execStart":{},"execEnd":{}}})",
                                       task.device_task, task.task_id, task.leaf, run.start, run.end);
    }
    std::string text;
    for (std::uint32_t core = 0; core < lanes.size(); ++core) {
        if (lanes[core].empty()) continue;
        const char* type = core == launches.ai_cpu() ? "AI-CPU" : core < launch.blocks ? "AIC" : "AIV";
        text += fmt::format(R"(,{{"blockIdx":{},"coreType":"{}","tasks":[{}]}})", core, type, lanes[core].substr(1));
    }
    write_file(folder / "tilefwk_L1_prof_data.json", '[' + text.substr(1) + ']');
    write_file(folder / "dyn_topo.txt", spell_topology(launches.graph()));
    std::size_t edges = 0;
    for (const sim::LeafTask& task : launches.graph()) edges += task.successors.size();
    return edges;
}

/// For each task and edge.
double ns_of_analysis(std::int64_t tasks) {
    const TempDir dir;
    const std::size_t edges = write_round(dir.path(), tasks);
    return export_cost(dir.path(), {"--arch", "DAV_2201", "--strict"}, 3).seconds * 1e9 /
           static_cast<double>(tasks + edges);
}

}  // namespace

void measure_cores() {
    for (const auto* arch : wire::core_archs) measure_idle_poll(*arch);
    print({"A leaf task or an edge, in a round of a million tasks",
           {ns_of_analysis(1'000'000), "ns"},
           "In one of 62,500",
           ns_of_analysis(62'500)});
}

}  // namespace npupipe::test
