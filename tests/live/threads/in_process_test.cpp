// A service that profiles itself, with the collector linked in.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <npupipe/npupipe.hpp>

#include <thread>

#include "sim/driver/profapi.hpp"
#include "sim/driver/runtime.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

class InProcess : public testing::Test {
protected:
    void SetUp() override { prepare(1000); }
    void TearDown() override { runtime.set_devices(false); }

    void prepare(std::int64_t tasks) {
        runtime.is_stopping = false;
        runtime.prepare({.tasks = tasks, .streams = 1, .only_kernels = true}, {}, {});
    }

    Config config() {
        const auto count = [this](Batch<Task> tasks) {
            for (const Task task : tasks)
                named += task.has(NPUPIPE_TASK_PRIMARY) && !task.kernel_name().empty() ? 1 : 0;
        };
        return Config{}
            .add_source("npu", "live", {{"in_process", true}})
            .add_transform("tasks", "correlate", {"npu"})
            .add_transform("timed", "clock", {"tasks"})
            .add_sink("count", count, {"timed"});
    }

    SimulatedRuntime& runtime = SimulatedRuntime::get();
    std::atomic<int> named = 0;
};

TEST_F(InProcess, APipelineMadeAfterTheDeviceWasSetSeesTheNextLaunchAndCanBeMadeAgain) {
    runtime.set_devices(true);
    for (int round = 1; round <= 2; ++round) {
        Pipeline pipeline{config()};
        EXPECT_THAT([&] { Pipeline{config()}; }, testing::ThrowsMessage<StartError>(HasSubstr("another pipeline")));
        pipeline.start();
        runtime.run(nullptr);
        while (named < round * 1000 && !pipeline.wait_for(1ms)) continue;  // they come without a stop
        pipeline.stop(60s);
        const Report report = pipeline.wait();
        EXPECT_THAT(report.warnings, IsEmpty());
        EXPECT_TRUE(balances(report));
        EXPECT_EQ(named, round * 1000);
    }
}

TEST_F(InProcess, AStopFromAnotherThreadLeavesTheApplicationRunning) {
    prepare(0);
    Pipeline pipeline{config()};
    pipeline.start();
    runtime.set_devices(true);
    std::jthread application{[&] { runtime.run(nullptr); }};
    while (named < 500) std::this_thread::sleep_for(1ms);
    pipeline.flush();
    pipeline.stop(60s);
    const Report report = pipeline.wait();
    runtime.is_stopping = true;
    EXPECT_THAT(report.errors, IsEmpty());
    EXPECT_TRUE(balances(report));
}

TEST_F(InProcess, AForkedChildReportsNothingAndCostsTheParentNothing) {
    runtime.set_devices(true);
    Pipeline pipeline{config()};
    pipeline.start();
    const pid_t child = ::fork();
    if (child == 0) {
        const std::array<std::byte, 64> record{};
        constexpr int nobody_listens = 6;
        ::_exit(MsprofReportCompactInfo(1, record.data(), record.size()) == nobody_listens ? 0 : 1);
    }
    runtime.run(nullptr);
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    pipeline.stop(60s);
    EXPECT_THAT(pipeline.wait().warnings, IsEmpty());
    EXPECT_EQ(named, 1000);
}

TEST_F(InProcess, ARecordWithoutRoomIsCountedAndFailsNoLaunch) {
    runtime.set_devices(true);
    Pipeline pipeline{config()};
    pipeline.start();
    const std::vector<std::byte> too_long(1 << 20);
    EXPECT_EQ(MsprofReportAdditionalInfo(1, too_long.data(), 1 << 20), 0);
    runtime.run(nullptr);
    pipeline.stop(60s);
    EXPECT_EQ(pipeline.wait().lost, (Reasons{{"queue_full", 1}}));
}

}  // namespace
}  // namespace npupipe::test
