// The pipeline against the simulator's truth: the example scenarios, and random ones with and without faults.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "random_scenario.hpp"
#include "sim/simulator.hpp"
#include "standard_run.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

class ExampleScenario : public testing::TestWithParam<std::tuple<const char*, const char*>> {};

TEST_P(ExampleScenario, GivesTheTruthFromMemoryAndFromFilesAtAnyThreadCount) {
    const auto [name, chip] = GetParam();
    const TempDir dir;
    const fs::path file = fs::path{NPUPIPE_SOURCE_DIR} / "configs/scenarios" / (std::string{name} + ".yaml");
    const Config live = simulating({{"scenario", file}, {"chip", chip}, {"save", dir / "sim"}});
    for (const Report& report :
         {run(writing(live, dir / "live"), 3).report, run(writing(reading(dir / "sim"), dir / "one"), 1).report,
          run(writing(reading(dir / "sim"), dir / "many"), 5).report}) {
        EXPECT_TRUE(report.complete()) << report.to_json();
        EXPECT_TRUE(balances(report));
    }
    // EXPECT_EQ would print megabytes.
    EXPECT_TRUE(read_file(dir / "one/task_time.csv") == read_file(dir / "sim/truth.csv"));
    if (fs::exists(dir / "sim/xpu_truth.csv")) {
        EXPECT_TRUE(read_file(dir / "one/xpu_task_time.csv") == read_file(dir / "sim/xpu_truth.csv"));
    }
    for (const fs::path& table : fs::directory_iterator{dir / "one"}) {
        EXPECT_TRUE(read_file(table) == read_file(dir / "many" / table.filename())) << table;
        // Only a capture on disk has the framework's files, which give steps, ranges and memory.
        const std::set<fs::path> only_from_files{"records",
                                                 "kernel_details",
                                                 "operator_details",
                                                 "step_trace_time",
                                                 "steps",
                                                 "step_kinds",
                                                 "work_units",
                                                 "work_parts",
                                                 "set_apart",
                                                 "step_outliers",
                                                 "layers",
                                                 "layer_blocks",
                                                 "block_operators",
                                                 "blocks",
                                                 "avoidable_work",
                                                 "modules",
                                                 "findings",
                                                 "collective_samples",
                                                 "torch_memory_record",
                                                 "torch_operator_memory",
                                                 "ranges",
                                                 "range_kernels",
                                                 "what_if",
                                                 "step_path",
                                                 "step_path_shares",
                                                 "collective_times",
                                                 "collective_bandwidth",
                                                 "communication_matrix"};
        if (only_from_files.contains(table.stem()) || table.stem() == "manifest") continue;
        // These use the records of PyTorch, which only the files have.
        if (testing::Value(table.stem().string(),
                           testing::MatchesRegex("idle_host_work|advice|memory_(peaks|holders|steps|timeline)")))
            continue;
        EXPECT_TRUE(read_file(table) == read_file(dir / "live" / table.filename())) << table;
    }
}

INSTANTIATE_TEST_SUITE_P(OnEachChip, ExampleScenario,
                         testing::Combine(testing::Values("ffts_xpu", "graph_replay", "graph_reuse", "id_reuse",
                                                          "multi_device", "queue_full", "training"),
                                          testing::Values("910B", "310B", "950", "310P", "910A")),
                         [](const auto& test) {
                             return fmt::format("{}_{}", std::get<0>(test.param), std::get<1>(test.param));
                         });

/// What really ran. It comes from a run of the model that the pipeline has no part in.
class Truth final : public sim::TruthSink, private wire::Collector {
public:
    struct Entry {
        Row row;
        bool touched;
    };
    std::vector<Entry> entries;

    explicit Truth(const sim::Scenario& scenario) {
        sim::Simulator simulator{scenario, *this, this};
        while (simulator.advance()) continue;
    }

    /// The task that a row is a run of. A mixed task that lost its sub-task has its outer times, around the truth's.
    const Entry* behind(const Row& row) const {
        const auto [first, last] = by_id_.equal_range({row.is_xpu, row.device, row.task_id});
        const Entry* found = nullptr;
        for (auto at = first; at != last; ++at) {
            const Entry& entry = entries[at->second];
            if (row.stream != entry.row.stream && row.stream != UINT16_MAX) continue;
            if (row.start_ns > entry.row.start_ns || row.end_ns < entry.row.end_ns) continue;
            const bool is_exact = row.start_ns == entry.row.start_ns && row.end_ns == entry.row.end_ns;
            if (found != nullptr || !(is_exact || (entry.touched && is_outer(row, entry.row)))) return nullptr;
            found = &entry;
        }
        return found;
    }

private:
    static bool is_outer(const Row& row, const Row& truth) {
        return row.start_ns < truth.start_ns && row.end_ns > truth.end_ns && truth.start_ns - row.start_ns < 10'000;
    }

    void on_task(const sim::TrueTask& task) override {
        by_id_.emplace(std::tuple{task.is_xpu, task.device, task.task_id}, entries.size());
        entries.push_back({{task.start_ns, task.is_xpu, task.device, task.task_id, task.stream, task.end_ns,
                            task.launch_ns, std::string{task.kernel_name}, std::string{task.op_name},
                            std::string{task.kernel_type}, task.model, task.replay},
                           task.touched});
    }
    void on_metadata(std::string_view /*path*/, std::string_view /*text*/) override {}
    void on_data(const wire::Channel& /*channel*/, wire::Bytes /*bytes*/) override {}

    std::multimap<std::tuple<bool, std::uint32_t, std::uint32_t>, std::size_t> by_id_;
};

/// The scenario's run as it happens, in either order of tasks, and then from the files that it left.
std::vector<Result> run_both_ways(RandomScenario scenario) {
    const TempDir dir;
    scenario.settings.emplace_back("save", dir.path());
    const auto order = one_of<std::string>({"start", "end"});
    RC_LOG() << scenario.yaml << "# order: " << order << '\n';
    return {run(simulating(scenario.settings, {{"order", order}})), run(reading(dir.path()))};
}

/// A fixed seed, unless RC_PARAMS gives another one, or more cases.
template <class Property>
bool holds(Property property) {
    ::setenv("RC_PARAMS", "seed=1 max_success=120", 0);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
    return rc::check(property);
}

TEST(RandomScenarios, GiveExactlyTheTruthAndLoseNothing) {
    EXPECT_TRUE(holds([] {
        const RandomScenario scenario;
        const Truth truth{scenario.model};
        for (const Result& result : run_both_ways(scenario)) {
            for (const Truth::Entry& entry : truth.entries) {
                if (!result.has(entry.row)) RC_FAIL("missing: " + rc::toString(entry.row));
            }
            RC_ASSERT(result.rows.size() == truth.entries.size());
            RC_ASSERT(result.report.lost == Reasons{});
            RC_ASSERT(is_balanced(result.report));
        }
    }));
}

bool is_number(const std::string& name) { return name.find_first_not_of("0123456789") == std::string::npos; }

/// A name may be absent, or a hash that stands in for it. A kernel that lost its operator stands for one itself,
/// and one that lost its own span inside a collective has the name of that collective.
bool says_nothing_false(const Row& row, const Row& truth) {
    const bool is_in_collective = truth.op_name.ends_with("AivKernel") || truth.op_name.ends_with("AicpuKernel") ||
                                  truth.op_name == "hcomAicpuInit";
    return (row.launch_ns == 0 || row.launch_ns == truth.launch_ns) &&
           (is_number(row.kernel_name) || row.kernel_name == truth.kernel_name) &&
           (is_number(row.op_name) || row.op_name == truth.op_name || row.op_name == truth.kernel_name ||
            (is_in_collective && row.op_name.starts_with("hcom_"))) &&
           (row.model == NPUPIPE_NONE || row.model == truth.model);
}

void check_against(const Truth& truth, const Result& result, const std::string& chip) {
    RC_ASSERT(result.report.errors == std::vector<std::string>{});
    RC_ASSERT(is_balanced(result.report));

    std::map<const Truth::Entry*, const Row*> seen;
    for (const Row& row : result.rows) {
        const Truth::Entry* entry = truth.behind(row);
        if (entry == nullptr) RC_FAIL("no task had these times: " + rc::toString(row));
        if (!says_nothing_false(row, entry->row)) RC_FAIL(rc::toString(row) + " is really " + rc::toString(entry->row));
        if (!seen.emplace(entry, &row).second) RC_FAIL("twice: " + rc::toString(row));
    }

    std::uint64_t harmed = 0;
    for (const Truth::Entry& entry : truth.entries) {
        const auto found = seen.find(&entry);
        if (!entry.touched && (found == seen.end() || *found->second != entry.row)) {
            RC_FAIL("no fault touched " + rc::toString(entry.row) + ", but it is " +
                    (found == seen.end() ? "missing" : rc::toString(*found->second)));
        }
        // An XPU's records are not numbered, so a task that lost both leaves no trace.
        // Nor are those in the scheduler's track.
        const std::string& kernel = entry.row.kernel_name;
        if (entry.row.is_xpu || kernel == "MemcopyAsync" || (chip == "910A" && kernel == "Cumsum")) continue;
        harmed += found == seen.end() || (found->second->kernel_name.empty() && !entry.row.kernel_name.empty()) ? 1 : 0;
    }
    std::uint64_t counted = 0;
    for (const auto& [reason, count] : result.report.lost) counted += count;
    if (counted < harmed) RC_FAIL(fmt::format("{} tasks were harmed: {}", harmed, result.report.to_json()));
}

TEST(RandomFaults, HarmOnlyTheTasksTheyTouchNeverMisleadAndAreCounted) {
    EXPECT_TRUE(holds([] {
        RandomScenario scenario;
        scenario.add_faults();
        Truth truth{scenario.model};
        const std::vector<Result> results = run_both_ways(scenario);
        check_against(truth, results.front(), scenario.model.chip);
        // A killed run's files lack the dictionaries.
        for (Truth::Entry& entry : truth.entries) entry.touched |= scenario.model.faults.kill_after != 0;
        check_against(truth, results.back(), scenario.model.chip);
    }));
}

/// Too rare for the search above: the host loses the ends of streams that ran nothing, and the device's clock is ahead.
TEST(LostStreamEnds, CostNoName) {
    const Result result = run(simulating({{"tasks", 3000},
                                          {"streams", 4},
                                          {"layers", 1},
                                          {"stream_reuse", 1},
                                          {"clock.offset", "900us"},
                                          {"faults.channels", "task_track"},
                                          {"faults.lost_flips", 0.5}}));
    EXPECT_EQ(result.rows.size(), 3000);
    EXPECT_EQ(result.report.lost, Reasons{});
}

}  // namespace
}  // namespace npupipe::test
