// `npupipe diff --fail-over`: the whole, its parts, what is set apart, and the refusals.
#include <random>

#include "made_runs.hpp"

namespace npupipe::test {
namespace {

using testing::AllOf;

enum class Regression : std::uint8_t { none, slower, more_calls, added, large_shape, stall, rare_stall, communication };
constexpr int regression_kinds = 7;

/// A step of 1,000 µs: four layers of 200, a head of 100, and 100 of communication. A regression adds 100.
void add_model_step(MadeRun& run, Regression regression, int step, std::mt19937& random) {
    const auto near = [&](double us) { return us * (0.97 + 0.06 * static_cast<double>(random() % 1000) / 1000); };
    const auto extra = [&](Regression kind, double us) { return regression == kind ? us : 0; };
    run.next_step();
    run.idle(near(20) + extra(Regression::stall, 100) + extra(Regression::rare_stall, step % 4 == 3 ? 400 : 0));
    run.kernel("Gather", near(20));
    for (int layer = 0; layer < 4; ++layer) {
        run.kernel("RmsNorm", near(25));
        run.kernel("MatMul", near(40), 512);
        run.kernel("FlashAttentionScore", near(50 + extra(Regression::slower, 25)));
        if (regression == Regression::more_calls) run.kernel("RmsNorm", near(25));
        if (regression == Regression::added) run.kernel("TransData", near(25));
        run.kernel("MatMul", near(40), 512);
        run.idle(near(10));
        run.kernel("Add", near(25));
    }
    run.kernel("MatMul", near(100 + extra(Regression::large_shape, 100)), 8192);
    run.kernel("hcom_allReduce_", near(100 + extra(Regression::communication, 100)));
}

class Gate : public Comparing {
protected:
    void model(const std::string& folder, int steps, Regression regression = Regression::none, unsigned seed = 1,
               bool marks_steps = true) const {
        std::mt19937 random{seed};
        MadeRun run{marks_steps};
        for (int step = 0; step < steps; ++step) add_model_step(run, regression, step, random);
        run.write(dir / folder);
    }

    void loop(const std::string& folder, const std::string& name, int calls, double us, double gap_us = 2) const {
        MadeRun run;
        for (int call = 0; call < calls; ++call) {
            run.idle(gap_us);
            run.kernel(name, us);
        }
        run.write(dir / folder);
    }

    /// NPUPIPE_GATE_PAIRS=200 runs the full count.
    static unsigned seeded_pairs() {
        const char* pairs = std::getenv("NPUPIPE_GATE_PAIRS");  // NOLINT(concurrency-mt-unsafe)
        return pairs == nullptr ? 2 * regression_kinds : static_cast<unsigned>(std::stoul(pairs));
    }
};

TEST_F(Gate, NamesTheCauseOfEachKindOfRegression) {
    model("a", 9);
    const std::map<Regression, std::string> causes{{Regression::slower, "slower: FlashAttentionScore"},
                                                   {Regression::more_calls, "more calls: RmsNorm"},
                                                   {Regression::added, "new: TransData"},
                                                   {Regression::large_shape, "slower: MatMul"},
                                                   {Regression::stall, "idle: idle time of unknown cause"},
                                                   {Regression::communication, "communication: exposed communication"}};
    for (const auto& [regression, cause] : causes) {
        model("b", 21, regression, 2);
        const Compared compared = gate("a", "b");
        EXPECT_EQ(compared.status, 4) << cause;
        EXPECT_EQ(compared.cause(), cause);
        EXPECT_NEAR(compared.whole().at("a_ns").to_number<double>(), 1'000'000, 10'000);
        EXPECT_NEAR(compared.whole().at("parts").at(0).at("change_ns").to_number<double>(), 100'000, 5'000) << cause;
    }
}

TEST_F(Gate, FailsEverySeededRegressionOfATenth) {
    for (unsigned seed = 0; seed < seeded_pairs(); ++seed) {
        const bool marks_steps = seed % 2 == 0;
        model("a", static_cast<int>(4 + seed * 7 % 30), Regression::none, seed, marks_steps);
        model("b", static_cast<int>(9 + seed * 11 % 30), static_cast<Regression>(1 + seed % regression_kinds),
              seed + 1000, marks_steps);
        const Compared compared = gate("a", "b");
        EXPECT_EQ(compared.status, 4) << seed;
        EXPECT_EQ(compared.whole().at("regression"), true) << seed;
    }
}

TEST_F(Gate, PassesPairsThatDifferOnlyInSeedOrLength) {
    unsigned failures = 0;
    for (unsigned seed = 0; seed < seeded_pairs(); ++seed) {
        if (seed % 3 == 2) {
            const std::string extras = seed % 2 == 0 ? "[torch]" : "[communication, steps]";
            simulate(fmt::format("a{}", seed),
                     fmt::format("{{seed: {}, tasks: {}, extras: {}}}", seed, 2000 + seed * 131 % 2000, extras));
            simulate(fmt::format("b{}", seed),
                     fmt::format("{{seed: {}, tasks: {}, extras: {}}}", seed + 1000, 2000 + seed * 977 % 4000, extras));
        } else {
            model(fmt::format("a{}", seed), static_cast<int>(4 + seed * 7 % 30), Regression::none, seed, seed % 3 == 0);
            model(fmt::format("b{}", seed), static_cast<int>(4 + seed * 11 % 30), Regression::none, seed + 1000,
                  seed % 3 == 0);
        }
        const Compared compared = gate(fmt::format("a{}", seed), fmt::format("b{}", seed));
        if (compared.status == 0) continue;
        ++failures;
        std::cout << "seed " << seed << ": " << compared.err;
    }
    EXPECT_LE(failures, seeded_pairs() / 100);
}

TEST_F(Gate, SetsWarmUpAndOnePauseApartAndNamesThem) {
    model("a", 10);
    std::mt19937 random{2};
    MadeRun run{true};
    for (int step = 0; step < 10; ++step) {
        if (step == 6) run.idle(3'000'000);
        add_model_step(run, Regression::none, step, random);
        if (step == 0) run.kernel("MatMul", 5'000, 512);
    }
    run.write(dir / "b");
    const Outcome outcome = npupipe({"diff", "a", "b", "--fail-over", "5", "--markdown"});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("a pause of 3.00 s before `Gather`"), HasSubstr("1 warm-up step")));
}

TEST_F(Gate, SetsTheFirstSlowCallsOfALoopApart) {
    loop("a", "kernel", 100, 10);
    MadeRun run;
    for (int call = 0; call < 100; ++call) {
        run.idle(call == 50 ? 80'000 : 2);
        run.kernel("kernel", call < 3 ? 110 : 10);
    }
    run.write(dir / "b");
    const Compared compared = gate("a", "b");
    EXPECT_EQ(compared.status, 0);
    EXPECT_EQ(compared.whole().at("change_ns"), 0);
    EXPECT_THAT(compared.out,
                HasSubstr("a pause of 80.00 ms before `kernel`; 3 warm-up calls of `kernel` (300.00 us longer"));
}

TEST_F(Gate, AsksForTheUnitIfMoreCallsMayBeALongerRun) {
    loop("a", "matmul", 100, 6);
    loop("b", "tile", 1200, 4);
    const Compared unclear = gate("a", "b");
    EXPECT_EQ(unclear.status, 4);
    EXPECT_EQ(unclear.whole().at("outcome"), "unclear");
    EXPECT_THAT(unclear.err, HasSubstr("--unit"));
    EXPECT_EQ(gate("a", "b", {"--unit", "call"}).status, 0);
    EXPECT_EQ(gate("a", "b", {"--unit", "run"}).cause(), "more calls: matmul -> tile");
    EXPECT_EQ(gate("a", "b", {"--unit", "run"}).status, 4);
    EXPECT_EQ(gate("a", "b", {"--unit", "1:12"}).status, 0);
    EXPECT_EQ(gate("a", "b", {"--unit", "1:6"}).status, 4);
    // Fewer but longer calls are no regression, once the unit is known.
    EXPECT_EQ(gate("b", "a").status, 4);
    EXPECT_EQ(gate("b", "a", {"--unit", "run"}).status, 0);
}

TEST_F(Gate, NeedsNoUnitIfEveryUnitGivesTheSameAnswer) {
    loop("a", "kernel", 300, 6);
    loop("shorter", "kernel", 100, 6);
    loop("stalled", "kernel", 300, 6, 18);
    EXPECT_EQ(gate("a", "shorter").status, 0);
    const Compared stalled = gate("a", "stalled");
    EXPECT_EQ(stalled.status, 4);
    EXPECT_EQ(stalled.whole().at("unit"), "call");
}

TEST_F(Gate, ComparesShapeByShape) {
    const auto write = [&](const std::string& folder, int small_calls, double large_us) {
        MadeRun run{true};
        for (int step = 0; step < 12; ++step) {
            run.next_step();
            run.kernel("Attention", 10'000);
            for (int call = 0; call < small_calls; ++call) run.kernel("MatMul", 10, 16);
            for (int call = 0; call < 2; ++call) run.kernel("MatMul", large_us, 8192);
        }
        run.write(dir / folder);
    };
    write("a", 10, 50);
    write("slow", 10, 150);
    write("fewer", 1, 50);
    const Outcome slow = npupipe({"diff", "a", "slow", "--fail-over", "5"});
    EXPECT_EQ(slow.status, 4);
    EXPECT_THAT(slow.out, testing::ContainsRegex("REGRESSION +\\+200.0%[^\n]* at 8192\n"));
    // The median of all its calls rises from 10 to 50 µs.
    EXPECT_EQ(gate("a", "fewer").json.at("operators").at(0).at("outcome"), "within spread");
}

TEST_F(Gate, RefusesRunsThatCannotBeComparedUnlessThatIsMeant) {
    simulate("a", "{tasks: 3000, extras: [torch]}");
    simulate("chip", "{tasks: 3000, extras: [torch], chip: 310B}");
    simulate("lost", "{tasks: 3000, extras: [torch], faults: {kill_after: 2500}}");
    simulate("counters", "{tasks: 3000, extras: [torch], faults: {channels: [pmu], drop: 0.002}}");
    succeed({"export", "a", "-o", "filter", "--steps", "3-20"});
    for (const std::string word : {"chip", "lost", "filter"}) {
        const Compared refused = gate("a", word);
        EXPECT_NE(refused.status, 0) << word;
        EXPECT_THAT(refused.err, HasSubstr("--allow " + word));
        EXPECT_THAT(gate("a", word, {"--allow", word}).err, Not(HasSubstr("--allow " + word)));
    }
    EXPECT_EQ(gate("a", "filter", {"--allow", "filter"}).status, 0);
    const Compared harmless = gate("a", "counters");
    EXPECT_EQ(harmless.status, 0);
    EXPECT_THAT(harmless.err, HasSubstr("lost records"));
}

TEST_F(Gate, ComparesASummaryWithoutWorkUnits) {
    model("a", 9);
    model("b", 20, Regression::stall);
    succeed({"export", "a", "-o", "out"});
    boost::json::object summary = boost::json::parse(read("out/summary.json")).as_object();
    for (const char* table : {"work_units", "work_parts", "set_apart", "operator_shapes"})
        ASSERT_EQ(summary.erase(table), 1U);
    write_file(dir / "old.json", boost::json::serialize(summary));
    EXPECT_EQ(gate("a", "old.json").whole().at("change_ns"), 0);
    const Compared compared = gate("old.json", "b");
    EXPECT_EQ(compared.status, 4);
    EXPECT_EQ(compared.cause(), "idle: idle time of unknown cause");
}

TEST_F(Gate, PassesTheRealTritonPairAndNamesItsPause) {
    if (!folder_in("NPUPIPE_TEST_PROFILES")) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const fs::path pair = *folder_in("NPUPIPE_TEST_PROFILES") / "triton-pair";
    const Compared compared = gate(pair / "a_op_summary.csv", pair / "b_op_summary.csv");
    EXPECT_EQ(compared.status, 0);
    EXPECT_THAT(compared.out, HasSubstr("a pause of 26.02 s before `seeded_serial_kernel`"));
}

TEST_F(Gate, ComparesARealGpuAndNpuByBlock) {
    if (!folder_in("NPUPIPE_TEST_PROFILES") || !real_captures())
        GTEST_SKIP() << "NPUPIPE_TEST_PROFILES or NPUPIPE_TEST_DATA is not set";
    const fs::path gpu = *folder_in("NPUPIPE_TEST_PROFILES") / "gpu/qwen-h100";
    const fs::path npu = *real_captures() / "910_93-torch-qwen";
    EXPECT_THAT(npupipe({"diff", gpu, npu}).out,
                AllOf(HasSubstr("not the same work"), HasSubstr("`head`"), HasSubstr("By block"),
                      HasSubstr("  attention\n"), HasSubstr("  mlp\n")));
    EXPECT_NE(gate(gpu, npu).status, 0);
}

}  // namespace
}  // namespace npupipe::test
