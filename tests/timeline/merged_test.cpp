// One trace of several ranks, whose hosts' clocks are seconds apart.
#include <gtest/gtest.h>

#include "support/csv.hpp"
#include "support/process.hpp"
#include "timeline/trace.hpp"

namespace npupipe::test {
namespace {

TEST(MergedTrace, HasTheChosenRanksAndStepsAndTheirCollectivesEndTogether) {
    const TempDir dir;
    for (std::vector<std::string> command :
         {std::vector<std::string>{"sim", "-o", "job", "--ranks", "4", "--tasks", "4000"},
          {"export", "job", "-o", "out"},
          {"merge", "out", "-o", "out", "--trace", "1,3", "--steps", "2-3"}}) {
        command.insert(command.begin(), NPUPIPE_PROGRAM);
        const Outcome outcome = Process{{command, dir.path()}}.wait();
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }
    std::map<std::string, std::vector<std::int64_t>> ends;
    std::int64_t first_ns = INT64_MAX;
    std::int64_t last_ns = 0;
    for (const Drawn& slice : read_perfetto(dir / "out/trace.pftrace").slices) {
        const std::string rank = slice.group.substr(0, slice.group.find(':'));
        ASSERT_TRUE(rank == "Rank 1" || rank == "Rank 3") << slice.group;
        if (slice.category == "task") {
            first_ns = std::min(first_ns, slice.start_ns);
            last_ns = std::max(last_ns, slice.start_ns);
        }
        if (slice.category == "collective" && slice.name.starts_with("hcom_allReduce"))
            ends[rank].push_back(slice.end_ns);
    }
    ASSERT_GE(ends["Rank 1"].size(), 2);
    ASSERT_EQ(ends["Rank 1"].size(), ends["Rank 3"].size());
    for (std::size_t i = 0; i < ends["Rank 1"].size(); ++i)
        EXPECT_LT(std::abs(ends["Rank 1"][i] - ends["Rank 3"][i]), 10'000);

    std::int64_t steps_ns = 0;
    for (const CsvRow& step : read_csv(dir / "out/rank_steps.csv")) {
        if (step.at("Rank") == "1" && (step.at("Step") == "2" || step.at("Step") == "3"))
            steps_ns += ns_of(step.at("Time(us)"));
    }
    EXPECT_LT(std::abs(last_ns - first_ns - steps_ns), steps_ns / 5);
}

}  // namespace
}  // namespace npupipe::test
