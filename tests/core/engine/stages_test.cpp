// A transform that is a chain of actors is still one component to its user.
#include <gmock/gmock.h>

#include <future>

#include "core/engine/toy_runs.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr core::Reason sieved{"sieved", NPUPIPE_LOST, "number(s) were sieved", ""};

std::int64_t number_in(const core::BatchRef& batch) { return batch->records<npupipe_span>().front().start_ns; }

/// Loses the multiples of a number, and passes all else on.
Behaviour sieve(std::int64_t divisor) {
    return {.on_batch = [divisor](core::Outlet& outlet, core::BatchRef batch) {
        if (batch->holds<npupipe_span>() && number_in(batch) % divisor == 0) return outlet.account().drop(sieved, 1);
        outlet.emit(std::move(batch));
    }};
}

TEST(Stages, HaveOnePageOfTheLedgerInAnyOrderOfEvents) {
    for (unsigned seed = 0; seed < 50; ++seed) {
        ToyPipeline pipeline;
        pipeline.source("source", numbers(30));
        pipeline.staged("sieves", {"source"}, {sieve(2), sieve(3), sieve(5)});
        pipeline.sink("sink", {"sieves"});
        const Report report = run_shuffled(pipeline, seed);

        ASSERT_THAT(pipeline.seen["sink"].numbers, ElementsAre(1, 7, 11, 13, 17, 19, 23, 29)) << seed;
        ASSERT_EQ(report.components.size(), 3U);
        EXPECT_EQ(report.components[1].in, 30U);
        EXPECT_EQ(report.components[1].out, 8U);
        EXPECT_THAT(report.lost, ElementsAre(Pair("sieved", 22)));
        EXPECT_EQ(pipeline.seen["sink"].lost, 22U);
        EXPECT_TRUE(balances(report));
    }
}

TEST(Stages, RunSideBySide) {
    std::promise<void> first_has_second_number;
    const Behaviour first{.on_batch = [&](core::Outlet& outlet, core::BatchRef batch) {
        if (number_in(batch) == 1) first_has_second_number.set_value();
        outlet.emit(std::move(batch));
    }};
    std::future_status status = std::future_status::deferred;
    const Behaviour second{.on_batch = [&](core::Outlet& outlet, core::BatchRef batch) {
        if (number_in(batch) == 0) status = first_has_second_number.get_future().wait_for(patience);
        outlet.emit(std::move(batch));
    }};
    ToyPipeline pipeline;
    pipeline.source("source", numbers(2));
    pipeline.staged("both", {"source"}, {first, second});
    pipeline.sink("sink", {"both"});
    Threaded{pipeline}.finish();
    EXPECT_EQ(status, std::future_status::ready);
    EXPECT_EQ(pipeline.seen["sink"].numbers, up_to(2));
}

TEST(Stages, FailTheRunUnderTheComponentsNameWhicheverThrows) {
    for (std::size_t broken = 0; broken < 3; ++broken) {
        std::vector<Behaviour> stages(3);
        stages[broken].on_batch = [](core::Outlet& outlet, core::BatchRef batch) {
            outlet.emit(std::move(batch));
            throw std::runtime_error("out of luck");
        };
        ToyPipeline pipeline;
        pipeline.source("source", numbers(endless));
        pipeline.staged("chain", {"source"}, stages);
        pipeline.sink("sink", {"chain"});
        const Report report = run_shuffled(pipeline, 1);

        EXPECT_THAT(report.errors, ElementsAre("chain: out of luck"));
        EXPECT_EQ(report.lost.at("component_failed"), 1U);
        EXPECT_THAT(pipeline.seen["sink"].numbers, ElementsAre(0));
        EXPECT_EQ(pipeline.seen["sink"].ending, NPUPIPE_CUT_SHORT);
        EXPECT_TRUE(balances(report));
    }
}

TEST(Stages, ThatMissTheDeadlineOfAStopAreNamedOnce) {
    ToyPipeline pipeline;
    pipeline.source("stubborn", {.ignores_stop = true});
    pipeline.staged("chain", {"stubborn"}, std::vector<Behaviour>(3));
    pipeline.sink("sink", {"chain"});
    Threaded run{pipeline};
    run.engine.stop(std::chrono::milliseconds{1});
    EXPECT_THAT(run.finish().errors, testing::Contains(testing::StartsWith("chain: did not finish")).Times(1));
}

TEST(Stages, PassAFlushOnBehindAllThatWasSent) {
    std::atomic<std::uint64_t> arrived{0};
    ToyPipeline pipeline;
    pipeline.source("source", numbers(endless));
    pipeline.staged("chain", {"source"}, std::vector<Behaviour>(3));
    pipeline.sink("sink", {"chain"}, {1}, [&](std::int64_t) { ++arrived; });
    Threaded run{pipeline};
    for (int round = 0; round < 200; ++round) {
        const std::uint64_t sent = run.engine.report().components[0].out;
        run.engine.flush();
        ASSERT_GE(arrived, sent);
    }
}

}  // namespace
}  // namespace npupipe::test
