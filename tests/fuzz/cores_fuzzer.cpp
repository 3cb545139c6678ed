// Fuzzes the readers of PyPTO's files, and all that is worked out from what they read.
#include <fmt/core.h>
#include <fuzzer/FuzzedDataProvider.h>

#include <sstream>

#include "capture/byte_queue.hpp"
#include "pypto/linked_round.hpp"
#include "pypto/stage_times.hpp"
#include "pypto/trace_reader.hpp"

namespace npupipe::test {
namespace {

/// Mostly well-formed pieces, so that the fuzzer gets past the syntax, and now and then any bytes.
struct Files {
    std::string tasks = "[";
    std::string stages = "[";
    std::string topology;
    std::string reports;

    explicit Files(FuzzedDataProvider& input) {
        const auto small = [&] { return input.ConsumeIntegral<std::uint8_t>(); };
        const auto time = [&] { return small() < 240 ? small() : input.ConsumeIntegral<std::int64_t>(); };
        while (input.remaining_bytes() > 0) {
            const unsigned choice = small() % 8;
            if (choice < 2) {
                tasks += fmt::format(R"({{"blockIdx":{},"coreType":"AIV","tasks":[{{"taskId":{},"execStart":{},)"
                                     R"("execEnd":{},"syncEvents":[{{"idx":0,"type":"CV_SYNC_WAIT","time":{}}}]}}]}},)",
                                     small() % 4, small() % 8, time(), time(), time());
            } else if (choice == 2) {
                stages += fmt::format(
                    R"j({{"blockIdx":{},"coreType":"SCHED0-AIC","freq":50,"tasks":[{{"name":"{}_{}(0)","end":{}}}]}},)j",
                    small() % 4, wire::core_stage_names[small() % 8], small() % 3, time());
            } else if (choice < 5) {
                topology += fmt::format("0,{},0,0,0,0,0,{},0,-1,0,{}\n", small() % 8, small() % 5, small() % 10);
            } else if (choice == 5) {
                wire::CoreReport report{{wire::host_magic, 6000, 10, 0, small()}, wire::CoreReport::pypto_magic};
                report.origin = input.ConsumeIntegral<std::uint16_t>();
                report.count = small();
                input.ConsumeData(report.entries.data(), 24);
                reports.append(reinterpret_cast<const char*>(&report), sizeof report);
            } else {
                *input.PickValueInArray({&tasks, &stages, &topology, &reports}) += input.ConsumeRandomLengthString();
            }
        }
    }
};

void run(FuzzedDataProvider input) {
    const Files files{input};
    core::Account account;
    actors::CoreTrace trace;
    actors::TraceReader reader{trace, actors::CoreClock{wire::dav_2201}, account};
    std::istringstream tasks{files.tasks};
    std::istringstream stages{files.stages};
    std::istringstream edges{files.topology};
    reader.read_tasks(tasks, "tasks");
    reader.read_stages(stages, "stages");
    actors::ByteQueue reports{"reports"};
    reports.append(std::as_bytes(std::span{files.reports}));
    reports.close();
    reader.read_reports(reports);
    std::optional<actors::Topology> topology;
    try {
        topology.emplace(edges, "topology", account);
    } catch (const std::runtime_error&) {
        topology.reset();  // it has a cycle
    }

    order_runs(trace, account);
    join_counters(trace, account);
    std::size_t runs = trace.runs.size();
    for (actors::Round& round : cut_rounds(trace)) {
        actors::stage_figures(actors::stages_of(round.stamps));
        const actors::LinkedRound linked{std::move(round), topology ? &*topology : nullptr, {}, account};
        for (const auto* node : linked.nodes()) {
            if (node->run != nullptr) --runs;
            if (node->end_ns < node->start_ns || node->wait_ns < 0) std::abort();
        }
    }
    if (runs != 0) std::abort();
}

}  // namespace
}  // namespace npupipe::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
    npupipe::test::run({input, size});
    return 0;
}
