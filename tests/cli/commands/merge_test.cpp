// `npupipe merge` on summaries that the test works out, for jobs that the simulator does not run.
#include <fmt/format.h>

#include <random>
#include <regex>

#include "cli/commands/program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

constexpr std::int64_t ms = 1'000'000;
constexpr std::int64_t epoch_ns = 1'767'225'600'000'000'000;
constexpr int collectives = 100;

/// A rank that meets its groups every 100 ms, for 10 s.
struct Made {
    int rank = 0;
    std::int64_t computing_ms = 60;  ///< of each 100
    std::int64_t free_ms = 10;
    std::int64_t offset_ns = 0;
    std::int64_t drift_ppm = 0;
    std::vector<std::string> groups{"world"};
    bool has_steps = true;
    std::int64_t start_ns = epoch_ns;
    std::string host;
    std::string operators;  ///< rows of that table
    int ranks = 0;          ///< as the metadata says
    int first = 1;          ///< the first of the job's collectives that it saw
    int jitter = 0;         ///< if not 0, the seed of up to 5 ms that each collective ends late

    std::string json() const {
        const std::int64_t waiting_ms = 100 - computing_ms - free_ms;
        std::vector<std::string> members;
        std::vector<std::string> samples;
        for (const std::string& group : groups) {
            members.push_back(fmt::format(R"({{"device_id":0,"group":"{}"}})", group));
            std::mt19937 random(jitter);
            random.discard(first);
            for (std::int64_t i = 1; i <= collectives; ++i) {
                const std::int64_t late_ns = jitter == 0 ? 0 : static_cast<std::int64_t>(random() % (5 * ms));
                const std::int64_t end_ns =
                    epoch_ns + (i + first - 1) * 100 * ms + late_ns + offset_ns + i * 100 * drift_ppm;
                samples.push_back(fmt::format(
                    R"({{"device_id":0,"group":"{}","index":{},"name":"allReduce","start_ns":{},"time_ns":{}}})", group,
                    i, end_ns - waiting_ms * ms, waiting_ms * ms));
            }
        }
        const std::string times = fmt::format(
            R"("device_id":0,"window_ns":{0},"time_ns":{0},"computing_ns":{1},"communication_ns":{2},"idle_ns":{3},)"
            R"("free_ns":{3},"overlapped_ns":0,"late_launches_ns":0,"collectives":{4},"step":1,"start_ns":{5})",
            100 * ms * collectives, computing_ms * ms * collectives, waiting_ms * ms * collectives,
            free_ms * ms * collectives, collectives, epoch_ns);
        return fmt::format(
            R"({{"format":1,"capture":{{"start_ns":{0},"rank":{1},"host":"{6}","devices":[0]}},"lost":{{}},"device_time":[{{{2}}}],)"
            R"("collective_window":[{{{2}}}],"steps":[{3}],"operators":[{7}],"idle_followers":[],"transfers":[],)"
            R"("parallel_layout":[{{"device_id":0,"ranks":{8}}}],"communication_groups":[{4}],"collective_samples":[{5}]}})",
            start_ns, rank, times, has_steps ? "{" + times + "}" : "", fmt::join(members, ","), fmt::join(samples, ","),
            host, operators, ranks);
    }
};

class Merge : public Program {
protected:
    Outcome merge(const std::vector<Made>& job) const {
        for (std::size_t i = 0; i < job.size(); ++i)
            write_file(dir / fmt::format("in/{}/summary.json", i), job[i].json());
        return npupipe({"merge", "in", "-o", "out"});
    }
    /// Its cells, with commas between.
    std::string column(const std::string& name, const std::string& table = "ranks") const {
        std::string cells;
        for (const CsvRow& row : read_csv(dir / "out" / (table + ".csv"))) cells += row.at(name) + ',';
        return cells;
    }
};

TEST_F(Merge, ARankThatIdlesIsNotSlowAndMakesNoOtherLookSo) {
    const Made idle{.computing_ms = 0};
    std::vector<Made> job{{0}, {1}, idle, idle, idle};
    for (int rank = 2; rank < 5; ++rank) job[rank].rank = rank;
    EXPECT_EQ(merge(job).status, 0);
    EXPECT_EQ(column("Status"), "ok,ok,idle,idle,idle,");
    EXPECT_EQ(column("Verdict"), ",,,,,");
}

TEST_F(Merge, RanksWithoutStepsAreJudgedByTheirCollectives) {
    EXPECT_EQ(merge({{.rank = 0, .has_steps = false}, {.rank = 1, .computing_ms = 63, .has_steps = false}, {2}}).err,
              "");
    EXPECT_EQ(column("Cause"), ",compute,,");
    EXPECT_EQ(column("Rank", "rank_steps"), "2,");
}

TEST_F(Merge, OfTwoRanksTheOneThatWaitsLessIsSlow) {
    merge({{0}, {.rank = 1, .free_ms = 20}});
    EXPECT_EQ(column("Cause"), ",idle,");
    EXPECT_EQ(column("Excess(%)"), "-10,10,");
}

TEST_F(Merge, ClocksAreAlignedThroughOtherRanksAndFollowDrift) {
    merge({{.rank = 0, .groups = {"a"}},
           {.rank = 1, .offset_ns = 7000 * ms, .groups = {"a", "b"}},
           {.rank = 2, .offset_ns = -3000 * ms, .drift_ppm = 40, .groups = {"b"}},
           {.rank = 3, .groups = {}}});
    const std::vector<CsvRow> clocks = read_csv(dir / "out/rank_clocks.csv");
    ASSERT_EQ(clocks.size(), 3);
    EXPECT_NEAR(std::stod(clocks[1].at("Offset(us)")), 7e6, 0.01);
    EXPECT_NEAR(std::stod(clocks[2].at("Drift(ppm)")), 40, 0.01);
    EXPECT_NEAR(std::stod(clocks[2].at("Offset(us)")), -3e6 + 40 * 5.05, 2.1);  // at the middle of the run
    EXPECT_LT(std::stod(clocks[2].at("Error(us)")), 0.1);
    EXPECT_THAT(column("Kind", "findings"), HasSubstr("not_judged"));
}

TEST_F(Merge, MissingAndRepeatedRanksAreNamed) {
    const Outcome outcome = merge({{.rank = 0, .computing_ms = 80, .start_ns = epoch_ns + ms}, {0}, {2}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(column("Status"), "ok,missing,ok,");
    EXPECT_EQ(column("Verdict"), ",,,");
    EXPECT_THAT(read("out/stats.json"), testing::AllOf(HasSubstr("rank_missing"), HasSubstr("rank_repeated")));
    npupipe({"merge", "in", "-o", "out", "--ranks", "4"});
    EXPECT_EQ(column("Status"), "ok,missing,ok,missing,");
}

/// Four operators, each with so many calls of so many ms.
std::string operators_of(std::int64_t calls, std::int64_t call_ms) {
    std::vector<std::string> rows;
    for (const char* name : {"MatMul", "Add", "RmsNorm", "Softmax"})
        rows.push_back(fmt::format(R"({{"device_id":0,"name":"{}","count":{},"total_time_ns":{}}})", name, calls,
                                   calls * call_ms * ms));
    return fmt::format("{}", fmt::join(rows, ","));
}

TEST_F(Merge, OnlySlowerWorkSuggestsABadDevice) {
    const std::string usual = operators_of(150, 10);
    const auto with_last = [&](const std::string& operators) {
        return merge({{.rank = 0, .operators = usual},
                      {.rank = 1, .operators = usual},
                      {.rank = 2, .computing_ms = 72, .operators = operators}})
            .out;
    };
    EXPECT_THAT(with_last(operators_of(180, 10)), Not(HasSubstr("temperature")));
    EXPECT_EQ(column("Cause"), ",,work,");
    EXPECT_THAT(with_last(operators_of(150, 12)), HasSubstr("temperature"));
    EXPECT_EQ(column("Cause"), ",,compute,");
    // Its one step of 10 s has 100 times 12 ms too much.
    EXPECT_EQ(read_csv(dir / "out/findings.csv").at(0).at("Without(us)"), "8800000");
}

TEST_F(Merge, AHostIsNamedEvenIfItHoldsMostOfTheRanks) {
    for (const int slow : {4, 6}) {
        std::vector<Made> job;
        job.reserve(8);
        for (int rank = 0; rank < 8; ++rank)
            job.push_back({.rank = rank, .free_ms = rank < slow ? 16 : 10, .host = rank < slow ? "a" : "b"});
        merge(job);
        EXPECT_EQ(column("Cause"), slow == 4 ? "idle,idle,idle,idle,,,,," : "idle,idle,idle,idle,idle,idle,,,");
        EXPECT_THAT(read_csv(dir / "out/findings.csv").at(0).at("Finding"),
                    HasSubstr(fmt::format("Host a, with ranks 0-{},", slow - 1)));
    }
}

TEST_F(Merge, TheNumbersOfDevicesShowTheHostsWhereNoProfileNamesThem) {
    for (int rank = 0; rank < 6; ++rank) {
        const std::string json = Made{.rank = rank, .free_ms = rank < 4 ? 16 : 10}.json();
        const std::string device = std::to_string(rank % 4);
        write_file(dir / fmt::format("in/{}/summary.json", rank),
                   std::regex_replace(json, std::regex{R"(("device_id":|"devices":\[)0)"}, "$01" + device));
    }
    EXPECT_THAT(succeed({"merge", "in", "-o", "out"}),
                HasSubstr("Ranks 0-3, which may share a host, hold the others up"));
}

TEST_F(Merge, TheAllClearNeedsEveryRank) {
    const auto verdict = [&](int ranks) {
        merge({{.rank = 0, .ranks = ranks}, {.rank = 1, .ranks = ranks}});
        return column("Verdict", "jobs");
    };
    EXPECT_EQ(verdict(2), "healthy,");
    EXPECT_EQ(verdict(3), "unknown,");
    EXPECT_EQ(column("Status"), "ok,ok,missing,");
    EXPECT_EQ(verdict(0), "unknown,") << "nothing says that there is no rank 2";
    EXPECT_THAT(npupipe({"merge", "in", "-o", "out", "--ranks", "2"}).out,
                HasSubstr("None of 2 ranks holds the others up"));
}

TEST_F(Merge, ARankThatBeganLaterIsAlignedTrulyOrNotAtAll) {
    merge({{.rank = 0, .jitter = 1},
           {.rank = 1, .first = 31, .jitter = 1},
           {.rank = 2, .offset_ns = 20'000 * ms, .first = 12, .jitter = 1},
           {.rank = 3, .first = 200, .jitter = 1}});
    EXPECT_EQ(column("Clock Offset(us)"), "0,0,20000000,N/A,");
}

TEST_F(Merge, RoundsAreToldApartByTheirCollectivesAlsoIfTheClocksAreFurtherApart) {
    const auto made = [](int rank, int round, std::int64_t computing_ms) {
        const std::int64_t offset_ns = (15'000 * round + 14'000 * rank) * ms;
        return Made{.rank = rank,
                    .computing_ms = computing_ms,
                    .offset_ns = offset_ns,
                    .start_ns = epoch_ns + offset_ns,
                    .jitter = round};
    };
    // Rank 1 has only the first round, and by its clock that began near the second.
    merge({made(0, 1, 60), made(0, 2, 60), made(1, 1, 60), made(2, 1, 60), made(2, 2, 70)});
    EXPECT_EQ(column("Job"), "1,1,1,2,2,2,");
    EXPECT_EQ(column("Status"), "ok,ok,ok,ok,missing,ok,");
    EXPECT_EQ(column("Verdict"), ",,,,,slow,");
    EXPECT_EQ(column("Round", "jobs"), "1,2,");
}

TEST_F(Merge, ReplicasThatAreAllRankZeroAreCompared) {
    std::vector<Made> replicas;
    for (const std::int64_t call_ms : {10, 10, 16, 10})
        replicas.push_back({.groups = {},
                            .start_ns = epoch_ns + std::ssize(replicas),
                            .operators = operators_of(100 + 10 * std::ssize(replicas), call_ms)});
    EXPECT_THAT(merge(replicas).out, HasSubstr("The replica 2 takes 60.0% longer"));
    EXPECT_EQ(column("Kind", "jobs"), "replica,replica,replica,replica,");
}

TEST_F(Merge, ALineBreakInAPathIsNoObstacle) {
    for (const int rank : {0, 1}) write_file(dir / fmt::format("a\nb/{}/summary.json", rank), Made{rank}.json());
    succeed({"merge", "a\nb", "-o", "out"});
    EXPECT_EQ(column("Rank"), "0,1,");
}

TEST_F(Merge, ABadSummaryIsNamedWithItsCauseAndTheRestAreMerged) {
    std::string negative = Made{2}.json();
    negative.replace(negative.find("\"window_ns\":"), 12, "\"window_ns\":-");
    for (const auto& [text, cause] :
         std::map<std::string, std::string>{{"{", "JSON"}, {R"({"format":99})", "format"}, {negative, "window_ns"}}) {
        write_file(dir / "in/bad/summary.json", text);
        fs::remove_all(dir / "out");
        const Outcome outcome = merge({{0}, {1}});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("bad/summary.json"), HasSubstr(cause)));
        EXPECT_EQ(column("Rank"), "0,1,");
    }
}

TEST_F(Merge, DoesNotWriteOverARanksOwnExport) {
    merge({{0}, {1}});
    EXPECT_EQ(npupipe({"merge", "in", "-o", "in/0"}).status, 2);
    EXPECT_EQ(names_in("in/0").size(), 1);
}

}  // namespace
}  // namespace npupipe::test
