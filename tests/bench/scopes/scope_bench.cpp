// What a scope costs its thread, against two clock reads and against one array that all threads share.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>
#include <npupipe/npupipe.hpp>
#include <npupipe/scopes.hpp>

#include <atomic>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/table.hpp"

namespace npupipe::test {
namespace {

constexpr double target_ratio = 1.5;
/// Fits a default buffer, so that no scope takes the cheaper way of being dropped.
constexpr int burst = 40'000;

const scopes::Type type{"Tiling"};
const scopes::Name name{"MatMul"};

std::int64_t read_clock(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// The work inside a scope: none, but the compiler must assume that it changes any memory.
void work() { benchmark::ClobberMemory(); }

std::optional<Pipeline> pipeline;
std::uint64_t kinds_of_loss = 0;

void start_recording(const benchmark::State& /*state*/) {
    pipeline.emplace(
        Config{}.add_source("scopes", "host_scopes").add_sink("none", std::make_shared<Sink>(), {"scopes"}), 1);
    pipeline->start();
}

void stop_recording(const benchmark::State& /*state*/) {
    pipeline->stop();
    kinds_of_loss += pipeline->wait().lost.size();
    pipeline.reset();
}

template <class Once>
void repeat(benchmark::State& state, const Once& once) {
    while (state.KeepRunningBatch(burst)) {
        for (int i = 0; i < burst; ++i) once();
        if (!pipeline) continue;
        state.PauseTiming();
        pipeline->flush();
        state.ResumeTiming();
    }
}

void empty_loop(benchmark::State& state) {
    repeat(state, [] { work(); });
}

void two_clock_reads(benchmark::State& state) {
    repeat(state, [] {
        benchmark::DoNotOptimize(read_clock(CLOCK_MONOTONIC_RAW));
        work();
        benchmark::DoNotOptimize(read_clock(CLOCK_MONOTONIC_RAW));
    });
}

void scope(benchmark::State& state) {
    repeat(state, [] {
        const scopes::Scope measured{type, name};
        work();
    });
}

void scope_named_by_text(benchmark::State& state) {
    repeat(state, [] {
        const scopes::Scope measured{type, "model/layer_12/attention/MatMul"};
        work();
    });
}

/// The graph engine's design: a start and an end record, each in a slot taken from one counter. This array is smaller
/// and wraps, and its pages are touched beforehand.
class SharedArray {
public:
    void add(std::uint32_t event, std::int64_t time, std::int64_t thread) {
        records_[count_.fetch_add(1, std::memory_order_relaxed) % size] = {1, 2, event, time, thread};
    }

private:
    struct Record {
        std::uint64_t name;
        std::uint64_t type;
        std::uint32_t event;
        std::int64_t time;
        std::int64_t thread;
    };
    static constexpr std::size_t size = 1 << 20;

    std::vector<Record> records_{size};
    alignas(128) std::atomic<std::uint64_t> count_{0};
};

void shared_array(benchmark::State& state) {
    static SharedArray array;
    const std::int64_t thread = ::gettid();
    repeat(state, [thread] {
        const std::int64_t start = read_clock(CLOCK_REALTIME);
        work();
        array.add(0, start, thread);
        array.add(1, read_clock(CLOCK_REALTIME), thread);
    });
}

BENCHMARK(empty_loop);
BENCHMARK(scope)->Name("scope_off");
BENCHMARK(two_clock_reads)->Threads(1)->Threads(8);
BENCHMARK(scope)->Name("scope_on")->Threads(1)->Threads(8)->Setup(start_recording)->Teardown(stop_recording);
BENCHMARK(scope_named_by_text)->Threads(1)->Threads(8)->Setup(start_recording)->Teardown(stop_recording);
BENCHMARK(shared_array)->Threads(1)->Threads(8);

/// Keeps each case's median CPU time for one scope on one thread, and prints the ratios at the end.
class Ratios final : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override { return true; }

    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            if (run.aggregate_name == "median") ns_[run.threads][run.run_name.function_name] = run.GetAdjustedCPUTime();
        }
    }

    void print_rows() {
        print({"A scope that is off", {ns_[1]["scope_off"], "ns"}, "An empty loop", ns_[1]["empty_loop"]});
        for (auto& [threads, ns] : ns_) {
            const std::string where = threads == 1 ? "" : fmt::format(", on each of {} threads", threads);
            const double floor = ns["two_clock_reads"];
            print({"A scope" + where, {ns["scope_on"], "ns"}, "Two clock reads", floor, at_most(target_ratio)});
            print({"A scope" + where, {ns["scope_on"], "ns"}, "One shared array", ns["shared_array"]});
            print({"A scope named by text" + where, {ns["scope_named_by_text"], "ns"}, "Two clock reads", floor});
        }
    }

private:
    std::map<std::int64_t, std::map<std::string, double>> ns_;  ///< by threads, then by case
};

}  // namespace
}  // namespace npupipe::test

int main(int argc, char** argv) {
    using namespace npupipe::test;
    // Cases take turns, so that a noisy minute does not land on one of them. The command line overrides these.
    std::vector<std::string> presets{"--benchmark_repetitions=9", "--benchmark_min_time=0.1",
                                     "--benchmark_enable_random_interleaving=true"};
    std::vector<char*> arguments{argv, argv + argc};
    for (std::string& preset : presets) arguments.insert(arguments.begin() + 1, preset.data());
    argc = static_cast<int>(arguments.size());
    benchmark::Initialize(&argc, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 2;

    Ratios ratios;
    benchmark::RunSpecifiedBenchmarks(&ratios);
    ratios.print_rows();
    if (kinds_of_loss > 0) fmt::print(stderr, "error: scopes were dropped, so the figures are too low\n");
    return kinds_of_loss > 0 ? 1 : 0;
}
