// `npupipe merge` on summaries that the test works out, for jobs that the simulator does not run.
#include <fmt/format.h>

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

    std::string json() const {
        const std::int64_t waiting_ms = 100 - computing_ms - free_ms;
        std::vector<std::string> members;
        std::vector<std::string> samples;
        for (const std::string& group : groups) {
            members.push_back(fmt::format(R"({{"device_id":0,"group":"{}"}})", group));
            for (std::int64_t i = 1; i <= collectives; ++i) {
                const std::int64_t end_ns = epoch_ns + i * 100 * ms + offset_ns + i * 100 * drift_ppm;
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
            R"({{"format":1,"capture":{{"start_ns":{0},"rank":{1},"devices":[0]}},"lost":{{}},"device_time":[{{{2}}}],)"
            R"("collective_window":[{{{2}}}],"steps":[{3}],"operators":[],"idle_followers":[],"transfers":[],)"
            R"("communication_groups":[{4}],"collective_samples":[{5}]}})",
            start_ns, rank, times, has_steps ? "{" + times + "}" : "", fmt::join(members, ","),
            fmt::join(samples, ","));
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
