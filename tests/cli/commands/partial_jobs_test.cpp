// Jobs of which a part is missing, began later or is of another run. No rank may be blamed for that.
#include <fmt/format.h>

#include <boost/json/parse.hpp>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

class PartialJobs : public Program {
protected:
    void simulate(const std::string& folder, const std::string& scenario) const {
        write_file(dir / "job.yaml", "{pmu: none, layers: 2, " + scenario + "}");
        succeed({"sim", "-o", folder, "--scenario", "job.yaml"});
    }
    void judge() const { EXPECT_EQ(npupipe({"export", "job", "-o", "out", "--format", "summary"}).status, 0); }
    std::string cells(const std::string& table, const std::string& name) const {
        std::string all;
        for (const CsvRow& row : read_csv(dir / "out" / (table + ".csv"))) all += row.at(name) + ',';
        return all;
    }

    /// The files keep their sizes.
    void start_later(const std::string& rank, std::int64_t ms) const {
        for (const auto& file : fs::recursive_directory_iterator{dir / "job" / rank}) {
            if (!file.path().filename().string().starts_with("start_info") || file.path().extension() == ".done")
                continue;
            std::string text = read_file(file);
            const boost::json::value info = boost::json::parse(text);
            for (const auto& [key, in_ms] : {std::pair{"collectionTimeBegin", 1000}, {"clockMonotonicRaw", 1000000}}) {
                const std::string old{info.at(key).as_string()};
                text.replace(text.find('"' + old + '"') + 1, old.size(), std::to_string(std::stoll(old) + ms * in_ms));
            }
            write_file(file, text);
        }
    }

    /// Ranks 2 and 3 of the job become those of another.
    void take_half_from(const std::string& other) const {
        for (const char* rank : {"rank_2", "rank_3"}) {
            fs::remove_all(dir / "job" / rank);
            fs::rename(dir / other / rank, dir / "job" / rank);
        }
    }
};

// At level 0 each stage's own collectives look like those of the next stage, which runs them about 0.8 ms earlier.
TEST_F(PartialJobs, StagesWithoutNamesOfGroupsGetNoInventedOffset) {
    simulate("job", "ranks: 6, tasks: 1500, seed: 36, level: 0, parallel: {pipeline: 3}, clock: {skew: 0s}");
    judge();
    const std::vector<CsvRow> ranks = read_csv(dir / "out/ranks.csv");
    EXPECT_NEAR(std::stod(ranks.at(1).at("Clock Offset(us)")), 0, 10);
    EXPECT_THAT(cells("ranks", "Clock Offset(us)"), testing::EndsWith(",N/A,N/A,N/A,N/A,"));
    EXPECT_EQ(cells("rank_clocks", "Reference"), "0,0,2,2,4,4,");
    EXPECT_THAT(cells("findings", "Kind"), testing::AllOf(HasSubstr("not_aligned"), testing::Not(HasSubstr("clock"))));
}

TEST_F(PartialJobs, ARankOfAnUnknownStageIsNotBlamedForItsWork) {
    simulate("job",
             "ranks: 4, tasks: 1500, level: 0, parallel: {pipeline: 2}, extras: [torch], slow_rank: 3, "
             "slow_cause: stage, slow_percent: 30");
    fs::remove_all(dir / "job/rank_2");
    for (const char* rank : {"rank_0", "rank_1", "rank_3"}) fs::remove(dir / "job" / rank / "profiler_metadata.json");
    judge();
    EXPECT_EQ(cells("ranks", "Status"), "ok,ok,missing,ok,");
    EXPECT_EQ(cells("ranks", "Verdict"), ",,,,");
    EXPECT_EQ(cells("rank_causes", "Rank"), "");
}

TEST_F(PartialJobs, ARankIsNotBlamedBecauseItsPeerBeganInTheMiddleOfAStep) {
    simulate("job", "ranks: 4, tasks: 3000, seed: 33, parallel: {pipeline: 2}");
    start_later("rank_1", 14);
    start_later("rank_3", 14);
    judge();
    EXPECT_EQ(cells("ranks", "Verdict"), ",,,,");
}

TEST_F(PartialJobs, HalvesOfTwoRunsOfDifferentPaceAreTwoJobs) {
    simulate("job", "ranks: 4, tasks: 1500, seed: 1, parallel: {tensor: 4}");
    simulate("other", "ranks: 4, tasks: 1500, seed: 2, parallel: {tensor: 4}, slow_rank: 0, slow_percent: 30");
    take_half_from("other");
    judge();
    EXPECT_EQ(cells("jobs", "Missing"), "2,2,");
    EXPECT_EQ(cells("jobs", "Verdict"), "unknown,unknown,");
}

TEST_F(PartialJobs, HalvesOfTwoHealthyRunsGetNoAllClear) {
    simulate("job", "ranks: 4, tasks: 1500, seed: 1");
    simulate("other", "ranks: 4, tasks: 1500, seed: 3");
    take_half_from("other");
    judge();
    EXPECT_THAT(cells("findings", "Kind"),
                testing::AllOf(HasSubstr("inconclusive"), testing::Not(HasSubstr("healthy"))));
}

TEST_F(PartialJobs, OneOfTwoEqualRanksIsNotCalledLate) {
    simulate("job", "ranks: 2, tasks: 3000, seed: 2, level: 0");
    judge();
    EXPECT_EQ(cells("findings", "Kind"), "inconclusive,clock,");
}

TEST_F(PartialJobs, WaitsThatComputingOverlapsMakeNoRankLate) {
    write_file(dir / "job.yaml", "{ranks: 2, tasks: 1500, seed: 4}");
    succeed({"sim", "-o", "job", "--scenario", "job.yaml"});
    judge();
    EXPECT_EQ(cells("findings", "Kind"), "healthy,clock,");
}

}  // namespace
}  // namespace npupipe::test
