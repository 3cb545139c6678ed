// `npupipe analyse`: which folders it finds, which files it writes, and what it leaves alone.
#include <fmt/core.h>

#include <map>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::StartsWith;
using testing::UnorderedElementsAre;

class Analyse : public Program {
protected:
    struct Info {
        std::string level = "Level1";
        std::string types = R"(["text"])";
        std::string torch_npu = "2.6.0";
        std::string cann = "8.2.RC1";
        std::string more;  ///< members, each after a comma
    };

    void simulate(const std::string& folder, const Info& info, const std::string& scenario = "extras: [torch]") const {
        write_file(dir / "scenario.yaml", scenario);
        succeed({"sim", "-o", folder, "--tasks", "300", "--scenario", "scenario.yaml"});
        describe(folder, info);
    }

    void describe(const std::string& folder, const Info& info) const {
        write_file(
            dir / folder / "profiler_info.json",
            fmt::format(R"({{"config": {{"experimental_config": {{"_profiler_level": "{}", "_export_type": {}}}}},
                                    "torch_npu_version": "{}", "cann_version": "{}"{}}})",
                        info.level, info.types, info.torch_npu, info.cann, info.more));
    }

    std::map<std::string, std::string> files_below(const fs::path& folder) const {
        std::map<std::string, std::string> files;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator{dir / folder})
            files[entry.path().lexically_relative(dir / folder)] = entry.is_regular_file() ? read_file(entry) : "";
        return files;
    }

    std::string header_of(const std::string& table) const {
        const std::string text = read(output / table);
        return text.substr(0, text.find('\n') + 1);
    }

    fs::path data_folder() const {
        return dir / "w_ascend_pt/PROF_000001_20260101000000000_SIMULATEDCAPTURE/device_0/data";
    }

    const fs::path output = "w_ascend_pt/ASCEND_PROFILER_OUTPUT";
};

TEST_F(Analyse, WritesTheSameBytesAtAnyThreadCount) {
    write_file(dir / "scenario.yaml", "extras: [torch]");
    succeed({"sim", "-o", "w_ascend_pt", "--tasks", "20000", "--scenario", "scenario.yaml"});
    describe("w_ascend_pt", {.types = R"(["text", "db"])"});
    const auto written_with = [&](const char* threads) {
        succeed({"analyse", "w_ascend_pt", "--threads", threads});
        auto files = files_below(output);
        files["summary.json"] = read("w_ascend_pt/npupipe/summary.json");
        return files;
    };
    const auto alone = written_with("1");
    EXPECT_THAT(alone, Contains(testing::Key("ascend_pytorch_profiler.db")));
    for (const auto& [name, bytes] : written_with("16")) EXPECT_TRUE(bytes == alone.at(name)) << name;
}

TEST_F(Analyse, WritesTheFilesOfTheLevelAndPrintsTheFindings) {
    simulate("w_ascend_pt", {});
    const auto before = files_below("w_ascend_pt");
    EXPECT_THAT(succeed({"analyse", "."}), HasSubstr("w_ascend_pt/npupipe/report.html"));
    EXPECT_THAT(names_in(output), UnorderedElementsAre("kernel_details.csv", "task_time.csv", "operator_details.csv",
                                                       "step_trace_time.csv", "op_statistic.csv", "api_statistic.csv",
                                                       "trace_view.json", "analyse.done"));
    EXPECT_THAT(names_in("w_ascend_pt/npupipe"), IsSupersetOf({"report.html", "summary.json", "stats.json"}));
    EXPECT_EQ(read_csv(dir / output / "task_time.csv").size(), 300U);
    const auto after = files_below("w_ascend_pt");
    EXPECT_TRUE(std::includes(after.begin(), after.end(), before.begin(), before.end()));

    describe("w_ascend_pt", {.level = "Level0"});
    succeed({"analyse", "w_ascend_pt"});
    EXPECT_THAT(names_in(output), Not(Contains("op_statistic.csv")));
    EXPECT_THAT(read(output / "trace_view.json"), Not(HasSubstr("Node@launch")));
}

TEST_F(Analyse, FollowsTheExportTypesUnlessTheFlagSaysOtherwise) {
    simulate("w_ascend_pt", {.types = R"("db")", .more = R"(, "rank_id": "3")"});
    succeed({"analyse", "w_ascend_pt"});
    EXPECT_THAT(names_in(output), UnorderedElementsAre("ascend_pytorch_profiler_3.db", "analysis.db", "analyse.done"));

    // With this CANN, torch_npu writes the databases for the type text too.
    describe("w_ascend_pt", {.cann = "8.5.0"});
    succeed({"analyse", "w_ascend_pt"});
    EXPECT_THAT(names_in(output), IsSupersetOf({"ascend_pytorch_profiler.db", "kernel_details.csv"}));
    EXPECT_THAT(names_in(output), Not(Contains("ascend_pytorch_profiler_3.db")));
    succeed({"analyse", "w_ascend_pt", "--types", "text"});
    EXPECT_THAT(names_in(output), Not(Contains("ascend_pytorch_profiler.db")));
    EXPECT_EQ(npupipe({"analyse", "w_ascend_pt", "--types", "csv"}).status, 2);
}

TEST_F(Analyse, SpellsColumnsAsTheVersionsDo) {
    simulate("w_ascend_pt", {});
    const std::string brief = "Step Id,Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),";
    const std::vector<std::pair<Info, std::string>> cases{
        {{.torch_npu = "2.7.1", .cann = "8.3.RC1"}, ",Block Dim,Mix Block Dim,"},
        {{.torch_npu = "2.7.1.post2.dev20251226", .cann = "9.1.0"}, ",Block Num,Mix Block Num,"},
        {{.torch_npu = "", .cann = "", .more = R"(, "end_info": {"collectionTimeEnd": 1})"}, ",Block Dim,"},
        {{.level = "Level0", .torch_npu = "2.7.1.post2", .cann = "8.5.0"}, brief + "Block Dim\r\n"},
        {{.level = "Level0", .torch_npu = "2.9.0.post2", .cann = "9.0.0"}, brief + "Block Num\r\n"},
        {{.level = "Level0", .torch_npu = "2.13.0", .cann = "9.1.0"}, brief + "Block Num,Input Shapes,"},
    };
    for (const auto& [info, columns] : cases) {
        describe("w_ascend_pt", info);
        succeed({"analyse", "w_ascend_pt", "--types", "text"});
        EXPECT_THAT(header_of("kernel_details.csv"), HasSubstr(columns)) << info.torch_npu;
    }
}

TEST_F(Analyse, ListsKernelsDeviceByDevice) {
    simulate("w_ascend_pt", {}, "{devices: 2, extras: [torch]}");
    succeed({"analyse", "w_ascend_pt"});
    std::vector<std::pair<std::string, std::string>> keys;
    for (const CsvRow& row : read_csv(dir / output / "kernel_details.csv"))
        keys.emplace_back(row.at("Device_id"), row.at("Start Time(us)"));
    ASSERT_GT(keys.size(), 100U);
    EXPECT_NE(keys.front().first, keys.back().first);
    EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
}

TEST_F(Analyse, ReplacesTorchNpusOutputAndKeepsTheUsersFiles) {
    simulate("w_ascend_pt", {});
    for (const char* name : {"kernel_details.csv", "nic.csv", "analysis.db", "analysis.db-wal", "analyse.done"})
        write_file(dir / output / name, "torch_npu's");
    const auto own = {"notes.txt", "manifest.json", "kernel_details_sorted.csv", "plots/time.png"};
    for (const char* name : own) write_file(dir / output / name, "mine");
    succeed({"analyse", "w_ascend_pt"});
    for (const auto& [name, text] : files_below(output)) EXPECT_NE(text, "torch_npu's") << name;
    for (const char* name : own) EXPECT_EQ(read(output / name), "mine");

    write_file(dir / output / "op_statistic.csv", "with my remarks");
    EXPECT_THAT(npupipe({"analyse", "w_ascend_pt"}).err, HasSubstr("kept as op_statistic.csv.changed"));
    EXPECT_EQ(read(output / "op_statistic.csv.changed"), "with my remarks");
    EXPECT_THAT(header_of("op_statistic.csv"), StartsWith("Device_id,OP Type"));
}

TEST_F(Analyse, RefusesDataThatItCannotExportAndChangesNothing) {
    simulate("w_ascend_pt", {});
    write_file(data_folder() / "dvpp.data.0.slice_0", std::string(64, 'x'));
    for (const bool has_earlier_output : {false, true}) {
        if (has_earlier_output) write_file(dir / output / "kernel_details.csv", "torch_npu's");
        const auto before = files_below("w_ascend_pt");
        const Outcome outcome = npupipe({"analyse", "w_ascend_pt"});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("npupipe cannot export all of w_ascend_pt"));
        EXPECT_THAT(outcome.err, HasSubstr("dvpp.data.0"));
        EXPECT_TRUE(files_below("w_ascend_pt") == before);
    }
}

TEST_F(Analyse, KeepsAnEarlierOutputWhoseRawDataAreGone) {
    write_file(dir / "scenario.yaml", "extras: [torch]");
    succeed({"sim", "-o", "w_ascend_pt", "--tasks", "300", "--scenario", "scenario.yaml"});
    succeed({"analyse", "w_ascend_pt"});
    const auto whole = files_below(output);
    fs::remove(dir / "w_ascend_pt/FRAMEWORK/torch.op_range");
    EXPECT_EQ(npupipe({"analyse", "w_ascend_pt"}).status, 1);
    fs::remove_all(dir / "w_ascend_pt/FRAMEWORK");
    const Outcome outcome = npupipe({"analyse", "w_ascend_pt"});
    EXPECT_THAT(outcome.out, Not(HasSubstr("Nothing was lost")));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("FRAMEWORK is missing"));
    EXPECT_TRUE(files_below(output) == whole);

    EXPECT_EQ(npupipe({"analyse", "w_ascend_pt", "--force", "--strict"}).status, 3);
    EXPECT_THAT(names_in(output), Not(Contains("operator_details.csv")));
    EXPECT_EQ(npupipe({"analyse", "w_ascend_pt"}).status, 0);  // that output is of the same data
}

TEST_F(Analyse, NamesWhatIsWrongWithAFolder) {
    EXPECT_THAT(npupipe({"analyse", "."}).err, HasSubstr("no *_ascend_pt folder here or below"));
    write_file(dir / "gone_ascend_pt/profiler_info.json", "{}");
    EXPECT_THAT(npupipe({"analyse", "gone_ascend_pt"}).err, HasSubstr("gone_ascend_pt has no raw data"));
    simulate("w_ascend_pt", {});
    write_file(dir / "w_ascend_pt/profiler_info.json", R"({"config": )");
    const Outcome outcome = npupipe({"analyse", "w_ascend_pt"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("w_ascend_pt/profiler_info.json: it cannot be read as JSON"));
    EXPECT_FALSE(fs::exists(dir / output));
}

TEST_F(Analyse, OneBadFolderDoesNotStopTheOthers) {
    simulate("job/a_ascend_pt", {.more = R"(, "rank_id": 0)"});
    simulate("job/deep/b_ascend_pt", {.more = R"(, "rank_id": 1)"});
    EXPECT_THAT(npupipe({"analyse", "job", "job/deep"}).out, HasSubstr("[2/2]"));
    fs::remove_all(dir / "job/deep/b_ascend_pt/ASCEND_PROFILER_OUTPUT");
    write_file(dir / "job/a_ascend_pt/profiler_info.json", "");
    const Outcome outcome = npupipe({"analyse", "job"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("1 of 2 folders were not analysed"));
    EXPECT_TRUE(fs::exists(dir / "job/deep/b_ascend_pt/ASCEND_PROFILER_OUTPUT/analyse.done"));
}

TEST_F(Analyse, AfterAKillTheDoneFileStandsOnlyBesideAWholeOutput) {
#ifdef NPUPIPE_EMULATOR
    GTEST_SKIP() << "the emulator would load the library too";
#endif
    simulate("w_ascend_pt", {});
    succeed({"analyse", "w_ascend_pt"});
    const auto whole = files_below(output);
    int kills = 0;
    for (int call = 1;; call += 3, ++kills) {
        fs::remove_all(dir / output);
        for (const char* name : {"kernel_details.csv", "nic.csv", "analyse.done"})
            write_file(dir / output / name, "old");
        const auto earlier = files_below(output);
        variables = {"LD_PRELOAD=" NPUPIPE_KILL_AT, fmt::format("KILL_AT={}", call),
                     "ASAN_OPTIONS=verify_asan_link_order=0"};
        if (npupipe({"analyse", "w_ascend_pt"}).status != -SIGKILL) break;
        auto left = files_below(output);
        std::erase_if(left, [](const auto& file) { return file.first.ends_with(".partial") || file.first[0] == '.'; });
        EXPECT_TRUE(!left.contains("analyse.done") || left == earlier || left == whole) << call;
        variables.clear();
        succeed({"analyse", "w_ascend_pt"});
        EXPECT_TRUE(files_below(output) == whole) << call;
    }
    EXPECT_GT(kills, 5);
}

}  // namespace
}  // namespace npupipe::test
