// `npupipe diff --fail-over`: regressions that look like noise or a longer run, and noise that looks like a regression.
#include "made_runs.hpp"

namespace npupipe::test {
namespace {

class GateEdges : public Comparing {
protected:
    /// Nothing marks the steps. Each kernel is split into `pieces`, which each take 60% of its time.
    void split_loop(const std::string& folder, int steps, int pieces) const {
        MadeRun run;
        for (int step = 0; step < steps; ++step) {
            run.idle(20);
            for (const char* name : {"Range", "Scan", "Cast", "Store"}) {
                for (int piece = 0; piece < pieces; ++piece) run.kernel(name, pieces == 1 ? 100 : 60);
            }
        }
        run.write(dir / folder);
    }
};

TEST_F(GateEdges, DoesNotTakeSplitKernelsForALongerRun) {
    split_loop("a", 20, 1);
    split_loop("longer", 35, 1);
    split_loop("split", 20, 2);
    split_loop("both", 35, 2);
    EXPECT_EQ(gate("a", "longer").status, 0);
    const Compared split = gate("a", "split");
    EXPECT_EQ(split.status, 4);
    EXPECT_EQ(split.whole().at("unit"), "step");
    EXPECT_EQ(split.whole().at("change_ns"), 80'000);
    const Compared both = gate("a", "both");
    EXPECT_EQ(both.status, 4);
    EXPECT_THAT(both.err, HasSubstr("--unit"));
}

TEST_F(GateEdges, FailsAStallOfATenthInALoopWithUnevenGaps) {
    for (const auto& [folder, stall_us] : {std::pair{"a", 0.0}, {"b", 1.5}}) {
        MadeRun run;
        for (int call = 0; call < 400; ++call) {
            run.idle((call < 200 ? 6 : 18) + stall_us);
            run.kernel("kernel", 3);
        }
        run.write(dir / folder);
    }
    const Compared compared = gate("a", "b");
    EXPECT_EQ(compared.status, 4);
    EXPECT_NEAR(compared.whole().at("change_percent").to_number<double>(), 10, 0.1);
}

TEST_F(GateEdges, SetsALongPauseApartInARunThatHasAShortOneToo) {
    for (const auto& [folder, pause_us] : {std::pair{"a", 2.0}, {"paused", 5e6}, {"again", 2'400.0}}) {
        MadeRun run;
        for (int call = 0; call < 100; ++call) {
            run.idle(call == 30 ? 2'500 : call == 60 ? pause_us : 2);
            run.kernel("kernel", 10);
        }
        run.write(dir / folder);
    }
    EXPECT_EQ(gate("a", "paused").whole().at("change_ns"), 0);
    EXPECT_EQ(gate("a", "again").status, 4);
}

TEST_F(GateEdges, JudgesAnOperatorWithOneCallOnlyIfItsChangeIsLarge) {
    for (const auto& [folder, us] : {std::pair{"a", 72.0}, {"noisy", 92.0}, {"slow", 200.0}}) {
        MadeRun run;
        run.kernel("Conv", 10'000);
        run.kernel("Mask", us);
        run.write(dir / folder);
    }
    EXPECT_EQ(gate("a", "noisy").status, 0);
    EXPECT_EQ(gate("a", "slow").status, 4);
}

TEST_F(GateEdges, PassesARealRerunOfAJobAndShowsItsMemory) {
    if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const fs::path profiles = *folder_in("NPUPIPE_TEST_PROFILES");
    const Compared compared = gate(profiles / "two-ranks-text-level1", profiles / "two-ranks-db-level1");
    EXPECT_EQ(compared.status, 0) << compared.err;
    EXPECT_EQ(compared.json.at("memory").as_array().size(), 4U);
}

}  // namespace
}  // namespace npupipe::test
