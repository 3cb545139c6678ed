// The replay, on steps that are small enough to work out by hand. Times are in µs.
#include "replay/replay.hpp"

#include <gmock/gmock.h>

#include <random>

#include "replay/bounds.hpp"
#include "replay/forecast.hpp"
#include "replay/recorder.hpp"

namespace npupipe::actors::replay {
namespace {

using testing::HasSubstr;

constexpr std::int64_t origin_us = 1'000'000;
constexpr std::int64_t at(std::int64_t us) { return 1000 * (origin_us + us); }

class Replays : public testing::Test {
protected:
    /// A negative launch is unknown.
    LabelledTask& add(const char* name, std::int64_t launch, std::int64_t start, std::int64_t end,
                      std::uint32_t stream = 0, Work work = Work::computing) {
        return step.tasks.emplace_back(LabelledTask{{.start_ns = at(start),
                                                     .end_ns = at(end),
                                                     .launch_ns = launch < 0 ? 0 : at(launch),
                                                     .name = names.intern(name),
                                                     .stream = stream,
                                                     .thread = 1,
                                                     .work = work},
                                                    {},
                                                    true});
    }
    void synchronise(std::int64_t start, std::int64_t end) { step.calls.push_back({at(start), at(end), 1}); }

    /// Ten kernels of 10, which the host launches every `pace`. A launch takes 5 to arrive, and a queued kernel 1.
    void add_ten(std::int64_t pace) {
        for (std::int64_t i = 0; i < 10; ++i) {
            const std::int64_t start = 5 + i * std::max<std::int64_t>(pace, 11);
            add("Add", i * pace, start, start + 10);
        }
    }

    Change faster(const char* name, double factor) {
        return {.speedups = {{.factor = factor, .subject = names.intern(name)}}};
    }
    Dependencies graph() {
        std::stable_sort(step.tasks.begin(), step.tasks.end(),
                         [](const Task& a, const Task& b) { return a.start_ns < b.start_ns; });
        return dependencies_of(step);
    }
    double replayed(const Change& change = {}, const Assumptions& assumptions = likely) {
        const Dependencies dependencies = graph();
        return static_cast<double>(Replay{dependencies, change, assumptions}.step_ns()) / 1000;
    }
    double on_path(Resource resource) {
        const Dependencies dependencies = graph();
        std::int64_t ns = 0;
        for (const PathPiece& piece : Replay{dependencies, {}, likely}.critical_path())
            ns += piece.resource == resource ? piece.ns : 0;
        return static_cast<double>(ns) / 1000;
    }

    core::Names names;
    Recording step;
};

TEST_F(Replays, AFasterKernelGainsOnlyItsLastRunWhenTheHostIsTheLimit) {
    add_ten(30);
    EXPECT_EQ(replayed(), 9 * 30 + 10);
    EXPECT_EQ(replayed(faster("Add", 2)), 9 * 30 + 5);
    EXPECT_EQ(on_path(Resource::computing), 10);
    EXPECT_EQ(on_path(Resource::host) + on_path(Resource::dispatch), 9 * 30);
    // No kernel was ever queued, so the gap between queued kernels is the guess of 0.5.
    EXPECT_EQ(replayed({.graph = true}), 10 * 10 + 9 * 0.5);
}

TEST_F(Replays, AGraphGainsNothingWhenTheDeviceIsTheLimit) {
    add_ten(2);
    EXPECT_EQ(replayed(), 10 * 10 + 9);
    EXPECT_EQ(replayed({.graph = true}), 10 * 10 + 9);
    EXPECT_EQ(replayed(faster("Add", 2)), 10 * 5 + 9);
    EXPECT_EQ(on_path(Resource::computing), 100);
}

TEST_F(Replays, AGapThatNoDependencyExplainsIsAnErrorOfTheReplay) {
    add_ten(30);
    step.tasks.back().start_ns += 9000;
    step.tasks.back().end_ns += 9000;
    EXPECT_EQ(measured_ns(step), 289'000);
    EXPECT_EQ(replayed(), 280);
}

TEST_F(Replays, ALongStallIsKeptAndCalledUnexplained) {
    add_ten(30);
    add("Add", 300, 1305, 1315);
    EXPECT_EQ(replayed(), 1310);
    EXPECT_EQ(on_path(Resource::unexplained), 1000);
}

TEST_F(Replays, TheHostGoesOnSoonerWhenTheKernelThatItWaitsForIsFaster) {
    add("MatMul", 0, 5, 1005);
    synchronise(10, 1015);
    add("Add", 1035, 1040, 1050);
    EXPECT_EQ(replayed(), 1045);
    EXPECT_EQ(replayed(faster("MatMul", 2)), 545);
    EXPECT_EQ(replayed(faster("MatMul", 2), cautious), 545);
}

TEST_F(Replays, ASynchronisationThatIsNotListedIsGuessedAndWidensTheRange) {
    step.lists_calls = false;
    for (std::int64_t i = 0; i < 3; ++i) add("Add", 10 * i, 10 * i + 5, 10 * i + 6);
    add("MatMul", 30, 35, 1035);
    add("Add", 1065, 1070, 1080);
    EXPECT_EQ(replayed(faster("MatMul", 2)), 575);
    EXPECT_EQ(replayed(faster("MatMul", 2), cautious), 1075);
}

TEST_F(Replays, TheTaskQueueLaunchesNoSoonerThanPythonAsks) {
    add("MatMul", 20, 25, 1025).call_ns = at(0);
    step.calls.push_back({at(30), at(1035), 2});
    add("Add", 1075, 1080, 1090).call_ns = at(1055);
    for (Task& task : step.tasks) task.call_thread = 2;
    EXPECT_EQ(replayed(), 1065);
    EXPECT_EQ(replayed(faster("MatMul", 2)), 565);
}

TEST_F(Replays, AWaitThatDidNotBlockStillHoldsAfterAChange) {
    add("Side", 0, 5, 55, 1);
    add("Main", 1, 6, 106);
    add("EVENT_RECORD", 2, 55, 55, 1, Work::record);
    add("EVENT_WAIT", 3, 106, 106, 0, Work::wait);
    add("Add", 4, 106, 116);
    EXPECT_NEAR(replayed(), 111, 3);
    EXPECT_NEAR(replayed(faster("Main", 100)), 60, 3);
}

TEST_F(Replays, TimeInAFullQueueIsNotTheHostsWork) {
    // The host needs 1 for a launch, and the queue holds 1,000 tasks.
    for (std::int64_t i = 0; i < 4000; ++i) add("Add", std::max(i, 10 * (i - 1000) + 15), 5 + 10 * i, 15 + 10 * i);
    EXPECT_EQ(replayed(), 40'000);
    EXPECT_NEAR(replayed(faster("Add", 5)), 8000, 8);
}

class TwoLayers : public Replays {
protected:
    /// Each layer computes for 100 and then waits for 60 of communication. A last kernel of 10 follows.
    void add_layers(Work work) {
        for (std::int64_t i = 0; i < 2; ++i) {
            add("MatMul", 2 * i, 100 + 160 * i, 200 + 160 * i);
            add("hcom", 2 * i + 1, 200 + 160 * i, 260 + 160 * i, NPUPIPE_NONE, work);
        }
        add("Adam", 4, 420, 430);
    }
};

TEST_F(TwoLayers, OverlapHidesAllButTheCollectiveThatTheOptimizerNeeds) {
    add_layers(Work::collective);
    step.tasks.back().label.block = Block::optimizer;
    EXPECT_NEAR(replayed(), 330, 1);
    EXPECT_NEAR(on_path(Resource::communication), 120, 1);
    EXPECT_NEAR(replayed({.overlap = true}), 270, 1);
}

TEST_F(TwoLayers, OverlapDoesNotHideAReceive) {
    add_layers(Work::point_to_point);
    EXPECT_EQ(replayed({.overlap = true}), replayed());
}

TEST_F(TwoLayers, WithoutLaunchesOnlyBoundsAreKnown) {
    add_layers(Work::collective);
    add("Add", -1, 490, 500);
    for (Task& task : step.tasks) task.launch_ns = 0;
    const auto bounds = [&](const Change& change) {
        const Bounds found = bounds_of(step, change);
        return std::pair{found.low_ns / 1000, found.high_ns / 1000};
    };
    EXPECT_THAT(bounds({.graph = true}), testing::Pair(340, 400));
    EXPECT_THAT(bounds({.overlap = true}), testing::Pair(280, 400));
    EXPECT_THAT(bounds(faster("MatMul", 2)), testing::Pair(300, 400));
    EXPECT_THAT(bounds(faster("MatMul", 0.5)), testing::Pair(420, 600));

    const Questions none;
    Forecaster forecaster{none, {}};
    forecaster.add(step);
    for (const Prediction& each : std::move(forecaster).finish(400'000).predictions) EXPECT_FALSE(each.predicted_ns);
}

TEST_F(Replays, FusingRemovesLaunchesAndTheGainsOfTwoChangesDoNotAddUp) {
    add_ten(30);
    for (std::size_t i = 2; i < 8; ++i) step.tasks[i].label = {.pattern = Pattern::rms_norm, .starts_pattern = i == 2};
    EXPECT_EQ(replayed({.fuse = true}), 4 * 30 + 10);
    EXPECT_EQ(replayed({.graph = true, .fuse = true}), 5 * 10 + 0.03 * 50 + 4 * 0.5);
}

TEST_F(Replays, TheCriticalPathAddsUpToTheStepWhateverTheTimesAre) {
    std::mt19937 random{1};
    const auto below = [&](unsigned bound) { return static_cast<std::int64_t>(random() % bound); };
    for (int trial = 0; trial < 300; ++trial) {
        step = {.lists_calls = below(2) == 0, .lists_waits = below(2) == 0};
        add("First", 0, 0, 1);
        for (int i = 0; i < 30; ++i) {
            const std::int64_t start = below(1000);
            LabelledTask& task = add("Any", below(1200) - 200, start, start + below(3) * below(200),
                                     static_cast<std::uint32_t>(below(4)), static_cast<Work>(below(9)));
            task.call_ns = below(2) * at(below(1000));
            task.thread = static_cast<std::uint32_t>(below(3));
            task.is_in_graph = below(8) == 0;
            if (below(6) == 0) synchronise(start, start + below(300));
        }
        const Dependencies dependencies = graph();
        const Replay replay{dependencies, {}, likely};
        std::int64_t now_ns = 0;
        for (const PathPiece& piece : replay.critical_path())
            ASSERT_EQ(std::exchange(now_ns, now_ns + piece.ns), piece.start_ns);
        ASSERT_EQ(now_ns, replay.step_ns()) << trial;
        ASSERT_GT((Replay{dependencies, {true, true, true}, cautious}.step_ns()), 0);
    }
}

TEST(WhatIfText, SpellsChangesAndTheirCombinations) {
    Questions questions;
    EXPECT_EQ(questions.add("speedup:a+b*,Conv*=1.5+graph"), "");
    EXPECT_EQ(questions.all.at(0).change.text(), "graph+speedup:a+b*,Conv*=1.5");
    EXPECT_THAT(questions.add("graphs"), HasSubstr("'graphs' is not a change"));
    EXPECT_THAT(questions.add("graph+"), HasSubstr("'' is not a change"));
    for (const char* text : {"speedup:MatMul", "speedup:=2"}) {
        EXPECT_THAT(questions.add(text), HasSubstr("needs a pattern and a factor"));
    }
    for (const char* text : {"speedup:a=0", "speedup:a=-2", "speedup:a=nan", "speedup:a=2x", "speedup:a="}) {
        EXPECT_THAT(questions.add(text), HasSubstr("needs a factor"));
    }
    for (int i = 1; i < 16; ++i) EXPECT_EQ(questions.add("speedup:" + std::to_string(i) + "=2"), "");
    EXPECT_THAT(questions.add("speedup:more=2"), HasSubstr("one pattern too many"));
}

TEST(TaskRecorder, KeepsStretchesOfALongRunAndWhatLeadsUpToAChosenPart) {
    constexpr std::uint64_t chosen = 5000;
    constexpr std::uint64_t stretch = TaskRecorder::stretch_tasks;
    TaskRecorder recorder;
    for (std::uint64_t i = 0; i < chosen + 4 * stretch + 100; ++i) {
        const auto start_ns = static_cast<std::int64_t>(i);
        recorder.add({.start_ns = start_ns,
                      .end_ns = start_ns + 1,
                      .selection = i < chosen ? Selection::outside : Selection::kept});
    }
    EXPECT_FALSE(recorder.holds({100, 200}));
    EXPECT_FALSE(recorder.holds({chosen + stretch - 1, chosen + stretch}));
    for (const std::uint64_t first : {chosen, chosen + stretch - 10, chosen + 4 * stretch + 50}) {
        ASSERT_TRUE(recorder.holds({first, first + 9}));
        const TaskRecorder::Window window = recorder.read({first, first + 9}, 20);
        EXPECT_EQ(window.first_kernel, first - 20);
        ASSERT_EQ(window.tasks.size(), 30);
        EXPECT_EQ(window.tasks[20].start_ns, first);
        EXPECT_TRUE(window.tasks[20].is_in_step && !window.tasks[19].is_in_step);
    }
}

}  // namespace
}  // namespace npupipe::actors::replay
