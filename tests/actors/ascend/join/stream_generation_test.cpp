#include "join/stream_generation.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class StreamGenerationTest : public JoinFixture {
protected:
    /// The launch time of the task with this id, or -1.
    std::int64_t run(std::uint32_t id) {
        const LaunchRef found = generation.find(id);
        if (found) generation.take(*found, core::reason::launch_not_run);
        return found ? found->time_ns : -1;
    }

    LaunchEvidence evidence{account, 0, false, ClockSkew{2'000 * ms}};
    StreamGeneration generation{evidence, long_ago};
};

/// The example in CONTRIBUTING.md.
TEST_F(StreamGenerationTest, NamesATaskAfterAnIdWrap) {
    const std::vector all{launch(65'533, 10), launch(65'534, 20), launch(0, 30), launch(1, 40)};
    all[2]->record.task_class = TaskClass::flip;
    for (const LaunchRef& each : all) ASSERT_TRUE(generation.add(each));
    EXPECT_EQ(all[3]->unwrapped_id, 65'537);

    EXPECT_EQ(run(65'533), 10);
    EXPECT_EQ(run(65'534), 20);
    EXPECT_EQ(run(1), 40);
    EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(StreamGenerationTest, KeepsUpOverSeveralWrapsWithoutAnyFlipRecord) {
    constexpr std::uint32_t queued = 2'000;
    for (std::uint32_t i = 0; i < 140'000; ++i) {
        ASSERT_TRUE(generation.add(launch(i % 65'535, i)));
        if (i < queued) continue;
        ASSERT_EQ(run((i - queued) % 65'535), i - queued);
    }
}

TEST_F(StreamGenerationTest, RefusesIdsThatStartAgain) {
    generation.add(launch(500, 0));
    EXPECT_FALSE(generation.add(launch(0, 5 * ms)));
}

TEST_F(StreamGenerationTest, PutsTheRecordsOfRacingThreadsInOrder) {
    generation.add(launch(101, 10));
    const LaunchRef slower = launch(100, 20);
    slower->record.thread = 2;
    ASSERT_TRUE(generation.add(slower));
    EXPECT_EQ(run(100), 20);
    EXPECT_EQ(run(101), 10);
}

TEST_F(StreamGenerationTest, CountsALaunchThatALaterTaskHasPassed) {
    generation.add(launch(1, 10));
    generation.add(launch(2, 20));
    EXPECT_EQ(run(2), 20);
    EXPECT_EQ(run(1), -1);
    EXPECT_EQ(reasons(), (Reasons{{"launch_not_run", 1}}));
}

TEST_F(StreamGenerationTest, ManySkippedLaunchesAreLostTasksUnlessTheyAreTriesOfOneKernel) {
    for (std::uint32_t id = 0; id < 19; ++id) {
        const LaunchRef made = launch(id, id);
        if (id == 12) made->record.kernel_name = names.intern("another");
        generation.add(made);
    }
    run(0);
    run(9);
    EXPECT_EQ(reasons(), (Reasons{{"launch_not_run", 8}}));
    run(18);
    EXPECT_EQ(reasons(), (Reasons{{"task_missing", 8}}));
}

TEST_F(StreamGenerationTest, ARetryReplacesTheLaunchThatFailed) {
    generation.add(launch(5, 10));
    generation.add(launch(5, 20));
    EXPECT_EQ(run(5), 20);
    EXPECT_EQ(reasons(), (Reasons{{"launch_not_run", 1}}));
}

TEST_F(StreamGenerationTest, NumbersTheReplaysOfAGraphEvenIfARunIsLost) {
    generation.add(graph_launch(0, 10));
    generation.add(graph_launch(1, 20));
    std::vector<std::uint32_t> replays;
    for (const std::uint32_t id : {0, 1, 0, 0, 1})
        replays.push_back(generation.take(*generation.find(id), core::reason::launch_not_run));
    EXPECT_THAT(replays, testing::ElementsAre(1, 1, 2, 3, 3));
}

TEST_F(StreamGenerationTest, AccountsForWhatNeverRan) {
    generation.add(graph_launch(0, 10));
    generation.add(launch(1, 20));
    generation.expire_all();
    EXPECT_EQ(reasons(), (Reasons{{"graph_not_run", 1}, {"task_missing", 1}}));
}

}  // namespace
}  // namespace npupipe::actors
