#include <gmock/gmock.h>
#include <sched.h>

#include <future>
#include <thread>

#include "core/engine/toy_runs.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using core::Work;
using testing::ElementsAre;
using testing::Pair;

/// Swallows numbers, and sends their count, negated, at its end.
Behaviour counter() {
    return {.on_batch = [](core::Outlet& outlet,
                           const core::BatchRef& batch) { outlet.account().consumed += batch->size(); },
            .finish =
                [](core::Outlet& outlet) {
                    outlet.account().created += 1;
                    emit_number(outlet, -static_cast<std::int64_t>(outlet.account().consumed.get()));
                }};
}

/// One arm forwards and the other only sums up, as `summarize` does. Every buffer holds one batch.
void add_diamond(ToyPipeline& pipeline, std::int64_t count) {
    pipeline.source("source", numbers(count));
    pipeline.transform("fork", {"source"});
    pipeline.transform("total", {"fork"}, counter());
    pipeline.sink("sink", {"total", "fork"});
}

std::vector<std::int64_t> diamond_output(std::size_t count) {
    std::vector<std::int64_t> expected = up_to(count);
    expected.push_back(-static_cast<std::int64_t>(count));
    return expected;
}

TEST(Engine, ADiamondWithBuffersOfOneBatchGivesTheSameOutputInAnyOrderOfEvents) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        ToyPipeline pipeline;
        add_diamond(pipeline, 100);
        EXPECT_TRUE(balances(run_shuffled(pipeline, seed)));
        ASSERT_EQ(pipeline.seen["sink"].numbers, diamond_output(100)) << seed;
    }
}

TEST(Engine, ADiamondWithBuffersOfOneBatchGivesTheSameOutputOnThreads) {
    for (const unsigned threads : {1, 2, 8}) {
        ToyPipeline pipeline;
        add_diamond(pipeline, 5000);
        EXPECT_TRUE(balances(Threaded{pipeline, threads}.finish()));
        EXPECT_EQ(pipeline.seen["sink"].numbers, diamond_output(5000));
        EXPECT_EQ(pipeline.seen["sink"].ending, NPUPIPE_ENDED);
    }
}

TEST(Engine, NoWakeUpIsLostWhenEachRecordArrivesJustAsThePipelineGoesIdle) {
    constexpr int rounds = 20'000;
    std::atomic<int> allowed{0};
    std::atomic<int> arrived{0};
    std::promise<std::function<void()>> waker;
    ToyPipeline pipeline;
    pipeline.source("source", {.work = [&, sent = -1](core::Outlet& outlet) mutable {
                        if (sent < 0) waker.set_value(outlet.waker());
                        for (sent = std::max(sent, 0); sent < allowed; ++sent) emit_number(outlet, sent);
                        return sent == rounds ? Work::done : Work::idle;
                    }});
    pipeline.transform("a", {"source"});
    pipeline.transform("b", {"a"});
    pipeline.sink("sink", {"b"}, {1}, [&](std::int64_t) { ++arrived; });
    Threaded run{pipeline};
    const std::function<void()> wake = waker.get_future().get();
    const auto give_up = std::chrono::steady_clock::now() + patience;
    while (allowed < rounds) {
        ++allowed;
        wake();
        while (arrived < allowed) {
            ASSERT_LT(std::chrono::steady_clock::now(), give_up) << "record " << allowed << " never arrived";
            std::this_thread::yield();
        }
    }
    run.finish();
    wake();  // harmless after the end
    EXPECT_EQ(pipeline.seen["sink"].numbers, up_to(rounds));
}

TEST(Engine, AnIdlePipelineSchedulesNothingUntilItsTimerFires) {
    int calls = 0;
    ToyPipeline pipeline;
    pipeline.source("source", {.work = [&](core::Outlet& outlet) {
                        outlet.wake_after(1h);
                        return ++calls == 2 ? Work::done : Work::idle;
                    }});
    pipeline.sink("sink", {"source"});
    ShuffledExecutor executor{1};
    core::Engine engine{pipeline.plan, executor};
    engine.start();
    EXPECT_EQ(executor.run(), 2);  // one turn each
    EXPECT_FALSE(engine.wait_for(0s));
    executor.fire_timers();
    executor.run();
    EXPECT_TRUE(engine.wait_for(0s));
}

TEST(Engine, AReaderInTimeOrderTakesTheInputThatIsFurthestBehind) {
    for (unsigned seed = 0; seed < 50; ++seed) {
        ToyPipeline pipeline;
        pipeline.source("slow", numbers(3, 10, 10));
        pipeline.source("fast", numbers(6, 5, 5));
        pipeline.transform("merge", {"slow", "fast"}, {.in_time_order = true});
        pipeline.sink("sink", {"merge"});
        run_shuffled(pipeline, seed);
        ASSERT_THAT(pipeline.seen["sink"].numbers, ElementsAre(10, 5, 10, 20, 15, 20, 30, 25, 30)) << seed;
    }
}

TEST(Engine, TwoReadersInTimeOrderShareSourcesWhoseWatermarksStandStill) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        ToyPipeline pipeline;
        pipeline.source("a", numbers(50, 7, 0));
        pipeline.source("b", numbers(50, 7, 0));
        pipeline.transform("ab", {"a", "b"}, {.in_time_order = true});
        pipeline.transform("ba", {"b", "a"}, {.in_time_order = true});
        pipeline.sink("sink", {"ab", "ba"});
        run_shuffled(pipeline, seed);
        ASSERT_EQ(pipeline.seen["sink"].numbers.size(), 200U) << seed;
    }
}

TEST(Engine, ASlowSinkHoldsTheSourceBackAndLosesNothing) {
    std::atomic<std::int64_t> sent{0};
    std::int64_t greatest_lead = 0;
    ToyPipeline pipeline;
    pipeline.source("source", {.work = [&](core::Outlet& outlet) {
                        emit_number(outlet, sent++);
                        return sent == 300 ? Work::done : Work::more;
                    }});
    pipeline.transform("relay", {"source"}, {}, {2});
    pipeline.sink("sink", {"relay"}, {3}, [&](std::int64_t number) {
        std::this_thread::sleep_for(100us);
        greatest_lead = std::max(greatest_lead, sent - number);
    });
    Threaded{pipeline}.finish();
    EXPECT_EQ(pipeline.seen["sink"].numbers, up_to(300));
    EXPECT_LE(greatest_lead, 2 + 3 + 1);  // the two buffers, and the batch in the sink's hands
}

TEST(Engine, AFullBufferThatDropsCountsEveryRecordAndDoesNotHoldUpOtherSinks) {
    std::promise<void> other_sink_done;
    const std::shared_future<void> released = other_sink_done.get_future();
    ToyPipeline pipeline;
    pipeline.source("source", numbers(5000));
    pipeline.sink("stalled", {"source"}, {2, true}, [&](std::int64_t) { released.wait(); });
    pipeline.sink("other", {"source"}, {1}, [&](std::int64_t number) {
        if (number == 4999) other_sink_done.set_value();
    });
    const Report report = Threaded{pipeline}.finish();

    const Seen& stalled = pipeline.seen["stalled"];
    EXPECT_EQ(pipeline.seen["other"].numbers, up_to(5000));
    EXPECT_LE(stalled.numbers.size(), 3U);
    EXPECT_THAT(report.lost, ElementsAre(Pair("buffer_full", 5000 - stalled.numbers.size())));
    EXPECT_EQ(stalled.lost, 5000 - stalled.numbers.size());
    EXPECT_TRUE(balances(report));
}

void throw_at_ten(std::int64_t number) {
    if (number == 10) throw std::runtime_error("disk on fire");
}

TEST(Engine, ASinkThatThrowsFailsTheRunByNameAfterTheOthersHaveFinished) {
    ToyPipeline pipeline;
    pipeline.source("source", numbers(1000));
    pipeline.sink("broken", {"source"}, {1}, throw_at_ten);
    pipeline.sink("sound", {"source"});
    const Report report = Threaded{pipeline}.finish();

    EXPECT_THAT(report.errors, ElementsAre("broken: disk on fire"));
    EXPECT_FALSE(report.complete());
    EXPECT_TRUE(balances(report));
    EXPECT_EQ(pipeline.seen["broken"].ending, std::nullopt);
    EXPECT_EQ(pipeline.seen["sound"].numbers, up_to(1000));
    EXPECT_EQ(pipeline.seen["sound"].ending, NPUPIPE_ENDED);
}

TEST(Engine, AnEndlessRunEndsWhenItsLastSinkFails) {
    ToyPipeline pipeline;
    pipeline.source("source", numbers(endless));
    pipeline.sink("broken", {"source"}, {1}, throw_at_ten);
    EXPECT_THAT(Threaded{pipeline}.finish().errors, ElementsAre("broken: disk on fire"));
}

TEST(Engine, ATransformThatThrowsStopsTheSourcesAndCutsItsSinksShort) {
    ToyPipeline pipeline;
    pipeline.source("source", numbers(endless));
    pipeline.transform("broken", {"source"}, {.on_batch = [](core::Outlet&, const core::BatchRef&) { throw 42; }});
    pipeline.sink("sink", {"broken"});
    EXPECT_THAT(Threaded{pipeline}.finish().errors, ElementsAre(testing::StartsWith("broken: ")));
    EXPECT_EQ(pipeline.seen["sink"].ending, NPUPIPE_CUT_SHORT);
}

TEST(Engine, AnActorThatCannotStartIsNamed) {
    ToyPipeline pipeline;
    pipeline.source("source", numbers(1));
    auto type = std::make_shared<core::ComponentType>(*pipeline.plan[0].type);
    type->make = [](const Options&, core::Outlet&) -> std::unique_ptr<core::Actor> { throw std::runtime_error("no"); };
    pipeline.plan[0].type = type;
    EXPECT_THAT([&] { Threaded{pipeline}; }, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("source: no")));
}

TEST(Engine, AStopAfterAnyNumberOfTurnsDeliversAllThatTheSourceSent) {
    for (int turns = 0; turns < 150; ++turns) {
        ToyPipeline pipeline;
        add_diamond(pipeline, endless);
        ShuffledExecutor executor(turns);
        core::Engine engine{pipeline.plan, executor};
        engine.start();
        executor.run(turns);
        engine.stop(1h);
        executor.run();
        ASSERT_TRUE(engine.wait_for(0s)) << turns;
        const Report report = engine.report();
        EXPECT_TRUE(report.errors.empty());
        EXPECT_EQ(pipeline.seen["sink"].numbers, diamond_output(report.components[0].out));
    }
}

TEST(Engine, StopsFlushesAndReportsFromOtherThreadsAtAnyMomentLoseNothing) {
    for (int round = 0; round < 300; ++round) {
        ToyPipeline pipeline;
        add_diamond(pipeline, endless);
        Threaded run{pipeline};
        std::jthread onlooker{[&] {
            run.engine.flush();
            EXPECT_EQ(run.engine.report().components.size(), 4U);
            run.engine.stop(patience);
        }};
        std::this_thread::sleep_for(round % 30 * 10us);
        run.engine.stop(patience);
        const Report report = run.finish();
        ASSERT_TRUE(balances(report));
        ASSERT_EQ(pipeline.seen["sink"].numbers, diamond_output(report.components[0].out));
    }
}

TEST(Engine, AFlushReturnsOnceAllThatWasSentHasReachedTheSinks) {
    std::atomic<std::uint64_t> arrived{0};
    ToyPipeline pipeline;
    pipeline.source("a", numbers(endless));
    pipeline.source("b", numbers(40));
    pipeline.transform("merge", {"a", "b"}, {.in_time_order = true}, {8});
    pipeline.sink("sink", {"merge"}, {8}, [&](std::int64_t) {
        std::this_thread::sleep_for(20us);
        ++arrived;
    });
    Threaded run{pipeline};
    for (int round = 0; round < 50; ++round) {
        const Report before = run.engine.report();
        run.engine.flush();
        ASSERT_GE(arrived, before.components[0].out + before.components[1].out);
    }
}

TEST(Engine, AStopPastItsDeadlineNamesWhatDidNotFinishAndFinishesNoSink) {
    ToyPipeline pipeline;
    pipeline.source("stubborn", {.ignores_stop = true});
    pipeline.sink("sink", {"stubborn"});
    Threaded run{pipeline};
    run.engine.stop(patience);
    run.engine.stop(1ms);
    EXPECT_THAT(run.finish().errors, testing::Contains(testing::StartsWith("stubborn: did not finish")));
    EXPECT_EQ(pipeline.seen["sink"].ending, std::nullopt);
}

TEST(Engine, ASourceThatIsCutShortMarksTheRunAndItsSinks) {
    ToyPipeline pipeline;
    pipeline.source("source", {.work = [](core::Outlet& outlet) {
                        outlet.cut_short();
                        return Work::done;
                    }});
    pipeline.transform("relay", {"source"});
    pipeline.sink("sink", {"relay"});
    const Report report = run_shuffled(pipeline, 0);
    EXPECT_TRUE(report.interrupted);
    EXPECT_THAT(report.lost, ElementsAre(Pair("interrupted", 1)));
    EXPECT_EQ(pipeline.seen["sink"].lost, 1U);
    EXPECT_EQ(pipeline.seen["sink"].ending, NPUPIPE_CUT_SHORT);
}

TEST(Engine, ChangingASharedBatchLeavesItsOtherReadersAlone) {
    ToyPipeline pipeline;
    pipeline.source("source", numbers(2000));
    pipeline.transform("zero", {"source"}, {.on_batch = [](core::Outlet& outlet, core::BatchRef shared) {
                           core::BatchRef batch = outlet.own(std::move(shared));
                           batch->records<npupipe_span>()[0].start_ns = 0;
                           outlet.emit(std::move(batch));
                       }});
    pipeline.sink("changed", {"zero"});
    pipeline.sink("untouched", {"source"}, {16});
    Threaded{pipeline}.finish();
    EXPECT_EQ(pipeline.seen["changed"].numbers, std::vector<std::int64_t>(2000, 0));
    EXPECT_EQ(pipeline.seen["untouched"].numbers, up_to(2000));
}

TEST(ThreadPool, CountsOnlyTheCoresThatItMayUse) {
    std::jthread{[] {
        cpu_set_t one{};
        CPU_SET(::sched_getcpu(), &one);
        ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
        EXPECT_EQ(core::usable_cores(), 1U);
    }}.join();
}

TEST(Ledger, AWarningSaysHowManyWhereWhenAndWhatToDo) {
    constexpr core::Reason reason{"lost_socks", NPUPIPE_LOST, "sock(s) vanished", "Look behind the machine."};
    core::Account account;
    account.drop(reason, 300, {1, 1'700'000'000'804'000'000, "left.bin"});
    account.settle();
    account.note(reason, 12, {1, 1'700'000'009'000'000'000, "right\xFF.bin"});
    account.settle();
    Report report;
    account.add_to(report, "washer", "toy");
    EXPECT_THAT(report.warnings, ElementsAre("312 sock(s) vanished (device 1, from 22:13:20.804 UTC): left.bin; "
                                             "right\xFF.bin. Look behind the machine."));
    EXPECT_THAT(report.to_json(),
                testing::AllOf(testing::StartsWith(R"({"complete":false,"tasks":0,"lost":{"lost_socks":312})"),
                               testing::HasSubstr("right.bin"), testing::HasSubstr(R"("dropped":{"lost_socks":300})")));
}

}  // namespace
}  // namespace npupipe::test
