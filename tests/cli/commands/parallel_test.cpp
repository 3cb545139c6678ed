// Simulated jobs with pipeline, tensor and expert parallelism, from `sim` through `export` to the verdict.
#include <fmt/format.h>

#include <random>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

class Parallel : public Program {
protected:
    /// Returns the findings.
    std::vector<CsvRow> run(const std::string& scenario) const {
        fs::remove_all(dir / "job");
        write_file(dir / "job.yaml", "{pmu: none, layers: 2, " + scenario + "}");
        succeed({"sim", "-o", "job", "--scenario", "job.yaml"});
        succeed({"export", "job", "-o", "out", "--format", "summary", "--strict"});
        return table("findings");
    }
    std::vector<CsvRow> table(const std::string& name) const { return read_csv(dir / "out" / (name + ".csv")); }
    std::string of_ranks(const std::string& column) const {
        std::string cells;
        for (const CsvRow& row : table("ranks")) cells += row.at(column) + ',';
        return cells;
    }
    double step_us() const { return std::stod(table("jobs").at(0).at("Step(us)")); }
};

TEST_F(Parallel, StagesComeFromMetadataFromGroupsOrFromTheWork) {
    for (const char* evidence : {"extras: [torch]", "level: 1", "level: 0"}) {
        SCOPED_TRACE(evidence);
        run(fmt::format("ranks: 6, tasks: 900, parallel: {{pipeline: 3}}, {}", evidence));
        EXPECT_EQ(of_ranks("Stage"), "0,0,1,1,2,2,");
        EXPECT_EQ(of_ranks("Verdict"), ",,,,,,");
    }
}

TEST_F(Parallel, AWaitIsFollowedThroughOtherGroupsToTheSlowRank) {
    run("ranks: 4, tasks: 900, parallel: {tensor: 2}, slow_rank: 3, slow_percent: 30");
    // Rank 0 shares only the closing all-reduce with rank 3. It waits for rank 2, which has waited for rank 3.
    EXPECT_THAT(of_ranks("Waits For"), testing::StartsWith("3,3,3,"));
    const std::vector<CsvRow> arrivals = table("arrivals");
    EXPECT_TRUE(std::any_of(arrivals.begin(), arrivals.end(), [](const CsvRow& row) {
        return row.at("Last Rank") == "2" && row.at("Source Rank") == "3";
    }));
}

TEST_F(Parallel, AStepWithoutTheCauseTakesAsLongAsThatOfAHealthyJob) {
    const std::map<std::string, std::vector<std::string>> causes{{"pipeline: 2, expert: 2", {"compute", "expert"}},
                                                                 {"tensor: 2", {"host", "link"}}};
    for (const auto& [layout, tried] : causes) {
        const std::string job = fmt::format("ranks: 4, tasks: 1300, parallel: {{{}}}", layout);
        run(job);
        const double healthy_us = step_us();
        for (const std::string& cause : tried) {
            const CsvRow finding =
                run(fmt::format("{}, slow_rank: 2, slow_percent: 40, slow_cause: {}", job, cause)).at(0);
            EXPECT_NEAR(std::stod(finding.at("Without(us)")), healthy_us, 0.25 * (step_us() - healthy_us)) << cause;
        }
    }
}

TEST_F(Parallel, TablesOfKernelsAloneShowTheGroupWithASlowLink) {
    for (const bool is_slow : {false, true}) {
        run(fmt::format(
            "ranks: 4, tasks: 1700, parallel: {{tensor: 2}}, slow_cause: link, slow_percent: 20, slow_rank: {}",
            is_slow ? 3 : -1));
        for (int rank = 0; rank < 4; ++rank) {
            const std::string name = fmt::format("rank_{}", rank);
            succeed({"export", "job/" + name, "-o", "one"});
            write_file(dir / "tables" / name / "op_summary.csv", read("one/op_summary.csv"));
            write_file(dir / "tables" / name / fmt::format("profiler_info_{}.json", rank),
                       fmt::format(R"({{"rank_id": {}}})", rank));
        }
        const std::string printed = succeed({"export", "tables", "-o", "merged", "--format", "summary"});
        // The groups of tensor and of data parallelism are of one size, but move different amounts.
        EXPECT_EQ(printed.find("slow link") != std::string::npos, is_slow) << printed;
        EXPECT_EQ(printed.find("The group of ranks 2-3 has a slow link") != std::string::npos, is_slow);
        EXPECT_EQ(read_csv(dir / "merged/rank_sources.csv").at(0).at("Numbered By"), "capture");
    }
}

TEST_F(Parallel, SlowExpertsThatNoiseHidesGetNoAllClear) {
    const CsvRow first =
        run("seed: 144, ranks: 8, ranks_per_host: 4, tasks: 1700, parallel: {tensor: 4, expert: 2}, extras: [steps], "
            "slow_rank: 6, slow_cause: expert, slow_percent: 5")
            .at(0);
    EXPECT_EQ(first.at("Kind"), "inconclusive");
    EXPECT_THAT(first.at("Finding"), HasSubstr("the experts take longer on rank 6"));
}

TEST_F(Parallel, RanksThatCannotBeSplitAreRefused) {
    write_file(dir / "job.yaml", "{ranks: 6, parallel: {pipeline: 4}}");
    EXPECT_THAT(npupipe({"sim", "-o", "job", "--scenario", "job.yaml"}).err, HasSubstr("must be a multiple of 4"));
}

/// A job of 4 or more ranks with a random layout, and perhaps one cause.
struct SeededJob {
    SeededJob(unsigned seed, bool is_healthy, int max_ranks) {
        std::mt19937 random{seed};
        const auto one_of = [&](std::initializer_list<int> values) { return values.begin()[random() % values.size()]; };
        cause = is_healthy ? "" : std::array{"compute", "host", "link", "stage", "expert"}[seed % 5];
        int tensor = 0;
        int expert = 0;
        while (ranks < 4 || ranks > max_ranks) {
            stages = cause == "stage" ? one_of({2, 4}) : one_of({1, 2, 4});
            tensor = one_of({1, 2, 4});
            expert = cause == "expert" ? one_of({2, 4, 8}) : one_of({0, 0, 2, 4});
            ranks = stages * tensor * std::max(expert, 1) * one_of({1, 1, 2, 3, 4});
        }
        const int per_host = std::min(one_of({1, 2, 4, 8}), ranks / 2);
        slow_rank = static_cast<int>(random() % ranks);
        scenario = fmt::format(
            "seed: {}, ranks: {}, ranks_per_host: {}, tasks: 1700, parallel: {{pipeline: {}, tensor: {}, expert: {}}}, "
            "extras: [{}]",
            seed, ranks, per_host, stages, tensor, expert, seed % 2 == 0 ? "steps" : "torch");
        if (!is_healthy)
            scenario += fmt::format(", slow_rank: {}, slow_cause: {}, slow_percent: {}", slow_rank, cause,
                                    one_of({5, 5, 8, 12, 20, 40}));
    }

    std::string cause;
    int ranks = 0;
    int stages = 1;
    int slow_rank = 0;
    std::string scenario;
};

/// With NPUPIPE_SEEDED_JOBS=300, these are so many jobs each, of up to 64 ranks.
class SeededJobs : public Parallel {
protected:
    const char* const given = std::getenv("NPUPIPE_SEEDED_JOBS");  // NOLINT(concurrency-mt-unsafe): there is one thread
    const unsigned count = given == nullptr ? 10 : static_cast<unsigned>(std::stoul(given));
    const int max_ranks = given == nullptr ? 8 : 64;

    bool names_cause(const SeededJob& job, const CsvRow& first) const {
        if (job.cause == "stage") {
            const int size = job.ranks / job.stages;
            const int lowest = job.slow_rank / size * size;
            const std::string ranks =
                size == 1 ? fmt::format("rank {},", lowest) : fmt::format("ranks {}-{},", lowest, lowest + size - 1);
            return first.at("Kind") == "stage_imbalance" && first.at("Finding").find(ranks) != std::string::npos &&
                   of_ranks("Verdict").find("slow") == std::string::npos;
        }
        std::string planted;
        for (const CsvRow& row : read_csv(dir / "job/ranks_truth.csv")) planted += row.at("Cause") + ',';
        return of_ranks("Cause") == planted;
    }
};

TEST_F(SeededJobs, NameTheirPlantedCause) {
    std::vector<std::string> missed;
    for (unsigned seed = 1; seed <= count; ++seed) {
        const SeededJob job{seed, false, max_ranks};
        const CsvRow first = run(job.scenario).at(0);
        EXPECT_NE(table("jobs").at(0).at("Verdict"), "healthy") << job.scenario;
        if (!names_cause(job, first)) missed.push_back(job.scenario + ": " + first.at("Finding"));
    }
    RecordProperty("missed", static_cast<int>(missed.size()));
    EXPECT_LE(100 * missed.size(), 3 * count) << fmt::format("{}", fmt::join(missed, "\n"));
}

TEST_F(SeededJobs, BlameNoRankIfTheyAreHealthy) {
    std::vector<std::string> doubted;
    for (unsigned seed = 1001; seed <= 1000 + count; ++seed) {
        const SeededJob job{seed, true, max_ranks};
        const CsvRow first = run(job.scenario).at(0);
        if (first.at("Kind") != "healthy") doubted.push_back(job.scenario + ": " + first.at("Finding"));
    }
    RecordProperty("doubted", static_cast<int>(doubted.size()));
    EXPECT_LE(100 * doubted.size(), count) << fmt::format("{}", fmt::join(doubted, "\n"));
}

}  // namespace
}  // namespace npupipe::test
