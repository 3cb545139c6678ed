// What the findings say of real profiles, against what is known of those runs.
#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class RealFindings : public testing::Test {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    }

    /// A line for each finding: its kind, its text and its advice.
    static std::string findings(const std::string& profile) {
        const Imported seen = import_profile(folder_in("NPUPIPE_TEST_PROFILES").value() / profile);
        std::string lines;
        for (const SeenRow& row : seen.tables.at("findings"))
            lines += row["kind"] + ": " + row["finding"] + " " + row["advice"] + "\n";
        return lines;
    }
};

TEST_F(RealFindings, ALongPauseComesFirstAlthoughItsCauseIsUnknown) {
    EXPECT_THAT(findings("triton-pair/b_op_summary.csv"),
                AllOf(testing::StartsWith("idle: The device was idle for 26.03 s"), HasSubstr("one pause of 26.0"),
                      Not(HasSubstr("host-bound"))));
}

TEST_F(RealFindings, OperatorsThatAreCompiledAtRunTimeGetTheirOwnAdvice) {
    EXPECT_THAT(findings("host-bound-2024"),
                AllOf(HasSubstr("host_bound: "), HasSubstr("jit_compile=False"),
                      HasSubstr("Most of that time is in calls that run on the AI CPU")));  // 2 of 49 casts do
}

TEST_F(RealFindings, WaitingForOtherRanksIsNotBlamedOnTheKernel) {
    EXPECT_THAT(findings("excerpts/vllm-moe-graph"),
                AllOf(HasSubstr("MoeDistributeDispatchV2 takes 76.53 ms"), HasSubstr("includes waiting for them"),
                      Not(HasSubstr("latency-bound"))));
    EXPECT_THAT(findings("pipeline-2x2/rank_0_ascend_pt"), HasSubstr("the bubble"));
}

// Profiling began while the batch before was still running. That batch's kernels are not in the trace.
TEST_F(RealFindings, AGpusTraceShowsNoStallAndItsLayersAreNotCalledSteps) {
    EXPECT_THAT(findings("gpu/sglang-prefill"),
                AllOf(testing::StartsWith("unknown: 1 gap"), Not(HasSubstr("stall")), Not(HasSubstr("36 steps"))));
    EXPECT_THAT(findings("gpu/qwen-h100"), HasSubstr("509 kernels outside any step"));
}

TEST_F(RealFindings, PyPtosThreeTasksAreOneCallAlsoInATableWithoutTypes) {
    const auto captures = real_captures();
    if (!captures) GTEST_SKIP() << "NPUPIPE_TEST_DATA is not set";
    const Imported seen = import_profile(*captures / "910b-pypto-mul/expected/op_summary.csv");
    const SeenRow& row = seen.tables.at("operators").at(0);
    EXPECT_EQ(row.number("count"), 100);
    EXPECT_NEAR(row.number("total_time_ns"), 7'804'434, 100);
    EXPECT_NEAR(row.number("non_overlapped_ns"), 7'804'434, 100);
    EXPECT_THAT(seen.tables.at("findings").at(0)["finding"], Not(HasSubstr("scalar-bound")));
}

TEST_F(RealFindings, RuinedStartTimesLeaveTheOperators) {
    // The four durations in its table add up to 28,264.5 us.
    EXPECT_THAT(findings("two-ranks-2023/test_rank_0"), HasSubstr("FlashAttentionScore takes 28.26 ms"));
}

TEST_F(RealFindings, ATraceWithoutDeviceEventsIsNotSaidToHaveTotals) {
    EXPECT_THAT(findings("counter-tracks/npugraph_ex_prof.json"),
                AllOf(HasSubstr("Nothing ran on a device"), Not(HasSubstr("totals"))));
}

}  // namespace
}  // namespace npupipe::test
