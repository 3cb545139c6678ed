// The replay of real profiles, against their measured steps.
#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

class RealWhatIf : public testing::Test {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    }

    static Imported read(const std::string& profile) {
        return import_profile(folder_in("NPUPIPE_TEST_PROFILES").value() / profile);
    }
    static SeenRow row_of(const Imported& seen, const std::string& change) {
        for (const SeenRow& row : seen.tables.at("what_if")) {
            if (row["change"] == change) return row;
        }
        throw std::runtime_error{"no row has " + change};
    }
};

TEST_F(RealWhatIf, TheReplayIsWithinOnePercentOfTheMeasuredStep) {
    for (const char* profile : {"two-ranks-text-level0/rank1_ascend_pt", "two-ranks-text-level2/rank0_ascend_pt",
                                "two-ranks-db-level1/rank0_ascend_pt", "cann91_ascend_pt", "host-bound-2024",
                                "gpu/qwen-h100", "gpu/two-ranks/sampled_rank-0.json.gz"}) {
        const SeenRow row = row_of(read(profile), "none");
        const double measured = row.number("measured_ns");
        EXPECT_NEAR(row.number("predicted_ns"), measured, 0.01 * measured) << profile;
        EXPECT_LT(row.number("unexplained_ns"), 0.01 * measured) << profile;
    }
}

// Its steps take 25.0 ms, and kernels run for 15.0 ms of that.
TEST_F(RealWhatIf, QwenGainsMostFromAGraphAndFromFusing) {
    const Imported seen = read("qwen-eager_ascend_pt");
    EXPECT_THAT(row_of(seen, "graph").number("predicted_ns"),
                testing::AllOf(testing::Gt(14'966'000), testing::Lt(17'000'000)));
    const auto& findings = seen.tables.at("findings");
    EXPECT_THAT((std::array{findings.at(0)["kind"], findings.at(1)["kind"]}),
                testing::UnorderedElementsAre("graph", "fuse"));
}

// DistributedDataParallel overlaps its collectives already. What follows the last one is SGD, which needs them all.
TEST_F(RealWhatIf, OverlapDoesNotUpdateTheWeightsBeforeTheGradientsArrive) {
    for (const char* profile : {"two-ranks-text-level0/rank0_ascend_pt", "two-ranks-db-level1/rank0_ascend_pt"}) {
        const SeenRow row = row_of(read(profile), "overlap");
        const double measured = row.number("measured_ns");
        EXPECT_NEAR(row.number("predicted_ns"), measured, 0.01 * measured) << profile;
    }
}

TEST_F(RealWhatIf, FusingIsNotSaidToMakeAStepSlower) {
    const SeenRow row = row_of(read("gpu/two-ranks/sampled_rank-0.json.gz"), "fuse");
    EXPECT_LT(row.number("high_ns"), 1.01 * row.number("measured_ns"));
}

TEST_F(RealWhatIf, ABareTableGivesOnlyBounds) {
    const SeenRow row = row_of(read("qwen-eager_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"), "graph");
    EXPECT_EQ(row["predicted_ns"], "");
    EXPECT_NEAR(row.number("low_ns"), 14'966'000, 150'000);
    EXPECT_EQ(row.number("high_ns"), row.number("measured_ns"));
}

}  // namespace
}  // namespace npupipe::test
