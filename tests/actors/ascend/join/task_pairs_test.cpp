#include "join/task_pairs.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class TaskPairsTest : public JoinFixture {
protected:
    static constexpr RunKey first{7, 1, RunKey::whole_task};
    static constexpr RunKey second{7, 2, RunKey::whole_task};

    TaskPairs::Effect log(RunKey key, std::int64_t time_ns, bool is_end) {
        return pairs.add(LogEntry{.time = ticks_at(time_ns), .key = key, .position = ++position, .is_end = is_end});
    }
    DeviceTaskRef begin(RunKey key, std::int64_t time_ns) { return log(key, time_ns, false).started; }
    DeviceTaskRef end(RunKey key, std::int64_t time_ns) { return log(key, time_ns, true).closed; }

    void count(RunKey key, std::int64_t end_ns, std::uint64_t cycles, bool is_main) {
        pairs.add(Counters{.start = ticks_at(end_ns - 5),
                           .end = ticks_at(end_ns),
                           .key = key,
                           .cycles = cycles,
                           .is_vector = !is_main,
                           .is_main = is_main,
                           .is_block = !is_main,
                           .is_summed = true});
    }

    TaskPairs pairs{device, account};
    std::uint32_t position = 0;
};

TEST_F(TaskPairsTest, PairsTasksWithTheSameIdOnTwoStreams) {
    const DeviceTaskRef outer = begin(first, 100);
    const DeviceTaskRef inner = begin(second, 110);
    EXPECT_EQ(end(second, 120), inner);
    EXPECT_EQ(end(first, 130), outer);
    EXPECT_EQ(outer->end_ns - outer->start_ns, 30);
    EXPECT_EQ(inner->end_ns - inner->start_ns, 10);
}

TEST_F(TaskPairsTest, AnEndWithoutABeginMakesATaskThatSaysSo) {
    const TaskPairs::Effect effect = log(first, 100, true);
    EXPECT_EQ(effect.closed, nullptr);
    ASSERT_NE(effect.started, nullptr);
    EXPECT_FALSE(effect.started->has_begin);
}

TEST_F(TaskPairsTest, ASecondBeginTakesTheEndFromATaskThatLostItsOwn) {
    const DeviceTaskRef earlier = begin(first, 100);
    const TaskPairs::Effect again = log(first, 200, false);
    EXPECT_EQ(again.closed, earlier);
    EXPECT_EQ(end(first, 210), again.started);
    EXPECT_FALSE(earlier->has_end);
}

TEST_F(TaskPairsTest, KnowsHowManyEntriesWereLostDuringATask) {
    const DeviceTaskRef task = begin(first, 100);
    position += 3;
    EXPECT_FALSE(log(first, 110, true).resumed);
    EXPECT_EQ(task->missing_at_end - task->missing_at_begin, 3);
    position += LogEntry::unknown_gap;
    EXPECT_TRUE(log(first, 120, false).resumed);
}

TEST_F(TaskPairsTest, ASubtaskOfContextZeroStandsForItsTask) {
    const DeviceTaskRef outer = begin(first, 100);
    begin({7, 1, 0}, 101);
    EXPECT_NE(end({7, 1, 0}, 109), outer);
    EXPECT_TRUE(outer->has_primary_subtask);
}

TEST_F(TaskPairsTest, GivesEachRunOfAnIdTheCountersThatEndedInIt) {
    count(first, 109, 11, true);
    count(first, 208, 3, false);
    count(first, 208, 4, false);
    count(first, 209, 22, true);
    begin(first, 100);
    EXPECT_EQ(end(first, 110)->counters->pmu.cube.cycles, 11);
    begin(first, 200);
    const DeviceTaskRef mixed = end(first, 210);
    EXPECT_EQ(mixed->counters->pmu.cube.cycles, 22);
    EXPECT_EQ(mixed->counters->pmu.vector.cycles, 3 + 4);
    EXPECT_EQ(mixed->counters->pmu.vector_blocks.most_cycles, 4);
}

TEST_F(TaskPairsTest, NeverGivesATaskTheCountersOfAnEarlierRun) {
    count(first, 50, 11, true);
    begin(first, 100);
    EXPECT_EQ(end(first, 110)->counters, nullptr);
    EXPECT_EQ(reasons(), (Reasons{{"counters_unmatched", 1}}));
}

}  // namespace
}  // namespace npupipe::actors
