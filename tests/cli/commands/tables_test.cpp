// How a user chooses what `export` writes: PMU groups, torch_npu's tables and filters.
#include <fmt/core.h>

#include <regex>

#include "program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::StartsWith;

class Tables : public Program {
protected:
    std::string header_of(const fs::path& file) const { return read(file).substr(0, read(file).find('\n')); }

    /// The header of op_summary.csv for a scenario.
    std::string columns_of(const std::string& scenario) const {
        write_file(dir / "s.yaml", "tasks: 60\n" + scenario);
        succeed({"sim", "-o", "in", "--scenario", "s.yaml"});
        succeed({"export", "in", "-o", "out"});
        return header_of("out/op_summary.csv");
    }

    void expect_refusal(const Arguments& arguments, const std::string& cause) const {
        const Outcome outcome = npupipe(arguments);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
};

TEST_F(Tables, KernelLabelsHasTheNamesOfOpSummaryAlsoForCollectives) {
    write_file(dir / "s.yaml", "{tasks: 8000, devices: 2, extras: [communication]}");
    succeed({"sim", "-o", "in", "--scenario", "s.yaml"});
    succeed({"export", "in", "-o", "out", "--labels"});
    std::vector<std::string> expected;
    for (const CsvRow& row : read_csv(dir / "out/op_summary.csv")) expected.push_back(row.at("Op Name"));
    std::vector<std::string> labelled;
    for (const CsvRow& row : read_csv(dir / "out/kernel_labels.csv")) labelled.push_back(row.at("Name"));
    EXPECT_THAT(expected, Contains(StartsWith("hcom_allReduce__")));
    EXPECT_EQ(labelled, expected);
}

TEST_F(Tables, EachNumberedGroupHasTheColumnsOfItsName) {
    const std::vector<std::tuple<int, const char*, const char*>> groups{{1, "ArithmeticUtilization", "cube_fops"},
                                                                        {2, "PipeUtilization", "mte2_ratio"},
                                                                        {4, "Memory", "main_mem_read_bw"},
                                                                        {5, "MemoryL0", "l0a_read_bw"},
                                                                        {6, "ResourceConflictRatio", "vec_bank_cflt"},
                                                                        {7, "MemoryUB", "ub_read_bw_scalar"},
                                                                        {8, "L2Cache", "_hit"}};
    for (const char* chip : {"910B", "310B", "950"}) {
        for (const auto& [number, name, column] : groups) {
            EXPECT_THAT(columns_of(fmt::format("chip: {}\npmu: {}", chip, name)), HasSubstr(column)) << chip;
            EXPECT_THAT(columns_of(fmt::format("chip: {}\npmu: {}", chip, number)), HasSubstr(column)) << chip;
        }
    }
}

TEST_F(Tables, TheGroupDefaultsFromTheEnvironmentWhereTheNewerNameWins) {
    variables = {"PROF_PMU_EVENT_TYPE=4"};
    EXPECT_THAT(columns_of(""), HasSubstr("main_mem_read_bw"));
    variables.emplace_back("PYPTO_PROF_PMU_EVENT_TYPE=1");
    EXPECT_THAT(columns_of(""), HasSubstr("cube_fops"));
    EXPECT_THAT(columns_of("pmu: Custom:0x49,0x8"), testing::EndsWith("aiv_r49,aiv_r8"));
    EXPECT_THAT(columns_of("pmu: none"), testing::EndsWith("Context ID"));
}

TEST_F(Tables, AnInvalidGroupIsRefusedWithTheValidOnes) {
    const std::string valid = "ArithmeticUtilization (1), PipeUtilization (2), Memory (4)";
    write_file(dir / "s.yaml", "pmu: 3\n");
    expect_refusal({"sim", "-o", "in", "--scenario", "s.yaml"}, valid);
    write_file(dir / "p.yaml", R"(
        sources: {npu: {type: device_sim}}
        transforms:
          tasks: {type: correlate, inputs: [npu]}
          timed: {type: clock, inputs: [tasks]}
          ops: {type: pmu_decode, inputs: [timed], pmu: Pipes}
        sinks: {screen: {type: console, inputs: [ops]}})");
    expect_refusal({"validate", "p.yaml"}, valid);
    variables = {"PROF_PMU_EVENT_TYPE=9"};
    expect_refusal({"sim", "-o", "in"}, valid);
    expect_refusal({"sim", "-o", "in"}, "PROF_PMU_EVENT_TYPE, '9' is no PMU group");
}

TEST_F(Tables, AChosenGroupNeverMakesColumnsOfEventsThatWereNotCounted) {
    const auto decode = [&](const std::string& counted, const std::string& chosen) {
        columns_of("pmu: " + counted);
        write_file(dir / "p.yaml", fmt::format(R"(
            sources: {{host: {{type: task_track, path: in}}, device: {{type: soc_log, path: in}}}}
            transforms:
              tasks: {{type: correlate, inputs: [host, device]}}
              timed: {{type: clock, inputs: [tasks]}}
              ops: {{type: pmu_decode, inputs: [timed], pmu: "{}"}}
            sinks: {{tables: {{type: csv, inputs: [ops], dir: chosen}}}})",
                                               chosen));
        return npupipe({"run", "p.yaml"});
    };
    EXPECT_EQ(decode("PipeUtilization", "2").status, 0);
    EXPECT_EQ(read("chosen/op_summary.csv"), read("out/op_summary.csv"));
    EXPECT_EQ(decode("Custom:0x66,0x8,0x64,0x65", "6").status, 0);
    EXPECT_THAT(header_of("chosen/op_summary.csv"), HasSubstr("vec_bank_cflt"));
    EXPECT_THAT(decode("Memory", "MemoryUB").err, HasSubstr("MemoryUB needs other events"));
    EXPECT_THAT(decode("Memory", "Custom:0x15").err, HasSubstr("Custom:0x15 needs other events"));
}

TEST_F(Tables, ACaptureThatListsNoEventsIsDecodedAsTheGroupThatItNames) {
    columns_of("pmu: Memory");
    for (const fs::path& file : fs::recursive_directory_iterator{dir / "in"}) {
        if (file.filename() != "sample.json") continue;
        write_file(file, std::regex_replace(read_file(file), std::regex{"0x[0-9a-fx,]*"}, ""));
    }
    variables = {"PROF_PMU_EVENT_TYPE=2"};
    succeed({"export", "in", "-o", "unlisted"});
    EXPECT_EQ(read("unlisted/op_summary.csv"), read("out/op_summary.csv"));
}

TEST_F(Tables, ACaptureThatListsNoEventsOfAnUnknownGroupKeepsItsTimeAndCycles) {
    columns_of("pmu: Memory");
    for (const fs::path& file : fs::recursive_directory_iterator{dir / "in"}) {
        if (file.filename() != "sample.json") continue;
        const std::string unlisted = std::regex_replace(read_file(file), std::regex{"0x[0-9a-fx,]*"}, "");
        write_file(file, std::regex_replace(unlisted, std::regex{"Memory"}, "Newer"));
    }
    const Outcome outcome = npupipe({"export", "in", "-o", "unknown"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, StartsWith("warning: 1 PMU metric group(s) are unknown to this release: Newer."));
    EXPECT_THAT(header_of("unknown/op_summary.csv"), HasSubstr("aic_total_cycles,aiv_time(us),aiv_total_cycles"));
    EXPECT_EQ(read("unknown/task_time.csv"), read("out/task_time.csv"));
}

TEST_F(Tables, OfAnEarlierExportDoNotOutliveTheNext) {
    succeed({"sim", "-o", "in", "--scenario", source_dir / "configs/scenarios/training.yaml", "--tasks", "2000"});
    capture("plain/PROF_1");
    succeed({"export", "in", "-o", "out"});
    succeed({"export", "plain", "-o", "out"});
    succeed({"export", "plain", "-o", "fresh"});
    EXPECT_EQ(names_in("out"), names_in("fresh"));
}

TEST_F(Tables, OverflowedCountersAreInDoubtOnEachChip) {
    write_file(dir / "s.yaml", "tasks: 100\nfaults: {overflow: 0.5}\n");
    for (const char* chip : {"910B", "310B", "950"}) {
        succeed({"sim", "-o", "in", "--scenario", "s.yaml", "--chip", chip});
        const Outcome outcome = npupipe({"export", "in", "-o", "out", "--strict"});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("overflowed their PMU counters")) << chip;
    }
}

TEST_F(Tables, OfTorchAreWrittenInItsFolderOrOnRequest) {
    capture("plain/PROF_1");
    capture("host_1_2_ascend_pt/PROF_1");
    succeed({"export", "host_1_2_ascend_pt", "-o", "out"});
    EXPECT_THAT(names_in("out"), IsSupersetOf({"kernel_details.csv", "step_trace_time.csv"}));
    const std::string details = read("out/kernel_details.csv");
    const std::string summary = read("out/op_summary.csv");
    EXPECT_THAT(details, StartsWith("Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start"));
    EXPECT_EQ(details.substr(details.find('\n')), summary.substr(summary.find('\n')));

    succeed({"export", "plain", "-o", "out"});
    EXPECT_THAT(names_in("out"), Not(Contains(testing::AnyOf("kernel_details.csv", "step_trace_time.csv"))));
    succeed({"export", "plain", "-o", "out", "--torch"});
    EXPECT_EQ(read("out/kernel_details.csv"), details);
}

TEST_F(Tables, OfTheRealTorchCaptureAreThoseThatTorchShipped) {
    const std::optional<fs::path> captures = real_captures();
    const std::optional<fs::path> tools = folder_in("NPUPIPE_TEST_TOOLS");
    if (!captures || !tools) GTEST_SKIP() << "NPUPIPE_TEST_DATA or NPUPIPE_TEST_TOOLS is not set";
    const fs::path qwen = *captures / "910_93-torch-qwen";
    EXPECT_EQ(npupipe({"export", qwen / "raw", "-o", "out", "--torch"}).status, 0);
    const Outcome compared =
        Process{{{"/usr/bin/python3", "-B", *tools / "compare_tables.py", qwen / "shipped", dir / "out"}}}.wait();
    EXPECT_EQ(compared.out, "all tables match\n");
}

TEST_F(Tables, OfRealCapturesHaveTheHitRateAndFlagAnImpossibleCount) {
    const std::optional<fs::path> captures = real_captures();
    if (!captures) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    EXPECT_EQ(npupipe({"export", *captures / "910b-spmm-mix-l2cache/raw", "-o", "out"}).status, 0);
    // (3330235 + 2175799) and 549325 of (3424572 + 2726272) requests.
    EXPECT_THAT(read("out/l2_cache.csv"), HasSubstr(",0.895167,0.089309,"));
    EXPECT_EQ(npupipe({"export", *captures / "910b-eye-shapes/raw", "-o", "out"}).status, 0);
    EXPECT_THAT(read("out/stats.json"), HasSubstr(R"("counters_impossible":1)"));
}

TEST_F(Tables, FollowTheFlagsOfTheFilter) {
    succeed({"sim", "-o", "in", "--scenario", source_dir / "configs/scenarios/training.yaml", "--tasks", "2000"});
    succeed({"export", "in", "-o", "out", "--steps", "2", "--devices", "1", "--names", "Cumsum"});
    const std::string kept = read("out/kernel_details.csv");
    EXPECT_THAT(kept, testing::MatchesRegex("Step Id,[^\n]*\n(2,1,[^\n]*,Cumsum,[^\n]*\n){6,8}"));
    succeed({"export", "in", "-o", "out", "--names", "Cumsum", "--drop"});
    EXPECT_THAT(read("out/op_statistic.csv"), testing::AllOf(HasSubstr("MatMul"), Not(HasSubstr("Cumsum"))));

    expect_refusal({"export", "in", "-o", "out", "--steps", "5-2"}, "error: --steps is '5-2'; give numbers and rising");
    expect_refusal({"export", "in", "-o", "out", "--from", "soon"}, "error: --from: ");
    expect_refusal({"export", "in", "-o", "out", "--from", "2s", "--until", "1s"}, "later than");
    expect_refusal({"export", "in", "-o", "out", "--drop"}, "error: --drop needs a flag that says what");
    expect_refusal({"export", "in", "-o", "out", "--pmu", "none"}, "error: --pmu: 'none' is no PMU group");
    expect_refusal({"export", "in", "-o", "out", "--format", "jsonl", "--torch"}, "error: --torch adds CSV files");
}

TEST_F(Tables, OfMemoryPeaksAreTheSameUnderAFilterOfNames) {
    succeed({"sim", "-o", "in", "--scenario", source_dir / "configs/scenarios/training.yaml", "--tasks", "2000"});
    succeed({"export", "in", "-o", "all"});
    ASSERT_THAT(read("all/memory_peaks.csv"), HasSubstr(",GE,"));
    succeed({"export", "in", "-o", "some", "--names", "Cumsum"});
    for (const std::string table : {"/memory_peaks.csv", "/memory_holders.csv", "/memory_timeline.csv"})
        EXPECT_EQ(read("some" + table), read("all" + table));
}

TEST_F(Tables, FollowAFilterWrittenWithLists) {
    succeed({"sim", "-o", "in", "--scenario", source_dir / "configs/scenarios/training.yaml", "--tasks", "2000"});
    succeed({"export", "in", "-o", "flags", "--steps", "1,3-4", "--devices", "1", "--names", "Cumsum,MatMul*"});
    write_file(dir / "p.yaml", R"(
        sources: {host: {type: task_track, path: in}, device: {type: soc_log, path: in}}
        transforms:
          tasks: {type: correlate, inputs: [host, device]}
          timed: {type: clock, inputs: [tasks]}
          some: {type: filter, inputs: [timed], steps: [1, 3-4], devices: [1], names: [Cumsum, MatMul*]}
        sinks: {tables: {type: csv, inputs: [some], dir: lists}})");
    succeed({"run", "p.yaml"});
    EXPECT_THAT(read("lists/task_time.csv"), testing::AllOf(HasSubstr("Cumsum"), HasSubstr("MatMul")));
    EXPECT_EQ(read("lists/task_time.csv"), read("flags/task_time.csv"));
}

TEST_F(Tables, OfLeafTasksTakeAGroupByName) {
    succeed({"sim", "-o", "in", "--pypto", "--pmu", "PipeUtilization", "--tasks", "50"});
    succeed({"export", "in", "-o", "out", "--pmu", "PipeUtilization"});
    EXPECT_THAT(read("out/core_tasks.csv"), HasSubstr("mte2"));
    expect_refusal({"sim", "-o", "in", "--pypto", "--pmu", "3"}, "error: --pmu: '3' is no PMU group of PyPTO's");
}

}  // namespace
}  // namespace npupipe::test
