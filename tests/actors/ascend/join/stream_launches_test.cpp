#include "join/stream_launches.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class StreamLaunchesTest : public JoinFixture {
protected:
    /// The launch time of a task, or -1 if it has no certain launch.
    std::int64_t run(std::uint32_t id, std::int64_t start_ns) {
        const LaunchRef found = stream.match({id, start_ns, 0}, false).value_or(StreamLaunches::Match{}).launch;
        return found ? found->time_ns : -1;
    }

    LaunchEvidence evidence{account, 0, false, ClockSkew{2'000 * ms}};
    StreamLaunches stream{evidence};
};

TEST_F(StreamLaunchesTest, MatchesATaskThatSeemsToStartBeforeItsLaunch) {
    stream.add(launch(0, 10 * ms));
    EXPECT_EQ(run(0, 10 * ms - 40 * us), 10 * ms);
}

TEST_F(StreamLaunchesTest, WaitsOnlyForALaunchRecordThatCanStillCome) {
    stream.add(launch(200, 10 * ms));
    EXPECT_FALSE(stream.match({201, 11 * ms, 0}, true).has_value());
    EXPECT_TRUE(stream.match({100, 11 * ms, 0}, true).has_value());
}

TEST_F(StreamLaunchesTest, CountsEndsWhereTheClocksCouldNotTellGenerationsApart) {
    stream.add(launch(0, 10 * ms));
    stream.end_on_host(11 * ms);
    stream.add(launch(0, 12 * ms));
    // The device's clock is 5 ms ahead.
    stream.end_on_device(16 * ms);
    EXPECT_EQ(run(0, 15 * ms), 10 * ms);
    EXPECT_EQ(run(0, 17 * ms), 12 * ms);
}

TEST_F(StreamLaunchesTest, SeesANewGenerationInIdsThatStartAgainWithoutAnyReport) {
    for (const std::int64_t time_ns : {10 * ms, 20 * ms}) {
        stream.add(launch(0, time_ns));
        stream.add(launch(1, time_ns + us));
    }
    for (const std::int64_t time_ns : {10 * ms, 20 * ms}) {
        EXPECT_EQ(run(0, time_ns + 5 * us), time_ns);
        EXPECT_EQ(run(1, time_ns + 9 * us), time_ns + us);
    }
}

TEST_F(StreamLaunchesTest, LeavesATaskUnnamedRatherThanUseADestroyedStreamsLaunch) {
    stream.add(launch(0, 10 * ms));
    stream.add(launch(1, 10 * ms + us));
    EXPECT_EQ(run(0, 10 * ms + 5 * us), 10 * ms);
    // The first stream's task 1 is lost. So are the host's report of the end, and the second stream's launches.
    stream.end_on_device(15 * ms);
    EXPECT_EQ(run(1, 20 * ms), -1);
}

TEST_F(StreamLaunchesTest, BlamesASkippedLaunchOnTheLogOnlyIfTheLogLostEntries) {
    for (std::uint32_t id = 0; id < 4; ++id) stream.add(launch(id, 10 * ms + id));
    stream.match({1, 11 * ms, 0}, false);
    EXPECT_EQ(reasons(), (Reasons{{"launch_not_run", 1}}));
    stream.match({3, 12 * ms, 2}, false);
    EXPECT_EQ(reasons(), (Reasons{{"task_missing", 1}}));
}

TEST_F(StreamLaunchesTest, GivesACapturedGraphsTasksTheirModelAndReplay) {
    stream.add(GraphDetail{.model = 9, .what = GraphDetail::What::stream}, 9 * ms);
    stream.add(graph_launch(0, 10 * ms));
    for (const std::uint32_t replay : {1, 2}) {
        const auto match = stream.match({0, (20 + replay) * ms, 0}, false).value_or(StreamLaunches::Match{});
        ASSERT_NE(match.launch, nullptr);
        EXPECT_EQ(match.launch->graph_model, 9);
        EXPECT_EQ(match.replay, replay);
    }
}

TEST_F(StreamLaunchesTest, FreesAGenerationOnceTheDeviceIsPastItsEnd) {
    stream.add(launch(0, 10 * ms));
    stream.end_on_host(11 * ms);
    stream.expire(1'000 * ms);  // the clocks may still be 2 s apart
    EXPECT_EQ(launches.in_use(), 1);
    stream.expire(3'000 * ms);
    EXPECT_EQ(launches.in_use(), 0);
    EXPECT_EQ(reasons(), (Reasons{{"task_missing", 1}}));
}

TEST(ClockSkewTest, BoundsTheSkewByTheShortestDelayAndLoosensWithTime) {
    ClockSkew skew{2'000 * ms};
    EXPECT_EQ(skew.most(0), 2'000 * ms);
    skew.observe(1 * ms, 1 * ms + 900 * us);
    skew.observe(2 * ms - 30 * us, 2 * ms);
    EXPECT_EQ(skew.most(2 * ms), 30 * us + ClockSkew::slack_ns);
    EXPECT_EQ(skew.most(258 * ms), 30 * us + ClockSkew::slack_ns + 1 * ms);
    EXPECT_EQ(skew.least(2 * ms), -ClockSkew::slack_ns);
}

}  // namespace
}  // namespace npupipe::actors
