// An output folder holds one run, and no run loses what it did not write.
#include <fmt/core.h>
#include <sys/resource.h>

#include <boost/json.hpp>
#include <map>

#include "program.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

class Output : public Program {
protected:
    using Files = std::map<std::string, std::string>;

    Output() {
        capture("a", 300, 1);
        capture("b", 300, 2);
    }

    /// Every file at or below a folder, with its bytes.
    Files all_in(const fs::path& folder) const {
        Files files;
        for (const fs::path& file : fs::recursive_directory_iterator{dir / folder}) {
            if (is_regular_file(file)) files[file.lexically_relative(dir / folder)] = read_file(file);
        }
        return files;
    }

    /// The folder's files, without those that a failed run leaves behind.
    Files finished_in(const fs::path& folder) const {
        Files files = all_in(folder);
        std::erase_if(
            files, [](const auto& file) { return file.first.ends_with(".partial") || file.first.ends_with(".lock"); });
        return files;
    }

    /// What an export gives in an empty folder.
    Files fresh(const std::string& input) const {
        fs::remove_all(dir / "fresh");
        succeed({"export", input, "-o", "fresh"});
        return all_in("fresh");
    }

    void job(const std::string& folder, int ranks, int seed = 1) const {
        succeed(
            {"sim", "-o", folder, "--ranks", std::to_string(ranks), "--tasks", "300", "--seed", std::to_string(seed)});
        name_captures_apart(folder);
    }

    void expect_error(const Arguments& arguments, const std::string& message, int status = 1) const {
        const Outcome outcome = npupipe(arguments);
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }

    /// The run stands still until the file `open` is in its folder.
    Launch gated(const std::string& input, const std::string& output) const {
        return launch(
            {"export", input, "-o", output, "--plugin", NPUPIPE_GATE_SINK, "--format", "csv,gate", "--threads", "1"});
    }

    void write_pipeline(const std::string& sinks) const {
        write_file(dir / "p.yaml", R"(
sources: {host: {type: task_track, path: b}, device: {type: soc_log, path: b}}
transforms: {tasks: {type: correlate, inputs: [host, device]}, ops: {type: clock, inputs: [tasks]}}
sinks: {)" + sinks + "}");
    }
};

TEST_F(Output, TheManifestListsTheInputsTheOptionsAndEveryFile) {
    succeed({"export", "a", "-o", "out", "--format", "csv,html,sqlite,perfetto,chrome,jsonl,ge_profiling", "--torch"});
    const boost::json::value manifest = boost::json::parse(read("out/manifest.json"));
    EXPECT_EQ(manifest.at("format"), 1);
    EXPECT_EQ(manifest.at("inputs"), boost::json::array{fs::canonical(dir / "a").string()});
    EXPECT_EQ(manifest.at_pointer("/components/csv/options/torch"), "true");
    EXPECT_EQ(manifest.at_pointer("/components/tasks/type"), "correlate");
    std::set<std::string> listed{"manifest.json"};
    for (const boost::json::value& file : manifest.at("files").as_array()) {
        const std::string name{file.at("name").as_string()};
        EXPECT_EQ(file.at("bytes").to_number<std::size_t>(), read("out/" + name).size());
        listed.insert(name);
    }
    EXPECT_EQ(listed, names_in("out"));
}

TEST_F(Output, ARunThatSucceedsRemovesAllOfTheEarlierResultAndNothingElse) {
    job("job", 2);
    succeed({"export", "a", "-o", "out", "--format", "csv,html,sqlite"});
    write_file(dir / "out/notes.csv", "mine");
    for (const std::string input : {"b", "job", "a"}) {
        succeed({"export", input, "-o", "out"});
        Files expected = fresh(input);
        expected["notes.csv"] = "mine";
        for (const char* names_its_folder : {"rank_sources.csv", "report.html", "manifest.json"}) {
            if (input == "job") expected[names_its_folder] = read(fs::path{"out"} / names_its_folder);
        }
        EXPECT_TRUE(all_in("out") == expected) << input;
    }
}

TEST_F(Output, AFileInTheWayIsNamedBeforeTheRunAndOnlyForceOverwritesIt) {
    for (const char* name : {"op_statistic.csv", "fusion_op.csv", "task_time.csv.partial"})
        write_file(dir / "out" / name, "mine");
    const Files before = all_in("out");
    const Outcome refused = Process{gated("a", "out")}.wait();
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("out/op_statistic.csv, out/task_time.csv.partial are in the way"));
    EXPECT_EQ(all_in("out"), before);

    expect_error({"export", "a", "-o", "out", "--force"}, "were renamed to fusion_op.csv.old", 0);
    EXPECT_EQ(read("out/op_statistic.csv"), fresh("a").at("op_statistic.csv"));
    succeed({"export", "b", "-o", "out"});
    EXPECT_EQ(read("out/fusion_op.csv.old"), "mine");
    EXPECT_THAT(names_in("out"), Not(Contains("fusion_op.csv"))) << "neither run has this table";
}

TEST_F(Output, AnAccountThatCannotBeWrittenLeavesTheEarlierResultWhole) {
    succeed({"export", "a", "-o", "out"});
    const Files before = all_in("out");
    expect_error({"export", "b", "-o", "out", "--stats", "/dev/full"}, "No space left");
    EXPECT_EQ(finished_in("out"), before);
}

TEST_F(Output, EveryFileOfAResultIsKnownBeforeTheRun) {
    succeed({"sim", "-o", "training", "--scenario", source_dir / "configs/scenarios/training.yaml", "--tasks", "1000"});
    succeed({"sim", "-o", "cores", "--pypto", "--tasks", "100"});
    job("job", 2);
    for (const char* input : {"training", "cores", "job"}) {
        fs::remove_all(dir / "out");
        npupipe({"export", input, "-o", "out"});
        fs::remove(dir / "out/manifest.json");
        const Outcome refused = npupipe({"export", input, "-o", "out"});
        for (const std::string& name : names_in("out")) {
            if (is_directory(dir / "out" / name)) continue;
            EXPECT_THAT(refused.err, HasSubstr("out/" + name));
            EXPECT_THAT(name, Not(HasSubstr("partial")));
        }
    }
}

TEST_F(Output, AFileThatComesIntoTheWayDuringTheRunFailsIt) {
    Process process{gated("a", "out")};
    ASSERT_TRUE(process.prints("at the gate"));
    write_file(dir / "out/summary.json", "mine");
    write_file(dir / "out/open", "");
    EXPECT_THAT(process.wait().err, HasSubstr("out/summary.json is in the way"));
    EXPECT_EQ(finished_in("out"), (Files{{"open", ""}, {"summary.json", "mine"}}));
}

TEST_F(Output, ALinkIsNeverWrittenThrough) {
    write_file(dir / "precious", "mine");
    fs::create_directory(dir / "out");
    for (const char* name : {"op_summary.csv", "stats.json.partial", "manifest.json"})
        fs::create_symlink("../precious", dir / "out" / name);
    expect_error({"export", "a", "-o", "out"}, "in the way");
    succeed({"export", "a", "-o", "out", "--force"});
    EXPECT_EQ(read("precious"), "mine");
    EXPECT_TRUE(all_in("out") == fresh("a"));
}

TEST_F(Output, AListedFileThatWasChangedIsKeptUnderAnotherName) {
    succeed({"export", "a", "-o", "out"});
    const std::string edited = '#' + read("out/op_statistic.csv").substr(1);
    write_file(dir / "out/op_statistic.csv", edited);
    expect_error({"export", "b", "-o", "out"}, "kept as op_statistic.csv.changed", 0);
    Files expected = fresh("b");
    expected["op_statistic.csv.changed"] = edited;
    EXPECT_TRUE(all_in("out") == expected);
}

TEST_F(Output, ACopyOfTheFolderIsStillNpupipes) {
    job("job", 2);
    succeed({"export", "job", "-o", "first"});
    fs::copy(dir / "first", dir / "out", fs::copy_options::recursive);
    fs::remove_all(dir / "first");
    EXPECT_THAT(succeed({"export", "job", "-o", "out"}), HasSubstr("unchanged"));
    EXPECT_THAT(succeed({"merge", "out", "-o", "out", "--trace", "0-1"}), HasSubstr("Wrote 2 ranks"));
    succeed({"export", "a", "-o", "out"});
    EXPECT_TRUE(all_in("out") == fresh("a"));
}

TEST_F(Output, AManifestCannotReachOutsideItsFolder) {
    succeed({"export", "a", "-o", "out"});
    const std::string manifest = read("out/manifest.json");
    fs::copy_file(dir / "out/task_time.csv", dir / "precious");
    for (const std::string& name :
         {std::string{"../precious"}, std::string{"..\\\\x2fprecious"}, (dir / "precious").string()}) {
        std::string hostile = manifest;
        write_file(dir / "out/manifest.json", hostile.replace(hostile.find("task_time.csv"), 13, name));
        write_file(dir / "out/.npupipe.lock", "../a/\n../precious\n");
        expect_error({"export", "b", "-o", "out"}, "which is not a name in its folder");
        EXPECT_EQ(npupipe({"export", "b", "-o", "out", "--force"}).status, 0);
        EXPECT_TRUE(exists(dir / "precious"));
    }
    for (const std::string& damaged : {manifest.substr(0, 50), std::string{R"({"program":"npupipe","format":1})"}}) {
        write_file(dir / "out/manifest.json", damaged);
        expect_error({"export", "b", "-o", "out"}, "out/manifest.json is in the way");
    }
}

TEST_F(Output, ARunThatFailsOrCannotStartLeavesTheEarlierResultWhole) {
    succeed({"export", "a", "-o", "out", "--format", "csv,html"});
    const Files before = all_in("out");
    write_file(dir / "live.yaml", R"(
sources: {npu: {type: live}}
transforms: {tasks: {type: correlate, inputs: [npu]}, ops: {type: clock, inputs: [tasks]}}
sinks: {tables: {type: csv, inputs: [ops], dir: out}})");
    expect_error({"record", "live.yaml", "--stats", "out/stats.json", "--", "./no-such-command"}, "no-such-command",
                 127);
    expect_error({"export", "gone", "-o", "out"}, "No such file");
    EXPECT_TRUE(all_in("out") == before);

    for (const rlim_t room : {0, 1000, 20'000}) {
        const auto fill_disk = [room] {
            const rlimit limit{room, room};
            ::setrlimit(RLIMIT_FSIZE, &limit);
        };
        EXPECT_EQ(npupipe({"export", "b", "-o", "out"}, fill_disk).status, 1);
        EXPECT_TRUE(finished_in("out") == before) << room;
    }
    EXPECT_THAT(read("out/stats.json.partial"), HasSubstr("File too large"));
    succeed({"export", "b", "-o", "out"});
    EXPECT_TRUE(all_in("out") == fresh("b"));
}

TEST_F(Output, AfterAKillAtAnyMomentTheNextRunCleansUp) {
    job("job", 2);
    const Files last = fresh("a");
    for (const auto& [earlier, killed] : {std::pair{"a", "b"}, {"job", "b"}, {"b", "job"}}) {
        fs::remove_all(dir / "earlier");
        succeed({"export", earlier, "-o", "earlier", "--format", "jsonl"});
        int kills = 0;
        for (int call = 1;; call += 1 + call / 8) {
            SCOPED_TRACE(fmt::format("{} over {}, at call {}", killed, earlier, call));
            fs::remove_all(dir / "out");
            fs::copy(dir / "earlier", dir / "out", fs::copy_options::recursive);
            variables = {"LD_PRELOAD=" NPUPIPE_KILL_AT, fmt::format("KILL_AT={}", call),
                         "ASAN_OPTIONS=verify_asan_link_order=0"};
            if (npupipe({"export", killed, "-o", "out", "--format", "html"}).status != -SIGKILL) break;
            ++kills;
            variables.clear();
            succeed({"export", "a", "-o", "out"});
            EXPECT_TRUE(all_in("out") == last);
        }
        variables.clear();
        EXPECT_GT(kills, 8);
    }
}

TEST_F(Output, HalfAResultIsNotCompared) {
    succeed({"export", "a", "-o", "out"});
    fs::copy_file(dir / "out/manifest.json", dir / "out/manifest.json.partial");
    expect_error({"diff", "out", "b"}, "out holds half a result");
}

TEST_F(Output, ABusyFolderIsRefusedAlsoFromAboveAndBelow) {
    job("job", 2);
    succeed({"export", "job", "-o", "out"});
    const std::string inner = "out/rank_1";
    for (const auto& [input, busy, refused] :
         {std::tuple{"a", inner, inner}, {"a", inner, "out"}, {"a", "out", inner}}) {
        Process first{gated(input, busy)};
        ASSERT_TRUE(first.prints("at the gate"));
        expect_error({"export", "b", "-o", refused, "--force"}, inner + " is in use by another run");
        succeed({"export", "b", "-o", "out/unrelated"});
    }
}

TEST_F(Output, SinksMayShareAFolderAndNoFolderIsReplacedUnlessAllAre) {
    write_pipeline(
        "x: {type: csv, inputs: [ops], dir: one}, y: {type: jsonl, inputs: [ops], dir: two/../one/}, "
        "z: {type: html, inputs: [ops], dir: two}");
    succeed({"export", "a", "-o", "one"});
    const Files before = all_in("one");
    write_file(dir / "two/report.html", "mine");
    expect_error({"run", "p.yaml"}, "two/report.html is in the way");
    EXPECT_TRUE(all_in("one") == before);
    succeed({"run", "p.yaml", "--force", "--stats", "two/account.json"});
    EXPECT_THAT(names_in("one"), ElementsAre("manifest.json", "op_summary.csv", "records.jsonl", "task_time.csv"));
    EXPECT_THAT(names_in("two"), ElementsAre("account.json", "manifest.json", "report.html"));
    expect_error({"run", "p.yaml", "--stats", "one/task_time.csv"}, "is a file of the result", 2);
}

TEST_F(Output, AJobThatIsInterruptedOrFailsLeavesAnotherJobsResultWhole) {
    job("first", 3);
    job("second", 3, 2);
    succeed({"export", "first", "-o", "out"});
    write_file(dir / "out/rank_0/open", "");
    const Files before = all_in("out");
    Process process{gated("second", "out")};
    ASSERT_TRUE(process.prints("[1/3]") && process.prints("at the gate"));
    process.signal(SIGINT);
    ASSERT_TRUE(process.prints("Stopping"));
    const fs::path key = write_file(dir / "out/rank_1/open", "");
    EXPECT_EQ(process.wait().status, 1);
    remove(key);
    EXPECT_TRUE(finished_in("out") == before);

    write_file(dir / "second/rank_2/PROF_of_rank_2/host/info.json", R"({"platform_version": "99"})");
    expect_error({"export", "second", "-o", "out"}, "out keeps its earlier result");
    EXPECT_TRUE(finished_in("out") == before);
}

TEST_F(Output, AFileInTheWayOfAJobsLastCaptureStopsItBeforeTheFirst) {
    job("job", 2);
    succeed({"export", "job", "-o", "out"});
    write_file(dir / "out/rank_1/records.jsonl", "mine");
    const Files before = all_in("out");
    expect_error({"export", "job", "-o", "out", "--format", "jsonl"}, "records.jsonl is in the way");
    EXPECT_TRUE(all_in("out") == before);
}

TEST_F(Output, AJobIsSkippedOnlyIfItsEnvironmentIsTheSameToo) {
    for (const char* name : {"in/x", "in/y"}) succeed({"sim", "--pypto", "--pmu", "2", "--tasks", "100", "-o", name});
    npupipe({"export", "in", "-o", "out"});
    EXPECT_THAT(npupipe({"export", "in", "-o", "out"}).out, HasSubstr("unchanged"));
    variables = {"PYPTO_PROF_PMU_EVENT_TYPE=2"};
    EXPECT_THAT(npupipe({"export", "in", "-o", "out"}).out, Not(HasSubstr("unchanged")));
}

TEST_F(Output, MergeAndDiffTrustOnlyWhatBelongsToTheRun) {
    job("job", 2);
    succeed({"export", "job", "-o", "out"});
    succeed({"export", "a", "-o", "out/later"});
    fs::copy_file(dir / "out/later/summary.json", dir / "out/summary.json");
    const Outcome merged = npupipe({"merge", "out", "-o", "again"});
    EXPECT_THAT(merged.err, AllOf(HasSubstr("out/summary.json is left out"), HasSubstr("out/later is left out")));
    EXPECT_EQ(read("again/ranks.csv"), read("out/ranks.csv"));
    expect_error({"diff", "out", "a"}, "out has its exports in subfolders", 2);

    write_file(dir / "out/rank_1/summary.json", read("out/rank_1/summary.json") + '\n');
    const Files before = all_in("again");
    expect_error({"merge", "out", "-o", "again", "--trace", "1"}, "no manifest says which capture");
    EXPECT_TRUE(all_in("again") == before);
}

TEST_F(Output, AMergeOfAnotherJobRemovesTheSubfoldersAndOneOfTheSameJobKeepsThem) {
    job("first", 3);
    job("second", 2, 2);
    succeed({"export", "first", "-o", "out"});
    succeed({"export", "second", "-o", "other"});
    npupipe({"merge", "out/rank_0", "out/rank_1", "-o", "out"});
    EXPECT_TRUE(exists(dir / "out/rank_2/summary.json"));

    const Files before = all_in("out");
    expect_error({"merge", "other", write_file(dir / "torn.json", "{"), "-o", "out"}, "keeps its earlier result");
    EXPECT_TRUE(finished_in("out") == before);
    succeed({"merge", "other", "-o", "out"});
    EXPECT_THAT(names_in("out"), testing::Each(Not(testing::ContainsRegex("rank_[0-9]"))));
}

TEST_F(Output, AJobWhoseMergeFailsReplacesNoSubfolder) {
    job("first", 2);
    job("second", 2, 2);
    succeed({"export", "first", "-o", "out"});
    const Files before = all_in("out");
    // There is room for a summary, but not for the cluster's report.
    const rlim_t room = before.at("report.html").size() * 9 / 10;
    const Outcome outcome = npupipe({"export", "second", "-o", "out", "--format", "summary"}, [room] {
        const rlimit limit{room, room};
        ::setrlimit(RLIMIT_FSIZE, &limit);
    });
    EXPECT_THAT(outcome.err, HasSubstr("report.html.partial: File too large"));
    EXPECT_TRUE(finished_in("out") == before);

    succeed({"export", "second", "-o", "out"});
    EXPECT_THAT(read("out/rank_sources.csv") + read("out/summaries.txt"), Not(HasSubstr(".partial")));
}

TEST_F(Output, ASubfolderThatNowHoldsAnotherExportStays) {
    job("job", 2);
    succeed({"export", "job", "-o", "out"});
    succeed({"export", "a", "-o", "out/rank_1"});
    succeed({"export", "b", "-o", "out"});
    EXPECT_FALSE(exists(dir / "out/rank_0"));
    EXPECT_TRUE(all_in("out/rank_1") == fresh("a"));
    EXPECT_FALSE(exists(dir / "out/.npupipe.lock"));
}

TEST_F(Output, TwoSinksThatWouldWriteOneFileAreRefused) {
    write_pipeline("x: {type: csv, inputs: [ops], dir: out}, y: {type: csv, inputs: [ops], dir: ./out}");
    expect_error({"run", "p.yaml"}, "the sinks 'x' and 'y' may both write", 2);
    write_file(dir / "p.yaml", R"(
sources: {npu: {type: device_sim, tasks: 100}}
transforms: {a: {type: correlate, inputs: [npu]}, b: {type: clock, inputs: [a]}, c: {type: summarize, inputs: [b]}}
sinks: {tasks: {type: csv, inputs: [b], dir: out}, tables: {type: csv, inputs: [c], dir: out}})");
    succeed({"run", "p.yaml"});
    EXPECT_THAT(names_in("out"), testing::IsSupersetOf({"op_summary.csv", "op_statistic.csv"}));
}

TEST_F(Output, ACaptureThatChangedSinceItsExportIsNotDrawn) {
    job("job", 2);
    succeed({"export", "job", "-o", "out"});
    fs::remove_all(dir / "job");
    job("job", 2, 9);
    expect_error({"merge", "out", "-o", "again", "--trace", "0"}, "has changed since its export");
}

TEST_F(Output, DiffRefusesARunWhoseOperatorsWereNotAnalysed) {
    succeed({"export", "a", "-o", "out", "--analyses", "none"});
    expect_error({"diff", "out", "b"}, "--analyses left them out");
}

TEST_F(Output, AMergeCollectsExportsFromElsewhereAsAJob) {
    job("job", 2);
    succeed({"export", "job", "-o", "elsewhere"});
    succeed({"export", "a", "-o", "out"});
    succeed({"merge", "elsewhere", "-o", "out", "--collect"});
    EXPECT_EQ(read("out/ranks.csv"), read("elsewhere/ranks.csv"));
    EXPECT_THAT(names_in("out"), Not(Contains("summary.json")));
    EXPECT_THAT(names_in("out/rank_1"), ElementsAre("manifest.json", "stats.json", "summary.json"));
    fs::remove_all(dir / "elsewhere");
    EXPECT_THAT(succeed({"merge", "out", "-o", "out", "--trace", "0"}), HasSubstr("Wrote 1 rank"));
}

}  // namespace
}  // namespace npupipe::test
