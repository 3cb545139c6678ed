// Measures live collection against the simulated driver: what a record costs the application, how soon a kernel
// reaches a sink, what a kill loses, and whether memory stays flat. Its argument is the soak's millions of kernels.
#include <dlfcn.h>
#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>

#include "bench/table.hpp"
#include "process/live_protocol.hpp"
#include "sim/driver/profapi.hpp"
#include "sim/driver/runtime.hpp"
#include "sim/names.hpp"
#include "support/csv.hpp"
#include "support/process.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using wire::live::now_ns;

Config in_process(const std::function<void(Batch<Task>)>& on_tasks) {
    return Config{}
        .add_source("npu", "live", {{"in_process", true}})
        .add_transform("tasks", "correlate", {"npu"})
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"})
        .add_sink("mine", on_tasks, {"ops"});
}

void measure_latency() {
    std::vector<std::int64_t> delays;
    Pipeline pipeline{in_process([&](Batch<Task> tasks) {
        for (const Task task : tasks) delays.push_back(now_ns(CLOCK_REALTIME) - task.raw().end_ns);
    })};
    pipeline.start();
    SimulatedRuntime::get().run(nullptr);
    std::this_thread::sleep_for(200ms);
    pipeline.stop();
    pipeline.wait();
    std::sort(delays.begin(), delays.end());
    const auto ms = [](std::int64_t ns) { return Figure{static_cast<double>(ns) / 1e6, "ms"}; };
    print({"Live: from a kernel's end to a sink, at the median", ms(delays.at(delays.size() / 2))});
    print({"Live: the same, at most", ms(delays.back())});
}

/// The median of bursts of launches, each a track and the span around it, at half a million a second.
double cost_of_a_record() {
    constexpr std::uint32_t burst = 500;
    std::vector<std::int64_t> times;
    wire::TaskTrack track{{wire::host_magic, wire::level::runtime, sim::type::task_track.number, 1, 24}, 0, 9};
    wire::Api span{wire::host_magic, wire::level::node, sim::type::node_launch.number, 1};
    span.item = track.kernel_name = sim::name::fused.hash;
    while (times.size() < 1000) {
        std::this_thread::sleep_for(1ms);
        const std::uint64_t ticks = MsprofSysCycleTime();
        const std::int64_t began_ns = now_ns();
        for (std::uint32_t i = 0; i < burst; ++i, ++track.id) {
            span.begin = ticks + 2 * std::uint64_t{i};
            span.end = track.header.time = span.begin + 1;
            MsprofReportCompactInfo(1, &track, sizeof track);
            MsprofReportApi(1, &span);
        }
        times.push_back(now_ns() - began_ns);
    }
    std::sort(times.begin(), times.end());
    return static_cast<double>(times[times.size() / 2]) / (2 * burst);
}

/// With its kernel and API records on. It stays so until the process ends.
void start_mspti(const std::filesystem::path& library) {
    void* handle = ::dlopen(library.c_str(), RTLD_NOW);
    if (handle == nullptr) throw std::runtime_error("cannot load " + library.string());
    const auto call = [&](const char* name, auto... arguments) {
        if (reinterpret_cast<int (*)(decltype(arguments)...)>(::dlsym(handle, name))(arguments...) == 0) return;
        throw std::runtime_error(std::string{name} + " failed");
    };
    SimulatedRuntime::get().prepare({}, {}, {});
    static void* subscriber = nullptr;
    call("msptiSubscribe", &subscriber, static_cast<void*>(nullptr), static_cast<void*>(nullptr));
    const auto lend = [](std::byte** buffer, std::size_t* size, std::size_t* records) {
        *buffer = new std::byte[*size = 8 << 20];
        *records = 0;
    };
    call(
        "msptiActivityRegisterCallbacks", +lend,
        +[](const std::byte* buffer, std::size_t, std::size_t) { delete[] buffer; });
    for (const int kind : {2, 3}) call("msptiActivityEnable", kind);
}

void measure_cost() {
    const double bare = cost_of_a_record();
    std::optional<Pipeline> pipeline{in_process([](Batch<Task>) {})};
    pipeline->start();
    const double ours = cost_of_a_record();
    pipeline->stop();
    if (pipeline->wait().lost.contains("queue_full")) throw std::runtime_error("records were dropped");
    const std::string work = "Live: a record, on the application's thread";
    print({work, {ours, "ns"}, "No tool", bare});
    if (const auto mspti = folder_in("NPUPIPE_BENCH_MSPTI")) {
        start_mspti(*mspti);
        print({work, {ours, "ns"}, "MSPTI", cost_of_a_record(), {}, true});
    }
}

Launch recording(const TempDir& dir, const std::string& sink, const std::string& script) {
    write_file(dir / "live.yaml", R"(
sources: {npu: {type: live, pmu: none}}
transforms:
  tasks: {type: correlate, inputs: [npu]}
  timed: {type: clock, inputs: [tasks]}
  totals: {type: summarize, inputs: [timed]}
sinks: {screen: {type: console, inputs: [timed, totals]}, other: )" +
                                      sink + "}");
    return {{NPUPIPE_PROGRAM, "record", "live.yaml", "--", "/bin/sh", "-c", script, NPUPIPE_SIM_APP},
            dir.path(),
            {"PATH=/usr/bin:/bin"}};
}

void measure_kill() {
    std::int64_t worst_ns = 0;
    for (int run = 0; run < 10; ++run) {
        const TempDir dir;
        const std::string script = fmt::format("\"$0\" --tasks 0 & sleep 0.3{}; kill -9 $!; date +%s%N >killed", run);
        Process{recording(dir, "{type: csv, inputs: [timed], dir: .}", script)}.wait();
        const std::int64_t last_ns = ns_of(read_csv(dir / "task_time.csv").back().at("task_stop(us)"));
        worst_ns = std::max<std::int64_t>(worst_ns, std::stoll(read_file(dir / "killed")) - last_ns);
    }
    print({"Live: lost when the application is killed, the worst of ten", {static_cast<double>(worst_ns) / 1e6, "ms"}});
}

/// Each process's resident memory is read every second. The first tenth of the run is its warm-up.
void soak(int millions) {
    const TempDir dir;
    const std::string script = fmt::format(
        "\"$0\" --tasks {}000000 --devices 2 --graphs 'captured|engine' --replays 200 --stream-reuse 0.5 --slowdown "
        "-90 & "
        "while kill -0 $! 2>/dev/null; do echo $(grep -h VmRSS /proc/$PPID/status /proc/$!/status | tr -dc '0-9\\n'); "
        "sleep 1; done >memory",
        millions);
    const Outcome outcome =
        Process{recording(dir, "{type: prometheus, inputs: [timed], listen: '127.0.0.1:0'}", script)}.wait();
    std::vector<std::array<double, 2>> samples;
    std::istringstream lines{read_file(dir / "memory")};
    for (std::array<double, 2> kib{}; lines >> kib[0] >> kib[1];) samples.push_back(kib);
    if (outcome.status != 0 || !outcome.err.empty()) throw std::runtime_error("the soak failed: " + outcome.err);
    for (const std::size_t process : {0, 1}) {
        print({fmt::format("Live: {} memory after {} million kernels", process == 0 ? "npupipe's" : "the application's",
                           millions),
               {samples.at(samples.size() - 1)[process] / 1024, "MiB"},
               "After a tenth of them",
               samples[samples.size() / 10][process] / 1024,
               at_most(1.1)});
    }
}

}  // namespace
}  // namespace npupipe::test

int main(int argc, char** argv) try {
    using namespace npupipe::test;
    soak(argc > 1 ? std::stoi(argv[1]) : 20);
    measure_kill();
    SimulatedRuntime::get().prepare({.tasks = 100'000, .direct_launches = 0.1}, {}, {});
    SimulatedRuntime::get().set_devices(true);
    measure_latency();
    measure_cost();
    std::fflush(stdout);
    std::_Exit(0);  // MSPTI cannot be left running at an exit
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
