// The `core_perf` source in a service, on the simulated runtime library and on the simulator.
#include <gmock/gmock.h>
#include <npupipe/npupipe.hpp>

#include <atomic>
#include <set>
#include <thread>

#include "api/fixtures/ascendcl.hpp"
#include "support/files.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Lt;
using testing::ThrowsMessage;

struct Leaves final : Sink {
    void on_core_tasks(Batch<CoreTask> tasks) override {
        for (const CoreTask task : tasks) {
            if (!task.has(NPUPIPE_CORE_TASK_TIMED)) continue;
            EXPECT_TRUE(task.has(NPUPIPE_CORE_TASK_LINKED));
            EXPECT_TRUE(seen.emplace(task.round(), task.device_task(), task.task_id()).second);
            busy_ns += task.raw().end_ns - task.raw().start_ns;
            ++count;
        }
    }

    std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> seen;
    std::int64_t busy_ns = 0;
    std::atomic<int> count = 0;
};

class CorePerf : public testing::Test {
protected:
    Config with(const Settings& settings) const {
        return Config{}.add_source("cores", "core_perf", settings).add_sink("leaves", leaves, {"cores"});
    }

    Config on_runtime(const std::string& library = NPUPIPE_ASCENDCL) const {
        const std::int64_t handshake = ascendcl::set_device();
        return with({{"memory", "runtime"},
                     {"library", library},
                     {"handshake", handshake},
                     {"cube_cores", ascendcl::cube_cores},
                     {"reset", "flush"},
                     {"topology", write_file(dir / "dyn_topo.txt", ascendcl::topology())}});
    }

    TempDir dir;
    std::shared_ptr<Leaves> leaves = std::make_shared<Leaves>();
};

TEST_F(CorePerf, AFlushAfterEachLaunchTakesMoreTasksThanTheBuffersHold) {
    constexpr int launches = 12;  // seven buffers hold 70,000
    Pipeline pipeline{on_runtime()};
    EXPECT_EQ(ascendcl::allocation_count(), 7);
    pipeline.start();
    for (int launched = 1; launched <= launches; ++launched) {
        ascendcl::launch();
        pipeline.flush();
        EXPECT_EQ(leaves->count, launched * ascendcl::tasks);
    }
    pipeline.stop(60s);
    const Report report = pipeline.wait();
    EXPECT_THAT(report.warnings, IsEmpty());
    EXPECT_TRUE(balances(report));
    EXPECT_EQ(ascendcl::allocation_count(), 0);
}

TEST_F(CorePerf, AnAbandonedRunFreesItsBuffers) {
    Pipeline{on_runtime()}.start();
    EXPECT_EQ(ascendcl::allocation_count(), 0);
}

TEST_F(CorePerf, AFailedAllocationIsNamedAndUndone) {
    const Config config = on_runtime();
    ascendcl::limit_allocations(3);
    EXPECT_THAT([&] { Pipeline{config}; },
                ThrowsMessage<StartError>(HasSubstr("allocate the buffer of core 3: the runtime gave error 207001")));
    EXPECT_EQ(ascendcl::allocation_count(), 0);
}

TEST_F(CorePerf, NoLibraryAndNoDeviceAreToldWithTheFix) {
    EXPECT_THAT([&] { Pipeline{on_runtime(dir / "absent.so")}; },
                ThrowsMessage<StartError>(AllOf(HasSubstr("absent.so"), HasSubstr("set_env.sh"))));
    const Config config = on_runtime();
    ascendcl::reset_device();
    EXPECT_THAT([&] { Pipeline{config}; }, ThrowsMessage<StartError>(HasSubstr("this thread has no device")));
}

TEST_F(CorePerf, TheLengthOfATickComesFromTheChipThatTheRuntimeNames) {
    const auto busy_ns_on = [&](const char* chip) {
        leaves = std::make_shared<Leaves>();
        const Config config = on_runtime();
        ascendcl::name_chip(chip);
        Pipeline pipeline{config};
        ascendcl::launch();
        pipeline.start();
        pipeline.stop(60s);
        pipeline.wait();
        return leaves->busy_ns;
    };
    const std::int64_t on_950 = busy_ns_on("Ascend950PR_9599");
    EXPECT_GT(on_950, 0);
    EXPECT_EQ(busy_ns_on("Ascend910_9382"), 20 * on_950);
    EXPECT_THAT([&] { busy_ns_on("Ascend310P3"); }, ThrowsMessage<StartError>(HasSubstr("Set `arch`")));
}

TEST_F(CorePerf, ALaunchThatBeginsWhileTheBuffersAreWithdrawnIsNamed) {
    for (const int withdrawn : {1, 4, 7}) {  // of seven, so that the last launch finds none
        leaves = std::make_shared<Leaves>();
        Pipeline pipeline{on_runtime()};
        ascendcl::launch();
        ascendcl::launch_after_copies(withdrawn);
        pipeline.start();
        pipeline.stop(60s);
        const Report report = pipeline.wait();
        if (withdrawn == 7) {
            EXPECT_THAT(report.warnings, IsEmpty());
            EXPECT_EQ(leaves->count, ascendcl::tasks);
        } else {
            EXPECT_THAT(report.warnings, Contains(HasSubstr("1 round(s) were just beginning")));
            EXPECT_FALSE(report.complete());
            EXPECT_THAT(leaves->count, AllOf(Gt(ascendcl::tasks), Lt(2 * ascendcl::tasks)));
        }
    }
}

TEST_F(CorePerf, AStopAtAnyMomentLeavesWholeRounds) {
    for (int wanted = 1; wanted < 2000; wanted += 333) {
        leaves = std::make_shared<Leaves>();
        Pipeline pipeline{with({{"memory", "simulator"},
                                {"cube_cores", 6},
                                {"poll", 100us},
                                {"sim.tasks", 100},
                                {"sim.rounds", 150},
                                {"sim.paced", true},
                                {"sim.vary_blocks", true}})};
        pipeline.start();
        while (leaves->count < wanted) std::this_thread::sleep_for(100us);
        pipeline.stop(60s);
        EXPECT_THAT(pipeline.wait().warnings, IsEmpty());
        EXPECT_EQ(leaves->count, (std::get<0>(*leaves->seen.rbegin()) + 1) * 100);
    }
}

}  // namespace
}  // namespace npupipe::test
