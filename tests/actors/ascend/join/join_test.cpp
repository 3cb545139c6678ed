// The join as a whole, with DeviceJoin and TaskWriter, but with no engine and no bytes.
#include "join/join.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;

class JoinTest : public JoinFixture {
protected:
    void open(bool by_end, std::chrono::nanoseconds span_patience = 2s) {
        const CaptureInfo capture{.chip = &wire::chip_of(wire::Family::ascend_910b), .devices = {{.id = 0}}};
        join.emplace(std::make_shared<CaptureInfo>(capture), Join::Settings{by_end, 2s, span_patience}, names, account);
    }

    void launch_operator(std::uint16_t stream, std::uint32_t id, std::int64_t time_ns, const char* name) {
        join->add(
            LaunchRecord{.time = ticks_at(time_ns), .id = id, .stream = stream, .task_class = TaskClass::ai_core});
        TickSpan node{{time_ns - 1, time_ns + 1, ++spans, nullptr, known.node, names.intern(name)}};
        join->add(std::span{&node, 1});
    }

    void log(std::uint16_t stream, std::uint32_t id, std::int64_t time_ns, bool is_end) {
        join->add(LogEntry{ticks_at(time_ns), known.ai_core, {id, stream, RunKey::whole_task}, ++position, 0, is_end});
    }

    /// The operators of the tasks that are emitted by a time.
    std::vector<std::string> emitted_by(core::Watermark time) {
        const core::BatchRef tasks = pool.make<TickTask>();
        join->advance(time);
        join->release(*tasks, 100, false);
        std::vector<std::string> operators;
        for (const TickTask& ticks : tasks->records<TickTask>()) operators.emplace_back(core::view(ticks.task.op_name));
        return operators;
    }

    void start_long_task_around_short_one() {
        launch_operator(1, 0, 10 * ms, "Long");
        launch_operator(2, 0, 11 * ms, "Short");
        log(1, 0, 10 * ms + 5 * us, false);
        log(2, 0, 11 * ms + 5 * us, false);
        log(2, 0, 12 * ms, true);
    }

    core::BatchPool pool;
    std::optional<Join> join;
    std::uint64_t spans = 0;
    std::uint32_t position = 0;
};

TEST_F(JoinTest, InStartOrderARunningTaskHoldsLaterOnesBack) {
    open(false);
    start_long_task_around_short_one();
    EXPECT_THAT(emitted_by(50 * ms), testing::IsEmpty());
    EXPECT_EQ(join->held_since(), 10 * ms + 5 * us);
    log(1, 0, 60 * ms, true);
    EXPECT_THAT(emitted_by(70 * ms), testing::ElementsAre("Long", "Short"));
}

TEST_F(JoinTest, InEndOrderItDoesNot) {
    open(true);
    start_long_task_around_short_one();
    EXPECT_THAT(emitted_by(50 * ms), testing::ElementsAre("Short"));
    log(1, 0, 60 * ms, true);
    EXPECT_THAT(emitted_by(70 * ms), testing::ElementsAre("Long"));
}

TEST_F(JoinTest, ATaskWaitsForItsLaunchRecordAndThenGoesUnnamed) {
    open(false);
    log(1, 0, 10 * ms, false);
    log(1, 0, 11 * ms, true);
    EXPECT_THAT(emitted_by(2'000 * ms), testing::IsEmpty());
    EXPECT_THAT(emitted_by(2'011 * ms), testing::ElementsAre(""));
    EXPECT_EQ(reasons(), (Reasons{{"launch_missing", 1}}));
}

/// This is how HCCL reports an operator at level 0, without FFTS+.
TEST_F(JoinTest, ASpanOfCommunicationWithTheTimesOfItsNodeMayComeAfterIt) {
    open(false);
    join->add(LaunchRecord{.time = ticks_at(10 * ms), .stream = 1});
    const Name name = names.intern("hcom_send_");
    std::array tied{TickSpan{{9 * ms, 11 * ms, 1, nullptr, known.node, name}},
                    TickSpan{{9 * ms, 11 * ms, 2, known.master, known.communication_level, name}}};
    join->add(std::span<TickSpan>{tied});
    log(1, 0, 12 * ms, false);
    log(1, 0, 13 * ms, true);
    EXPECT_THAT(emitted_by(20 * ms), testing::ElementsAre("hcom_send__N/A_0_1", ""));
}

TEST_F(JoinTest, AKernelThatOnceHadNoNodeWaitsLessTheNextTime) {
    open(false, 25ms);
    for (const std::uint32_t id : {0, 1}) {
        const std::int64_t time_ns = (10 + 3'000 * id) * ms;
        join->add(LaunchRecord{.time = ticks_at(time_ns),
                               .kernel_name = names.intern("triton"),
                               .id = id,
                               .stream = 1,
                               .task_class = TaskClass::ai_core});
        log(1, id, time_ns + us, false);
        log(1, id, time_ns + 2 * us, true);
        EXPECT_EQ(emitted_by(time_ns + 50 * ms).size(), id);
        EXPECT_EQ(emitted_by(time_ns + 2'001 * ms).size(), 1 - id);
    }
}

TEST_F(JoinTest, ATaskWithoutAnEndIsLeftOutAndCounted) {
    open(false);
    start_long_task_around_short_one();
    EXPECT_THAT(emitted_by(core::end_of_time), testing::ElementsAre("Short"));
    EXPECT_EQ(reasons(), (Reasons{{"end_missing", 1}}));
}

}  // namespace
}  // namespace npupipe::actors
