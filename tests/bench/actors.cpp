// Measures the time inside each stage of the standard pipelines. The slowest one bounds what more cores can gain.
#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/stage_times.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

/// A format string. The sinks follow it.
constexpr const char* standard_pipeline = R"(
sources:
  host: {{type: task_track, path: "${{CAPTURE}}"}}
  device: {{type: soc_log, path: "${{CAPTURE}}"}}
transforms:
  tasks: {{type: correlate, inputs: [host, device], operator_details: {}}}
  timed: {{type: clock, inputs: [tasks]}}
  ops: {{type: pmu_decode, inputs: [timed]}}
  totals: {{type: summarize, inputs: [ops]}}
sinks:
)";

std::string pipeline_of(const std::vector<std::string>& sinks) {
    std::string text = fmt::format(standard_pipeline, sinks.front() != "torch_csv");
    for (const std::string& sink : sinks)
        text += fmt::format("  {0}: {{type: {0}, inputs: [ops, totals], dir: \"${{OUT}}\"}}\n", sink);
    return text;
}

/// Each stage's time is its best of five runs.
StageTimes best_times(const Load& load, const std::vector<std::string>& sinks) {
    const auto run = [&] {
        const TempDir output;
        return time_stages(pipeline_of(sinks), {{"CAPTURE", load.path()}, {"OUT", output.path()}});
    };
    StageTimes best = run();
    for (int again = 0; again < 4; ++again) {
        const StageTimes times = run();
        best.parallel = std::min(best.parallel, times.parallel);
        for (auto& [name, seconds] : best.serial) seconds = std::min(seconds, times.serial.at(name));
    }
    return best;
}

/// Standard error gets the time of every stage.
void print_slowest(const Load& load, const std::string& work, const std::vector<std::string>& sinks,
                   std::optional<Target> target = {}) {
    const StageTimes times = best_times(load, sinks);
    const auto ns_for_each_task = [&](double seconds) { return 1e9 * seconds / times.tasks; };
    const auto slowest = std::ranges::max_element(times.serial, {}, [](const auto& stage) { return stage.second; });
    print({fmt::format("{} {}: a task in its slowest stage, `{}`", load.name(), work, slowest->first),
           {ns_for_each_task(slowest->second), "ns"},
           "All the work",
           ns_for_each_task(times.all()),
           target,
           true});
    for (const auto& [name, seconds] : times.serial) fmt::print(stderr, "{} {:.0f}, ", name, ns_for_each_task(seconds));
    fmt::print(stderr, "jobs {:.0f}\n", ns_for_each_task(times.parallel));
}

}  // namespace

void measure_actors() {
    const Load plain = Load::plain(1);
    print_slowest(plain, "to `csv`", {"csv", "summary"}, at_least(8));
    print_slowest(plain, "to `perfetto`", {"perfetto", "summary"}, at_least(8));
    print_slowest(plain, "to `csv,sqlite`", {"csv", "sqlite", "summary"});
    print_slowest(Load::training(1), "to `csv`", {"csv", "summary"});
    print_slowest(Load::pytorch(1), "through the sinks of `analyse`",
                  {"torch_csv", "torch_trace", "torch_communication", "torch_db", "summary", "html"}, at_least(3));
}

}  // namespace npupipe::test
