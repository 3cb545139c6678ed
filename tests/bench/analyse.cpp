// Measures `npupipe analyse`, and torch_npu's own parser if TORCH_NPU_HOME and MSPROF_HOME name it.
#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

/// Each run begins without an earlier output, as the parser's does.
Cost analyse_cost(const Load& load, int times) {
    double peak_mib = 0;
    const double seconds = best_of(times, [&] {
        const Cost cost = run_npupipe({"analyse", load.path(), "--types", "text,db"});
        for (const char* written : {"ASCEND_PROFILER_OUTPUT", "npupipe"}) fs::remove_all(load.path() / written);
        peak_mib = std::max(peak_mib, cost.peak_mib);
        return cost.seconds;
    });
    return {seconds, peak_mib};
}

/// The time is the parser's own, without the copy that it works on.
Cost torch_npu_cost(const Load& load) {
    const TempDir output;
    const fs::path script = folder_in("NPUPIPE_TEST_TOOLS").value() / "torch_npu_export.py";
    Launch launch{{"/usr/bin/python3", script, load.path(), output.path(), "--types", "text", "db"}};
    launch.variables = {"PATH=/usr/bin:/bin"};
    for (const char* home : {"TORCH_NPU_HOME", "MSPROF_HOME"})
        launch.variables.push_back(fmt::format("{}={}", home, folder_in(home).value().string()));
    const Outcome outcome = Process{launch}.wait();
    if (outcome.status != 0) throw std::runtime_error("torch_npu's parser failed: " + outcome.err);
    const auto field = [&](const std::string& key) {
        return std::stod(outcome.out.substr(outcome.out.rfind(key) + key.size()));
    };
    return {field("wall_s="), field("rss_mib=")};
}

}  // namespace

void measure_analyse() {
    constexpr double most_mib = 128;
    const Load load = Load::pytorch(1);
    const Cost own = analyse_cost(load, 5);
    Row time{load.name() + ", `analyse` with text and databases", {own.seconds, "s"}};
    if (folder_in("TORCH_NPU_HOME") && folder_in("MSPROF_HOME") && folder_in("NPUPIPE_TEST_TOOLS")) {
        const Cost peer = torch_npu_cost(load);
        time = {time.work,    time.own,      fmt::format("torch_npu's parser, in {} MiB", peer.peak_mib),
                peer.seconds, at_least(250), true};
    } else {
        fmt::print(stderr, "torch_npu's parser is left out: set TORCH_NPU_HOME, MSPROF_HOME and NPUPIPE_TEST_TOOLS\n");
    }
    print(time);
    print_peaks(load.name() + ", `analyse`", own.peak_mib, analyse_cost(Load::pytorch(10), 1).peak_mib, most_mib);
}

}  // namespace npupipe::test
