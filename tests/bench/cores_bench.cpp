// Measures what an idle poll of the cores' buffers copies, and how the analysis of leaf tasks grows with the graph.
#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <chrono>
#include <fstream>

#include "cores/buffers.hpp"
#include "cores/poller.hpp"
#include "sim/cores/device.hpp"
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
    fmt::print("An idle poll of {} buffers ({}) copies {} bytes: 1/{} of the vendor's\n", buffers.addresses().size(),
               arch.name, bytes, wire::core_buffer::size / bytes);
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

void measure_analysis(std::int64_t tasks) {
    const TempDir dir;
    const std::size_t edges = write_round(dir.path(), tasks);
    Config config;
    config.add_source("cores", "pypto", {{"path", dir.path()}, {"arch", "DAV_2201"}})
        .add_transform("totals", "summarize", {"cores"})
        .add_sink("tables", "csv", {"cores", "totals"}, {{"dir", dir / "out"}});
    double best = 1e9;
    for (int repetition = 0; repetition < 3; ++repetition) {
        const auto start = std::chrono::steady_clock::now();
        Pipeline pipeline{config};
        pipeline.start();
        if (const Report report = pipeline.wait(); !report.complete()) throw std::runtime_error(report.to_json());
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    fmt::print("| {:>10} | {:>8} | {:>6.3f} s | {:>16.0f} ns |\n", tasks, edges, best,
               best * 1e9 / static_cast<double>(tasks + edges));
}

}  // namespace
}  // namespace npupipe::test

int main() try {
    for (const auto* arch : npupipe::wire::core_archs) npupipe::test::measure_idle_poll(*arch);
    fmt::print("\n| Leaf tasks |    Edges |   To CSV | For a task or an edge |\n|--:|--:|--:|--:|\n");
    for (const std::int64_t tasks : {62'500, 250'000, 1'000'000}) npupipe::test::measure_analysis(tasks);
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
