// The program on real profiles of every form. NPUPIPE_TEST_PROFILES names their folder.
#include "program.hpp"
#include "support/csv.hpp"

namespace npupipe::test {
namespace {

class RealInputs : public Program {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    }
    static std::string real(const std::string& name) { return folder_in("NPUPIPE_TEST_PROFILES").value() / name; }
};

TEST_F(RealInputs, EachFormGoesThroughEverySinkAndEqualsItselfInADiff) {
    for (const char* name : {"two-ranks-db-level1/rank0_ascend_pt", "cann91_ascend_pt", "deepseek-v32-decode",
                             "two-ranks-2023/test_rank_0", "pipeline-2x2/rank_1_ascend_pt",
                             "gpu/two-ranks/sampled_rank-0.json.gz", "counter-tracks/eager_prof.json"}) {
        SCOPED_TRACE(name);
        const std::string formats = "csv,jsonl,perfetto,chrome,sqlite,html";
        EXPECT_EQ(npupipe({"export", real(name), "-o", "out", "--strict", "--format", formats}).status, 0);
        EXPECT_THAT(names_in("out"), testing::IsSupersetOf({"device_time.csv", "records.jsonl", "trace.pftrace",
                                                            "trace.json", "msprof.db", "report.html"}));
        if (!fs::exists(dir / "out/operators.csv")) continue;  // a rank with only totals has nothing to compare
        EXPECT_THAT(npupipe({"diff", real(name), "out", "--fail-over", "0"}).out, HasSubstr("0 regressions"));
    }
}

TEST_F(RealInputs, RunsWithoutCollectivesAreNotRankedAsAJob) {
    EXPECT_THAT(succeed({"export", real("triton-pair"), "-o", "out"}), Not(HasSubstr("Slowest")));
    EXPECT_THAT(read("out/findings.csv"), HasSubstr("separate runs"));
}

}  // namespace
}  // namespace npupipe::test
