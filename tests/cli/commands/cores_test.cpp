// Exports of PyPTO's files: written here, or by the simulator.
#include <fmt/core.h>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Key;
using testing::Pair;

/// A runs from 0 to 10 µs. B depends on it, and runs from 12 to 20 µs on another core.
constexpr std::string_view two_tasks = R"([
{"blockIdx":0,"coreType":"AIC","tasks":[{"seqNo":0,"taskId":1,"leafIndex":3,"execStart":5000,"execEnd":5500}]},
{"blockIdx":1,"coreType":"AIV","tasks":[{"taskId":2,"subGraphId":4,"execStart":5600,"execEnd":6000}]}]
)";
const std::string header =
    "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,wrapId,staticSuccCount,successors\n";
const std::string row_a = "0,1,0,9,0,3,18446744073709551615,1,0,-1,1,2,\n";
const std::string row_b = "0,2,0,9,0,4,7,0,0,-1,0\n";

class Cores : public Program {
protected:
    Outcome export_files(std::string_view tasks, const std::optional<std::string>& topology, Arguments more = {}) {
        fs::remove_all(dir / "out");
        write_file(dir / "输出 1/tilefwk_L1_prof_data.json", tasks);
        if (topology) write_file(dir / "输出 1/dyn_topo.txt", *topology);
        if (std::find(more.begin(), more.end(), "--arch") == more.end())
            more.insert(more.end(), {"--arch", "DAV_2201"});
        more.insert(more.begin(), {"export", "输出 1", "-o", "out"});
        return npupipe(more);
    }

    std::vector<CsvRow> table(const std::string& name) const { return read_csv(dir / "out" / (name + ".csv")); }

    /// The columns of the truth, which has exact ones only.
    static std::multiset<std::string> runs_in(const std::vector<CsvRow>& rows) {
        std::multiset<std::string> runs;
        for (const CsvRow& row : rows) {
            std::string run;
            for (const char* name : {"Round", "Device Task", "Task ID", "Core", "Type"}) run += row.at(name) + ' ';
            for (const char* name : {"Start(us)", "Duration(us)", "Schedule Wait(us)", "Predecessor Wait(us)"}) {
                run += std::to_string(ns_of(row.at(name))) + ' ';
            }
            runs.insert(run);
        }
        return runs;
    }
};

TEST_F(Cores, TheFormatsExampleComesOutAsStated) {
    const Outcome outcome = export_files(two_tasks, header + row_a + row_b);
    EXPECT_EQ(outcome.status, 0);
    ASSERT_EQ(table("core_summary").size(), 2);
    const CsvRow lane = table("core_summary")[1];
    EXPECT_THAT(lane, IsSupersetOf({Pair("Core", "1"), Pair("Type", "AIV"), Pair("Tasks", "1")}));
    EXPECT_EQ(ns_of(lane.at("Busy(us)")), 8000);
    EXPECT_EQ(ns_of(lane.at("Total Wait(us)")), 12'000);
    EXPECT_EQ(ns_of(lane.at("Schedule Wait(us)")), 2000);
    EXPECT_EQ(ns_of(lane.at("Predecessor Wait(us)")), 10'000);

    std::vector<double> used;
    for (const CsvRow& row : table("core_utilisation")) used.push_back(std::stod(row.at("Utilisation(%)")));
    EXPECT_THAT(used, ElementsAre(50, 40, 45));
    EXPECT_EQ(ns_of(table("core_rounds").at(0).at("Critical Path(us)")), 18'000);
    EXPECT_EQ(table("core_tasks").at(1).at("Leaf"), "4");
}

TEST_F(Cores, IdleCoresLowerTheUtilisation) {
    export_files(two_tasks, header + row_a + row_b, {"--cube-cores", "1"});
    EXPECT_EQ(table("core_summary").size(), 3);
    EXPECT_EQ(std::stod(table("core_utilisation").at(1).at("Utilisation(%)")), 20);
}

TEST_F(Cores, TheCoresInUseAreWorkedOutOrSaidToBeGuessed) {
    const auto at = [](int cube, int vector) {
        std::string tasks{two_tasks};
        tasks.replace(tasks.find(":1,\"coreType") + 1, 1, std::to_string(vector));
        return tasks.replace(tasks.find(":0,\"coreType") + 1, 1, std::to_string(cube));
    };
    EXPECT_THAT(export_files(at(23, 24), header + row_a + row_b).err, Not(HasSubstr("--cube-cores")));
    EXPECT_EQ(table("core_summary").size(), 72);
    EXPECT_THAT(export_files(at(3, 20), header + row_a + row_b).err, HasSubstr("--cube-cores"));
    EXPECT_THAT(export_files(at(3, 4), header + row_a + row_b, {"--cube-cores", "24"}).err, HasSubstr("--cube-cores"));
}

TEST_F(Cores, ATopologyThatEndsInsideALineIsDoubted) {
    EXPECT_THAT(export_files(two_tasks, header + row_b + row_a.substr(0, row_a.size() - 2)).err,
                HasSubstr("dyn_topo.txt:3"));
}

TEST_F(Cores, AnEntryWithoutAnEndIsNoRun) {
    export_files(R"([{"blockIdx":0,"coreType":"AIC","tasks":[{"taskId":1,"execStart":0,"execEnd":0},
                  {"taskId":2,"execStart":0,"execEnd":50}]}])",
                 std::nullopt);
    EXPECT_EQ(table("core_tasks").size(), 1);
    EXPECT_THAT(read("out/stats.json"), HasSubstr("record_corrupt"));
}

TEST_F(Cores, TasksKeepTheirTypePastTheLastStampedRound) {
    write_file(dir / "live.yaml", R"(
sources: {cores: {type: core_perf, memory: simulator, cube_cores: 4, sim: {tasks: 20, rounds: 260, vary_blocks: true}}}
sinks: {tables: {type: csv, inputs: [cores], dir: out}})");
    EXPECT_EQ(npupipe({"run", "live.yaml"}).status, 0);
    std::map<std::string, std::string> types;
    for (const CsvRow& row : table("core_tasks")) {
        const auto first = types.emplace(row.at("Device Task") + ' ' + row.at("Task ID"), row.at("Type")).first;
        EXPECT_EQ(row.at("Type"), first->second) << "round " << row.at("Round");
    }
    EXPECT_EQ(types.size(), 20);
}

TEST_F(Cores, TheArchitectureSetsTheLengthOfATick) {
    EXPECT_EQ(export_files(two_tasks, header + row_a + row_b, {"--arch", "DAV_3510", "--cube-cores", "1"}).err, "");
    EXPECT_EQ(ns_of(table("core_tasks").at(0).at("Duration(us)")), 500);
}

TEST_F(Cores, TheLengthOfATickIsInferredOrAskedFor) {
    write_file(dir / "in/tilefwk_L1_prof_data.json", two_tasks);
    const Outcome outcome = npupipe({"export", "in", "-o", "out"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("--arch DAV_2201"));

    // No 910B has a thirtieth cube core.
    std::string larger{two_tasks};
    write_file(dir / "in/tilefwk_L1_prof_data.json", larger.replace(larger.find(":0,\"coreType") + 1, 1, "29"));
    EXPECT_EQ(npupipe({"export", "in", "-o", "out"}).status, 0);
    EXPECT_EQ(ns_of(table("core_tasks").at(0).at("Duration(us)")), 500);
}

TEST_F(Cores, TheAiCpusLaneIsNoVectorCoreEvenWithoutATopology) {
    succeed({"sim", "--pypto", "-o", "in"});
    ASSERT_THAT(read("in/truth.csv"), HasSubstr("AI-CPU"));
    EXPECT_THAT(read("in/tilefwk_L1_prof_data.json"), HasSubstr(R"("blockIdx":72,"coreType":"AIV")"));
    fs::remove(dir / "in/machine_trace_perf_data_0.json");
    succeed({"export", "in", "-o", "out", "--topology", "none", "--arch", "DAV_2201"});
    ASSERT_EQ(table("core_summary").size(), 73);
    EXPECT_THAT(table("core_summary").back(), IsSupersetOf({Pair("Core", "72"), Pair("Type", "AI-CPU")}));
}

/// PyPTO replaces the file of tasks after each launch, and keeps the stage times of all.
TEST_F(Cores, StageTimesOfEarlierLaunchesDoNotDiluteTheLastOne) {
    std::string stages;
    for (const char* lane : {R"("blockIdx":1,"coreType":"SCHED0-AIC")", R"("blockIdx":2,"coreType":"SCHED0-AIV")"}) {
        stages += fmt::format(
            R"({}{{{},"freq":50,"tasks":[{{"name":"BEGIN_0","end":1000}},{{"name":"WAIT_EXIT_NOTIFY_0","end":3000}},)"
            R"({{"name":"BEGIN_1","end":4900}},{{"name":"WAIT_EXIT_NOTIFY_1","end":6100}}]}})",
            stages.empty() ? "[" : ",", lane);
    }
    write_file(dir / "输出 1/machine_trace_perf_data_0.json", stages + "]");
    EXPECT_EQ(export_files(two_tasks, header + row_a + row_b + row_a + row_b, {"--strict"}).err, "");
    EXPECT_EQ(table("core_rounds").size(), 2);
    EXPECT_EQ(table("core_tasks").at(0).at("Round"), "1");
    EXPECT_EQ(std::stod(table("core_utilisation").back().at("Utilisation(%)")), 45);
}

TEST_F(Cores, ARealFileOfTasksGivesItsPublishedFigures) {
    const std::optional<fs::path> profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const Outcome outcome = export_files(read_file(*profiles / "pypto/mla-prolog/tilefwk_prof_data.json"), std::nullopt,
                                         {"--topology", "none", "--strict"});
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(table("core_tasks").size(), 233);
    EXPECT_EQ(table("core_summary").size(), 60);
    EXPECT_NEAR(std::stod(table("core_rounds").at(0).at("Time(us)")), 2390, 5);
    std::int64_t busy_ns = 0;
    for (const CsvRow& core : table("core_summary")) busy_ns += ns_of(core.at("Busy(us)"));
    EXPECT_NEAR(static_cast<double>(busy_ns), 31.54e6, 5e3);
}

TEST_F(Cores, FilesAsWindowsSavesThemGiveTheSame) {
    export_files(two_tasks, header + row_a + row_b);
    const std::string clean = read("out/core_tasks.csv");
    const auto saved = [](std::string_view text) {
        std::string result = "\xEF\xBB\xBF";
        for (const char c : text) result += c == '\n' ? std::string{"\r\n"} : std::string{c};
        return result;
    };
    EXPECT_EQ(export_files(saved(two_tasks), saved(header + row_a + row_b), {"--strict"}).status, 0);
    EXPECT_EQ(read("out/core_tasks.csv"), clean);
}

TEST_F(Cores, TruncatedJsonGivesItsWholeTasksAndSaysSo) {
    const Outcome outcome =
        export_files(two_tasks.substr(0, two_tasks.size() - 8), header + row_a + row_b, {"--strict"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("tilefwk_L1_prof_data.json"));
    EXPECT_EQ(table("core_tasks").size(), 1);
    EXPECT_THAT(read("out/stats.json"), HasSubstr("core_task_untimed"));
}

TEST_F(Cores, WithoutATopologyWaitsAreNotSplit) {
    const Outcome outcome = export_files(two_tasks, std::nullopt);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("no usable dependency file"));
    EXPECT_EQ(table("core_summary").at(1).at("Schedule Wait(us)"), "N/A");
    EXPECT_EQ(ns_of(table("core_summary").at(1).at("Total Wait(us)")), 12'000);
}

TEST_F(Cores, ACycleIsRefusedByItsTasks) {
    const Outcome outcome = export_files(two_tasks, header + row_a + "0,2,0,9,0,4,7,0,0,-1,1,1\n");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("dyn_topo.txt: the dependencies have a cycle"));
    EXPECT_EQ(npupipe({"export", "输出 1", "-o", "out", "--topology", "none", "--arch", "DAV_2201"}).status, 0);
}

TEST_F(Cores, UnknownIdsAreCounted) {
    const Outcome outcome = export_files(two_tasks, header + "0,1,0,9,0,3,1,1,0,-1,1,77\n", {"--strict"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("names task 77"));
    EXPECT_THAT(outcome.err, HasSubstr("not in the topology"));
    EXPECT_EQ(table("core_tasks").size(), 2);
}

TEST_F(Cores, FilesAndBuffersBothGiveTheSimulatorsTruth) {
    for (int seed = 1; seed <= 6; ++seed) {
        write_file(dir / "live.yaml", fmt::format(R"(
sources: {{cores: {{type: core_perf, memory: simulator, arch: {1}, cube_cores: {0},
                   sim: {{seed: {0}, tasks: {0}50, device_tasks: {0}, save: "sim{0}"}}}}}}
transforms: {{totals: {{type: summarize, inputs: [cores]}}}}
sinks: {{tables: {{type: csv, inputs: [cores, totals], dir: live}}}})",
                                                  seed, seed % 2 == 0 ? "DAV_2201" : "DAV_3510"));
        succeed({"run", "live.yaml", "--strict"});
        const std::string saved = fmt::format("sim{}", seed);
        succeed({"export", saved, "-o", "out", "--strict"});
        EXPECT_EQ(runs_in(table("core_tasks")), runs_in(read_csv(dir / saved / "truth.csv"))) << "seed " << seed;
        for (const char* name : {"core_tasks.csv", "core_summary.csv", "core_rounds.csv", "critical_path.csv"}) {
            EXPECT_EQ(read(fs::path{"live"} / name), read(fs::path{"out"} / name)) << name << ", seed " << seed;
        }
    }
}

TEST_F(Cores, StageTimesAreMeasuredFromTheEndsOfStages) {
    write_file(dir / "in/machine_trace_perf_data_0.json", R"j([
{"blockIdx":0,"coreType":"AICPU-CTRL","freq":1000,"tasks":[{"name":"DEV_TASK_BUILD_0(1)","end":9000},
  {"name":"BEGIN_0","end":1000},{"name":"INIT_0","end":2000},{"name":"DEV_TASK_BUILD_0(0)","end":5000}]},
{"blockIdx":1,"coreType":"SCHED0-AIC","freq":1000,"tasks":[{"name":"BEGIN_0","end":3000},
  {"name":"DEV_TASK_WAIT_RCV_FIRST_LEAF_TASK_0(0)","end":7000},{"name":"DEV_TASK_ALL_LEAF_TASK_EXEC_0(0)","end":27000},
  {"name":"WAIT_EXIT_NOTIFY_0","end":28000}]}])j");
    succeed({"export", "in", "-o", "out", "--strict"});
    const CsvRow round = table("core_rounds").at(0);
    EXPECT_EQ(ns_of(round.at("Core Start-up(us)")), 4000);
    EXPECT_EQ(ns_of(round.at("Core End-to-end(us)")), 20'000);
    EXPECT_EQ(ns_of(round.at("Core Wind-down(us)")), 1000);
    EXPECT_EQ(ns_of(round.at("Core Total(us)")), 25'000);
    EXPECT_EQ(ns_of(round.at("Control Build(us)")), 7000);
}

TEST_F(Cores, CountersAreDecodedForEachGroupAndArchitecture) {
    const std::vector<std::array<std::string, 3>> columns{{"1", "cube_fp16_exec", "cube_fp_instr_busy"},
                                                          {"2", "mte2_busy_cycles", "pmu_fix_instr_busy"},
                                                          {"4", "main_write_req", "pmu_wr_l1_instr"},
                                                          {"5", "l0a_write_req", "fixp_rd_l0c_instr"},
                                                          {"6", "bank_stall_cycles", "ldu_pmu_ib_ub_cflt"},
                                                          {"7", "ub_write_bw_scalar", "pmu_fix_wr_ub_instr"},
                                                          {"8", "write_cache_hit", "bif_sc_pmu_ar_close_l2_hit_core"}};
    for (const auto& [group, on_2201, on_3510] : columns) {
        for (const bool is_950 : {false, true}) {
            const std::string saved = group + (is_950 ? "-950" : "-910B");
            succeed({"sim", "--pypto", "-o", saved, "--tasks", "60", "--pmu", group, "--chip", saved.substr(2)});
            succeed({"export", saved, "-o", "out", "--pmu", group, "--strict"});
            std::map<std::string, std::string> cycles;
            const auto key = [](const CsvRow& row) {
                return row.at("Round") + ' ' + row.at("Device Task") + ' ' + row.at("Task ID");
            };
            for (const CsvRow& row : read_csv(dir / saved / "truth.csv")) cycles[key(row)] = row.at("total_cycles");
            ASSERT_EQ(table("core_tasks").size(), cycles.size());
            for (const CsvRow& row : table("core_tasks")) {
                EXPECT_THAT(row, Contains(Key(is_950 ? on_3510 : on_2201)));
                EXPECT_EQ(row.at("total_cycles"), row.at("Type") == "AI-CPU" ? "N/A" : cycles.at(key(row))) << saved;
            }
        }
    }
}

/// Packs the fields of a record that the test lays out by the format's offsets.
template <class Value>
void put(std::string& record, std::size_t offset, Value value) {
    record.replace(offset, sizeof value, reinterpret_cast<const char*>(&value), sizeof value);
}

std::string report_of(unsigned content, std::uint32_t entry_bytes) {
    std::string record(256, '\0');
    put<std::uint32_t>(record, 0, 0x5A5AU | 6000U << 16U);
    put<std::uint32_t>(record, 4, 10);
    put<std::uint32_t>(record, 12, 40 + entry_bytes);
    put<std::uint32_t>(record, 24, 0x6BD3U | (2U | 1U << 7U | content << 10U) << 16U);  // cube core 2
    put<std::uint8_t>(record, 34, 1);
    put<std::uint32_t>(record, 64 + 4, 9);
    return record;
}

TEST_F(Cores, ReportsOfBothSizesAreJoinedAndTheGroupIsAskedFor) {
    for (const std::uint32_t entry_bytes : {48, 56}) {
        std::string times = report_of(2, 24);
        put<std::int64_t>(times, 64 + 8, 1000);
        put<std::int64_t>(times, 64 + 16, 1500);
        std::string counters = report_of(3, entry_bytes);
        put<std::uint64_t>(counters, 64 + 8, 16'000);
        put<std::uint32_t>(counters, 64 + 16 + 4, 4000);
        write_file(dir / "in/aicpu.data.0.slice_0", counters + times);

        EXPECT_THAT(npupipe({"export", "in", "-o", "out", "--arch", "DAV_2201"}).err, HasSubstr("--pmu"));
        EXPECT_EQ(table("core_tasks").at(0).at("counter_1"), "4000");
        npupipe({"export", "in", "-o", "out", "--pmu", "2", "--arch", "DAV_2201"});
        const CsvRow task = table("core_tasks").at(0);
        EXPECT_THAT(task, IsSupersetOf({Pair("Core", "2"), Pair("Type", "AIC"), Pair("Task ID", "9")}));
        EXPECT_EQ(task.at("cube_busy_cycles"), "4000");
        EXPECT_EQ(std::stod(task.at("mac_ratio")), 0.25);
        EXPECT_EQ(std::stod(task.at("mac_time(us)")), 2.5);
    }
}

TEST_F(Cores, ACaptureGivesItsLeafTasksBesideItsTasks) {
    capture("PROF_1");
    const std::string start = read("PROF_1/device_0/dev_start.log.0");
    const std::int64_t ticks = std::stoll(start.substr(start.find(':', start.find("cntvct")) + 1));
    std::string times = report_of(2, 24);
    put(times, 64 + 8, ticks + 1000);
    put(times, 64 + 16, ticks + 1500);
    write_file(dir / "PROF_1/device_0/data/aicpu.data.0.slice_0", times);
    write_file(dir / "PROF_1/device_0/data/aicpu.data.0.slice_0.done", "filesize:256\n");
    succeed({"export", "PROF_1", "-o", "out", "--topology", "none", "--cube-cores", "24", "--strict"});
    ASSERT_EQ(table("core_tasks").size(), 1);
    const std::int64_t apart_ns =
        ns_of(table("core_tasks")[0].at("Start(us)")) - ns_of(table("task_time").at(0).at("task_start(us)"));
    EXPECT_LT(std::abs(apart_ns), 1'000'000'000);
}

}  // namespace
}  // namespace npupipe::test
