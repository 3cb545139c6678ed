// Simulated jobs of many ranks, from `sim` through `export` to the merged tables.
#include <fmt/core.h>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

class Ranks : public Program {
protected:
    void simulate(const std::string& scenario) const {
        write_file(dir / "job.yaml", scenario);
        succeed({"sim", "-o", "job", "--scenario", "job.yaml"});
    }
    std::vector<CsvRow> ranks() const { return read_csv(dir / "out/ranks.csv"); }
    fs::path capture_of(int rank) const {
        return dir / fmt::format("job/rank_{}/PROF_000001_20260101000000000_SIMULATEDCAPTURE", rank);
    }
};

class Causes : public Ranks, public testing::WithParamInterface<std::string> {};

TEST_P(Causes, AreNamedAmong64RanksWhoseClocksAreSecondsApart) {
    const std::string slow = GetParam().empty() ? "" : ", slow_rank: 17, slow_cause: " + GetParam();
    simulate("{ranks: 64, tasks: 5000, level: 1, pmu: none" + slow + "}");
    const std::string printed = succeed({"export", "job", "-o", "out", "--format", "summary", "--strict"});
    EXPECT_THAT(printed, HasSubstr(slow.empty() ? "None of 64 ranks holds the others up" : "Rank 17 ("));

    const std::vector<CsvRow> truth = read_csv(dir / "job/ranks_truth.csv");
    const std::vector<CsvRow> found = ranks();
    ASSERT_EQ(found.size(), 64);
    std::set<double> offsets;
    for (std::size_t i = 0; i < found.size(); ++i) {
        EXPECT_EQ(found[i].at("Rank"), std::to_string(i));
        EXPECT_EQ(found[i].at("Verdict"), i == 17 && !slow.empty() ? "slow" : "") << i;
        EXPECT_EQ(found[i].at("Cause"), i == 17 ? GetParam() : "") << i;
        const double offset = std::stod(truth[i].at("Clock Offset(us)"));
        EXPECT_NEAR(std::stod(found[i].at("Clock Offset(us)")), offset, 10);
        EXPECT_LT(std::stod(found[i].at("Clock Error(us)")), 10);
        offsets.insert(offset);
    }
    EXPECT_GT(*offsets.rbegin() - *offsets.begin(), 9e6);
}

INSTANTIATE_TEST_SUITE_P(OfASlowRank, Causes, testing::Values("", "compute", "host", "link"),
                         [](const auto& run) { return run.param.empty() ? "none" : run.param; });

TEST_F(Ranks, TheSlowOneWaitsLeastAndComesLast) {
    succeed({"sim", "-o", "job", "--ranks", "4", "--slow-rank", "2", "--tasks", "4000"});
    succeed({"export", "job", "-o", "out"});
    const std::vector<CsvRow> found = ranks();
    for (const std::size_t other : {0, 1, 3}) {
        EXPECT_LT(ns_of(found[2].at("Communication(us)")), ns_of(found[other].at("Communication(us)")));
        EXPECT_GT(std::stod(found[2].at("Arrives Last(%)")), std::stod(found[other].at("Arrives Last(%)")));
    }
    const CsvRow cause = read_csv(dir / "out/rank_causes.csv").at(0);
    EXPECT_EQ(cause.at("Rank"), "2");
    EXPECT_EQ(cause.at("Kind"), "operator");
    EXPECT_NEAR(std::stod(cause.at("Time(us)")) / std::stod(cause.at("Typical(us)")), 1.05, 0.02);
}

TEST_F(Ranks, OneThatIsTenTimesSlowerDoesNotMakeTheOthersIdle) {
    simulate("{ranks: 3, tasks: 2000, slow_rank: 1, slow_percent: 1000}");
    succeed({"export", "job", "-o", "out"});
    EXPECT_EQ(ranks().at(0).at("Status"), "ok");
    EXPECT_EQ(ranks().at(1).at("Cause"), "compute");
}

TEST_F(Ranks, ALostCollectiveCostsOnlyItsStep) {
    simulate("{ranks: 8, tasks: 5000, seed: 24, faults: {drop: 0.001}}");
    npupipe({"export", "job", "-o", "out"});
    const std::vector<CsvRow> truth = read_csv(dir / "job/ranks_truth.csv");
    for (std::size_t i = 0; i < truth.size(); ++i)
        EXPECT_NEAR(std::stod(ranks().at(i).at("Clock Offset(us)")), std::stod(truth[i].at("Clock Offset(us)")), 10);
}

TEST_F(Ranks, ASecondRunExportsOnlyWhatHasChanged) {
    simulate("{ranks: 3, tasks: 500}");
    const auto exported = [&](const Arguments& flags = {}) {
        Arguments arguments{"export", "job", "-o", "out", "--memory-mib", "128"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        std::istringstream lines{succeed(arguments)};
        int count = 0;
        for (std::string line; std::getline(lines, line);)
            count += line.starts_with('[') && !line.ends_with("unchanged") ? 1 : 0;
        return count;
    };
    EXPECT_EQ(exported(), 3);
    const std::string first = read("out/ranks.csv");
    EXPECT_EQ(exported(), 0);
    EXPECT_EQ(read("out/ranks.csv"), first);

    const fs::path slice = capture_of(1) / "device_0/data/stars_soc.data.0.slice_0";
    fs::last_write_time(slice, fs::last_write_time(slice) + std::chrono::seconds{1});
    EXPECT_EQ(exported(), 1);
    fs::remove(dir / ("out/rank_2_" + capture_of(2).filename().string()) / "op_summary.csv");
    EXPECT_EQ(exported(), 1);
    EXPECT_EQ(exported({"--format", "csv,jsonl"}), 3);
}

TEST_F(Ranks, ABadCaptureIsReportedAndItsRankIsMissing) {
    simulate("{ranks: 4, tasks: 500}");
    succeed({"export", "job", "-o", "out"});
    for (const char* file : {"host/info.json", "device_0/info.json.0"}) write_file(capture_of(2) / file, "{");
    const Outcome outcome = npupipe({"export", "job", "-o", "out"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("rank_2/PROF_000001_20260101000000000_SIMULATEDCAPTURE/host/info.json"));
    ASSERT_EQ(ranks().size(), 4);
    EXPECT_EQ(ranks()[2].at("Status"), "missing");
    EXPECT_EQ(ranks()[3].at("Status"), "ok");
}

TEST_F(Ranks, AFolderWithoutDataIsNamedAsMissing) {
    simulate("{ranks: 3, tasks: 500, level: 0}");
    fs::remove_all(capture_of(2));
    write_file(dir / "job/rank_2/profiler_info_2.json", "{}");
    const Outcome outcome = npupipe({"export", "job", "-o", "out"});
    EXPECT_THAT(outcome.err, HasSubstr("rank 2 is missing: its folder job/rank_2"));
    EXPECT_EQ(ranks().at(2).at("Status"), "missing");
    EXPECT_THAT(outcome.out, Not(HasSubstr("None of")));
}

TEST_F(Ranks, AnalyseComparesThemInAFolderWithALineBreak) {
    simulate("{ranks: 3, tasks: 1500, extras: [torch], torch: {real_names: true}, slow_rank: 1, slow_percent: 30}");
    fs::rename(dir / "job", dir / "a\nb");
    EXPECT_THAT(succeed({"analyse", "a\nb"}), HasSubstr("Rank 1 (simulator-1, device 0) holds"));
}

TEST_F(Ranks, RawAndExportedOnesShareTheirGroups) {
    simulate("{ranks: 3, tasks: 1500, extras: [torch], torch: {real_names: true}, slow_rank: 1, slow_percent: 30}");
    succeed({"analyse", "job/rank_1_ascend_pt", "--types", "text"});
    fs::remove_all(dir / "job/rank_1_ascend_pt" / capture_of(1).filename());
    succeed({"export", "job", "-o", "out", "--format", "summary"});
    EXPECT_EQ(ranks().at(1).at("Cause"), "compute");
    EXPECT_EQ(read_csv(dir / "out/arrivals.csv").at(0).at("Ranks"), "3");
}

TEST_F(Ranks, TorchsFileOutranksTheCommunicationRecords) {
    simulate("{ranks: 2, tasks: 500}");
    succeed({"export", "job", "-o", "out"});
    EXPECT_EQ(ranks().at(0).at("Host"), "simulator-0");
    write_file(dir / "job/rank_0/profiler_info_1.json", "{}");
    write_file(dir / "job/rank_1/profiler_info_0.json", "{}");
    succeed({"export", "job", "-o", "out"});
    EXPECT_EQ(ranks().at(0).at("Host"), "simulator-1");
    EXPECT_EQ(read_csv(dir / "out/rank_sources.csv").at(0).at("Numbered By"), "capture");
}

TEST_F(Ranks, AreNotSimulatedIntoTheFolderOfASingleCaptureNorTheReverse) {
    simulate("{ranks: 2, tasks: 500}");
    EXPECT_THAT(npupipe({"sim", "-o", "job"}).err, HasSubstr("job holds the ranks of a job; choose another folder"));
    succeed({"sim", "-o", "one", "--tasks", "100"});
    EXPECT_THAT(npupipe({"sim", "-o", "one", "--ranks", "2"}).err, HasSubstr("one holds a single capture"));
    EXPECT_THAT(npupipe({"sim", "-o", "two", "--slow-rank", "1"}).err, HasSubstr("error: --slow-rank is 1, but"));
}

TEST_F(Ranks, MergingAgainGivesTheSameAndRefusesWhatIsNoExport) {
    simulate("{ranks: 3, tasks: 500}");
    succeed({"export", "job", "-o", "out"});
    succeed({"merge", "out", "-o", "again"});
    EXPECT_EQ(read("again/ranks.csv"), read("out/ranks.csv"));
    EXPECT_THAT(npupipe({"merge", "job", "-o", "again"}).err, HasSubstr("job has no summary.json"));
    const Outcome absent = npupipe({"merge", "out", "-o", "again", "--trace", "1,7"});
    EXPECT_EQ(absent.status, 2);
    EXPECT_THAT(absent.err, HasSubstr("rank 7 has no summary"));
}

}  // namespace
}  // namespace npupipe::test
