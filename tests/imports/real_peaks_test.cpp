// The roofline, the memory and the advice of real profiles, against their own counters and the vendor's advisor.
#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::HasSubstr;

class RealPeaks : public testing::Test {
protected:
    void SetUp() override {
        if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    }
    static Imported profile(const std::string& name) {
        return import_profile(folder_in("NPUPIPE_TEST_PROFILES").value() / name);
    }
    static double cost_of(const Imported& seen, const std::string& rule) {
        double ns = 0;
        for (const SeenRow& row : seen.tables.at("advice")) ns += row["rule"] == rule ? row.number("time_ns") : 0;
        return ns;
    }
    static void expect_reasons_above_the_peak(const Imported& seen) {
        for (const char* table : {"operators", "operator_types", "operator_shapes"}) {
            for (const SeenRow& row : seen.tables.at(table)) {
                if (row["peak_percent"].empty() || row.number("peak_percent") <= 100) continue;
                EXPECT_EQ(row["peak_limit"], "memory") << row["op_type"];
                EXPECT_THAT(row["peak_note"], HasSubstr("because"));
            }
        }
    }
};

// A cube core does 8192 FLOP in each cycle that its counter mac counts.
TEST_F(RealPeaks, TheArithmeticOfEachProductIsWhatTheCubeCoresCounted) {
    const Imported seen = profile("pipeline-2x2/rank_2_ascend_pt");
    int products = 0;
    for (const SeenRow& row : seen.tables.at("operator_shapes")) {
        if (!row["op_type"].starts_with("MatMul")) continue;
        const double flops = row.number("tflop_per_s") * 1000 * row.number("avg_time_ns");
        const double ratio = row.number("cycles") * row.number("aic_mac_ratio") * 8192 / flops;
        EXPECT_GE(ratio, 1) << row["input_shapes"];
        products += ratio < 1.05 ? 1 : 0;  // the kernels of two shapes keep the cube unit busy for longer
    }
    EXPECT_GE(products, 12);
    expect_reasons_above_the_peak(seen);

    EXPECT_EQ(seen.tables.at("peaks").at(0)["chip"], "910B4");
    const SeenRow& peak = seen.tables.at("memory_peaks").at(0);
    EXPECT_NEAR(peak.number("allocated_mb"), 10'818, 0.5);
    double held = 0;
    for (const SeenRow& row : seen.tables.at("memory_holders"))
        held += row["grouping"] == "operator" ? row.number("size_mb") : 0;
    EXPECT_NEAR(held, 10'818, 0.5);
}

TEST_F(RealPeaks, ATableWithoutCountersHasArithmeticButNoPeak) {
    const Imported seen = profile("deepseek-v32-decode");
    EXPECT_EQ(seen.tables.at("device_time").at(0)["mfu_percent"], "");
    EXPECT_THAT(seen.tables.at("device_time").at(0)["mfu_note"], HasSubstr("--chip"));
    for (const SeenRow& row : seen.tables.at("operator_types")) {
        if (row["gb_per_s"].empty()) continue;
        EXPECT_LT(row.number("gb_per_s"), 1800) << row["op_type"];  // no cache or table is counted whole
    }
}

TEST_F(RealPeaks, WhatTheVendorsAdvisorRaisesHasACost) {
    const Imported seen = profile("two-ranks-db-level1/rank0_ascend_pt");
    for (const char* rule : {"compilation", "ai_cpu", "small_packets", "unaligned_transfers", "contention"})
        EXPECT_GT(cost_of(seen, rule), 0) << rule;
    expect_reasons_above_the_peak(profile("two-ranks-text-level1/rank0_ascend_pt"));
}

TEST_F(RealPeaks, TheHostsWorkAddsUpToTheLateLaunches) {
    const Imported seen = profile("cann91_ascend_pt");
    double late_ns = 0;
    for (const SeenRow& row : seen.tables.at("idle_causes"))
        late_ns += row["cause"].starts_with("host launched late") ? row.number("time_ns") : 0;
    EXPECT_EQ(seen.sum("idle_host_work", "time_ns"), late_ns);
    EXPECT_EQ(seen.tables.at("idle_host_work").at(0)["name"], "aten::linear");
}

}  // namespace
}  // namespace npupipe::test
