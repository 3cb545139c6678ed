// What each command does when all goes well.
#include "program.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

const std::string export_yaml = source_dir / "configs/export.yaml";

std::vector<fs::path> yaml_files(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::path& entry : fs::directory_iterator{source_dir / folder}) {
        if (entry.extension() == ".yaml") files.push_back(entry);
    }
    EXPECT_FALSE(files.empty()) << folder;
    return files;
}

TEST_F(Program, EveryCommandHasHelpAndTheVersion) {
    EXPECT_EQ(succeed({"--version"}), "npupipe " NPUPIPE_VERSION "\n");
    const std::string overview = succeed({"--help"});
    for (const std::string command : {"run", "record", "validate", "graph", "list", "export", "sim"}) {
        EXPECT_THAT(overview, HasSubstr("  " + command + " "));
        EXPECT_THAT(succeed({command, "--help"}), HasSubstr("npupipe " + command));
        EXPECT_EQ(succeed({command, "--version"}), "npupipe " NPUPIPE_VERSION "\n");
    }
}

TEST_F(Program, TheReferencePageIsWhatListPrints) {
    EXPECT_EQ(succeed({"list", "--markdown"}), read_file(source_dir / "docs/components.md"));
    EXPECT_EQ(succeed({"list", "--tables"}), read_file(source_dir / "docs/columns.md"));
}

TEST_F(Program, EveryExamplePipelineRunsWithoutLoss) {
    capture("in");
    variables = {"CAPTURE=in"};
    for (const fs::path& file : yaml_files("configs")) {
        EXPECT_THAT(succeed({"validate", file}), HasSubstr("is valid"));
        if (file.filename() == "live.yaml") continue;  // it is for `record`, whose tests run it
        succeed({"run", file, "--strict", "--stats", "new/stats.json"});
        EXPECT_THAT(read("new/stats.json"), HasSubstr(R"("complete":true)")) << file;
    }
}

TEST_F(Program, EveryExampleScenarioGivesACaptureThatExports) {
    for (const fs::path& file : yaml_files("configs/scenarios")) {
        const fs::path name = file.stem();
        EXPECT_EQ(npupipe({"sim", "-o", name, "--scenario", file}).status, 0) << file;
        EXPECT_EQ(npupipe({"export", name, "-o", name / "out"}).status, 0) << file;
        EXPECT_GT(lines_in(read(name / "out/task_time.csv")), 1) << file;
    }
}

TEST_F(Program, SimSaysWhatItWroteAndItsFlagsOverrideTheScenario) {
    write_file(dir / "s.yaml", "tasks: 300\nseed: 5\n");
    EXPECT_THAT(succeed({"sim", "-o", "a b", "--scenario", "s.yaml", "--seed", "6"}), HasSubstr("truth.csv into a b"));
    EXPECT_THAT(names_in("a b"), ElementsAre(testing::StartsWith("PROF_"), "truth.csv"));
    EXPECT_EQ(read("a b/truth.csv"), capture("six", 300, 6));
    EXPECT_NE(read("a b/truth.csv"), capture("five", 300, 5));
}

TEST_F(Program, ExportWritesTheTablesTheAccountAndASummary) {
    const std::string truth = capture("性能 ${X}/PROF_1");
    EXPECT_THAT(succeed({"export", "--format", "csv,jsonl", "性能 ${X}", "-o", "结果 $$", "--stats", "copy.json"}),
                HasSubstr("Nothing was lost"));
    EXPECT_THAT(names_in("结果 $$"), IsSupersetOf({"op_summary.csv", "records.jsonl", "stats.json"}));
    EXPECT_THAT(names_in("结果 $$"), testing::Each(Not(HasSubstr("partial"))));
    EXPECT_EQ(read("结果 $$/task_time.csv"), truth);
    EXPECT_THAT(read("copy.json"), HasSubstr(R"("tasks":)" + std::to_string(lines_in(truth) - 1) + ","));
    EXPECT_EQ(read("copy.json"), read("结果 $$/stats.json"));
}

TEST_F(Program, ExportItsPrintedPipelineAndTheExampleGiveTheSameTablesAtAnyThreadCount) {
    capture("in", 20'000);
    succeed({"export", "in", "-o", "one", "--threads", "1"});
    write_file(dir / "p.yaml", succeed({"export", "in", "-o", "printed", "--print-config"}));
    EXPECT_FALSE(exists(dir / "printed"));
    succeed({"run", "p.yaml", "--threads", "7"});
    variables = {"CAPTURE=in"};
    succeed({"run", export_yaml});
    for (const std::string& table : names_in("out")) {
        if (table == "manifest.json") continue;
        EXPECT_TRUE(read("one/" + table) == read("printed/" + table)) << table;
        EXPECT_TRUE(read("one/" + table) == read("out/" + table)) << table;
    }
}

TEST_F(Program, SeveralCapturesGetAFolderEachEvenPastABadOne) {
    const std::string first = capture("in/rank0/PROF_1", 300, 1);
    const std::string second = capture("in/rank1/PROF_1", 300, 2);
    const std::string third = capture("in/rank0_PROF_1", 300, 3);
    write_file(dir / "in/PROF_bad/host/info.json", "{");

    const Outcome outcome = npupipe({"export", "in", "-o", "out"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("PROF_bad"));
    EXPECT_THAT(outcome.err, testing::EndsWith("error: 1 of 4 captures were not exported\n"));
    EXPECT_EQ(lines_in(outcome.err), 2);
    EXPECT_THAT(names_in("out"), testing::Not(testing::Contains("PROF_bad")));
    EXPECT_THAT(read("out/findings.csv"), HasSubstr("The 3 profiles are separate runs"));
    EXPECT_EQ(read("out/rank0_PROF_1/task_time.csv"), first);
    EXPECT_EQ(read("out/rank1_PROF_1/task_time.csv"), second);
    EXPECT_EQ(read("out/rank0_PROF_1_2/task_time.csv"), third);
}

TEST_F(Program, GraphPrintsEveryEdge) {
    variables = {"CAPTURE=unread"};
    const std::string dot = succeed({"graph", export_yaml});
    EXPECT_THAT(dot, testing::StartsWith("digraph"));
    EXPECT_THAT(dot, AllOf(HasSubstr(R"("device" -> "tasks")"), HasSubstr(R"("totals" -> "tables")")));
}

TEST_F(Program, ListShowsTypesAndOptionsAlsoOfPlugins) {
    EXPECT_THAT(succeed({"list"}), testing::ContainsRegex("Sources\n.*soc_log.*Transforms\n.*clock.*Sinks\n.*csv"));
    EXPECT_THAT(succeed({"list", "console"}), HasSubstr("top (integer, 0 to 100000; default 10)"));
    EXPECT_THAT(succeed({"list", "--plugin", NPUPIPE_GATE_SINK, "gate"}), HasSubstr("dir (text; required)"));
    EXPECT_THAT(succeed({"list", "--markdown"}), HasSubstr("| `top` | integer, 0 to 100000 | `10` |"));
}

TEST_F(Program, TheBundledSinksMoveWithTheLibrary) {
    const fs::path library = NPUPIPE_LIBRARY;
    fs::create_directories(dir / "moved/lib/npupipe");
    fs::copy_file(NPUPIPE_PROGRAM, dir / "moved/npupipe");
    fs::copy_file(library, dir / "moved/lib" / library.filename());
    fs::copy_file(NPUPIPE_GATE_SINK, dir / "moved/lib/npupipe/gate.so");
    const Outcome outcome = Process{{{dir / "moved/npupipe", "list"}}}.wait();
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("  gate"), Not(HasSubstr("  jsonl"))));
}

TEST_F(Program, StatsGoThroughALinkWithoutReplacingIt) {
    fs::create_symlink(write_file(dir / "target.json", "old"), dir / "link.json");
    succeed({"sim", "-o", "out", "--tasks", "10", "--stats", "link.json"});
    EXPECT_TRUE(is_symlink(dir / "link.json"));
    EXPECT_THAT(read("target.json"), HasSubstr(R"("complete":true)"));
}

}  // namespace
}  // namespace npupipe::test
