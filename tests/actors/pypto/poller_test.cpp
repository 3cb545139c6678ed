// The buffers and the poller, against simulated cores that write from another thread.
#include "pypto/poller.hpp"

#include <gmock/gmock.h>

#include <set>

#include "pypto/buffers.hpp"
#include "sim/pypto/device.hpp"

namespace npupipe::actors {
namespace {

using testing::IsEmpty;

/// A run's core, start and end in ns, and how many sync times it has.
using Seen = std::tuple<std::uint32_t, std::int64_t, std::int64_t, std::size_t>;

/// Each core's first 10,000 runs of so many launches.
std::multiset<Seen> truth_of(const sim::CoreScenario& scenario, std::int64_t rounds) {
    const std::int64_t tick_ns = 1000 / scenario.arch->ticks_per_us;
    sim::Launches launches{scenario};
    std::map<std::uint32_t, int> counts;
    std::multiset<Seen> truth;
    for (std::int64_t round = 0; round < rounds; ++round) {
        for (const sim::LeafRun& run : launches.next().runs) {
            if (++counts[run.core] > 10'000) continue;
            truth.emplace(run.core, run.start * tick_ns, run.end * tick_ns, run.sets.size() + run.waits.size());
        }
    }
    return truth;
}

struct Rig {
    explicit Rig(const sim::CoreScenario& scenario)
        : device{scenario},
          buffers{device, device.handshake(), scenario.cube_cores, account},
          poller{device, buffers.addresses(), device.thread_stages(), *scenario.arch, account} {}

    std::multiset<Seen> seen() const {
        std::multiset<Seen> runs;
        for (const CoreRun& run : trace.runs) runs.emplace(run.core.index, run.start_ns, run.end_ns, run.syncs.size());
        return runs;
    }

    Report report() {
        account.settle();
        Report result;
        account.add_to(result, "cores", "core_perf");
        return result;
    }

    template <class Value>
    Value load(wire::DeviceAddress address) {
        Value value{};
        while (device.copy_to_host(std::as_writable_bytes(std::span{&value, 1}), address) != 0) continue;
        return value;
    }
    wire::CoreHeader header(std::size_t core) { return load<wire::CoreHeader>(buffers.addresses()[core]); }

    core::Account account;
    sim::CoreDevice device;
    CoreBuffers buffers;
    CorePoller poller;
    CoreTrace trace;
};

sim::CoreScenario small(std::int64_t seed) {
    return {.arch = wire::core_archs[seed % 2], .cube_cores = 4, .tasks = 120, .rounds = 0, .seed = seed};
}

TEST(CorePoller, DeliversEachEntryOnceWheneverItIsStopped) {
    for (int seed = 0; seed < 24; ++seed) {
        sim::CoreScenario scenario = small(seed);
        scenario.rounds = 30;
        scenario.varies_blocks = seed % 3 == 0;
        scenario.failed_copies = seed % 4 == 0 ? 0.005 : 0;
        Rig rig{scenario};
        rig.device.start();
        while (rig.trace.runs.size() < std::size_t{40} * seed) rig.poller.poll(rig.trace);
        rig.buffers.withdraw();
        rig.poller.dump(rig.trace);

        // A launch that begins while the buffers are withdrawn finds only some, perhaps the first core's.
        const std::multiset<Seen> seen = rig.seen();
        std::size_t written = 0;
        for (std::size_t core = 0; core < rig.buffers.addresses().size(); ++core)
            written += rig.header(core).task_count;
        EXPECT_EQ(seen.size(), written) << "seed " << seed;
        EXPECT_TRUE(std::ranges::includes(seen, truth_of(scenario, rig.header(0).round_count - 1))) << "seed " << seed;
        EXPECT_TRUE(std::ranges::includes(truth_of(scenario, scenario.rounds), seen)) << "seed " << seed;
        Reasons lost = rig.report().lost;
        lost.erase("stages_missing");  // of such a launch
        EXPECT_THAT(lost, IsEmpty());
        rig.buffers.release();
        while (!rig.device.has_ended()) std::this_thread::yield();
        EXPECT_EQ(rig.device.allocation_count(), 0);
        EXPECT_EQ(rig.device.stray_writes(), 0);
    }
}

TEST(CorePoller, ADumpInTheMiddleOfALaunchTakesOrCountsEachEntry) {
    for (int seed = 0; seed < 12; ++seed) {
        sim::CoreScenario scenario = small(seed);
        scenario.rounds = 20;
        scenario.failed_copies = seed % 2 == 0 ? 0.3 : 0;
        Rig rig{scenario};
        rig.device.start();
        while (!rig.device.has_ended()) rig.poller.dump(rig.trace);
        for (int more = 0; more < 4; ++more) rig.poller.dump(rig.trace);

        const std::multiset<Seen> truth = truth_of(scenario, scenario.rounds);
        const std::multiset<Seen> seen = rig.seen();
        EXPECT_TRUE(std::includes(truth.begin(), truth.end(), seen.begin(), seen.end())) << "seed " << seed;
        EXPECT_EQ(seen.size() + rig.report().lost["entry_torn"], truth.size()) << "seed " << seed;
    }
}

TEST(CorePoller, CountsAnEntryThatIsNeverFinished) {
    Rig rig{small(0)};
    rig.device.launch();
    const wire::DeviceAddress count = rig.buffers.addresses()[0] + offsetof(wire::CoreHeader, task_count);
    ASSERT_EQ(rig.device.copy_to_device(count, wire::bytes_of(rig.header(0).task_count + 1)), 0);
    rig.poller.dump(rig.trace);
    EXPECT_EQ(rig.seen(), truth_of(small(0), 1));
    EXPECT_EQ(rig.report().lost, (Reasons{{"entry_torn", 1}}));
}

TEST(CorePoller, CountsFullBuffers) {
    const sim::CoreScenario scenario{.cube_cores = 1, .tasks = 45'000, .rounds = 1};
    Rig rig{scenario};
    rig.device.launch();
    rig.poller.dump(rig.trace);
    EXPECT_EQ(rig.seen(), truth_of(scenario, 1));
    std::uint64_t full = 0;
    for (std::size_t core = 0; core < 4; ++core) full += rig.header(core).task_count == 10'000 ? 1 : 0;
    EXPECT_GT(full, 0);
    EXPECT_EQ(rig.report().lost, (Reasons{{"core_buffer_full", full}}));
}

TEST(CorePoller, CountsBuffersThatCannotBeRead) {
    sim::CoreScenario scenario = small(0);
    scenario.failed_copies = 1;
    Rig rig{scenario};
    rig.device.launch();
    rig.poller.dump(rig.trace);
    EXPECT_THAT(rig.trace.runs, IsEmpty());
    EXPECT_EQ(rig.report().lost, (Reasons{{"core_buffer_unread", 13}}));
    EXPECT_GT(rig.report().components.front().noted["copy_failed"], 0);
}

TEST(CorePoller, ABufferThatADumpHasReadOnceIsNotUnread) {
    sim::CoreScenario scenario = small(0);
    scenario.failed_copies = 0.3;
    Rig rig{scenario};
    rig.device.launch();
    rig.poller.dump(rig.trace);
    EXPECT_EQ(rig.seen(), truth_of(scenario, 1));
    EXPECT_EQ(rig.report().lost, (Reasons{{"stages_missing", 1}}));  // the threads', which take many copies in a row
}

TEST(CorePoller, CountsRoundsPastTheLastStageBlock) {
    const sim::CoreScenario scenario{.cube_cores = 1, .tasks = 3, .device_tasks = 1, .rounds = 0};
    Rig rig{scenario};
    for (int round = 0; round < 203; ++round) rig.device.launch();
    rig.poller.dump(rig.trace);
    EXPECT_EQ(rig.seen(), truth_of(scenario, 203));
    EXPECT_EQ(rig.report().lost, (Reasons{{"stages_missing", 3}}));
}

TEST(CorePoller, AnIdlePollCopiesOnlyHeaders) {
    Rig rig{{.arch = &wire::dav_3510, .cube_cores = 36, .tasks = 500}};
    rig.device.launch();
    rig.poller.catch_up(rig.trace);
    rig.poller.poll(rig.trace);
    const std::uint64_t before = rig.poller.bytes_copied();
    rig.poller.poll(rig.trace);
    EXPECT_EQ(rig.poller.bytes_copied() - before, (36 + 72 + 1) * 24);
}

TEST(CorePoller, GoesOnAfterAReset) {
    Rig rig{small(1)};
    for (int round = 0; round < 3; ++round) {
        rig.device.launch();
        rig.poller.dump(rig.trace);
        rig.poller.reset();
        EXPECT_EQ(rig.header(0).task_count, 0);
    }
    EXPECT_EQ(rig.seen(), truth_of(small(1), 3));
    EXPECT_THAT(rig.report().lost, IsEmpty());
}

/// The offsets are the format's, written out, so that they do not come from the structs under test.
TEST(CoreBuffers, LieWhereTheCoresExpectThem) {
    Rig rig{small(1)};
    const auto buffer = rig.load<std::uint64_t>(rig.device.handshake() + 512 + 56);
    EXPECT_EQ(buffer, rig.buffers.addresses()[1]);
    EXPECT_EQ(rig.load<std::int32_t>(buffer + 4), -1);
    rig.device.launch();

    const sim::CoreLaunch launch = sim::Launches{small(1)}.next();
    const auto run = std::find_if(launch.runs.begin(), launch.runs.end(), [](auto& each) { return each.core == 1; });
    ASSERT_NE(run, launch.runs.end());
    EXPECT_EQ(rig.load<std::int16_t>(buffer), 1);
    EXPECT_EQ(rig.load<std::int32_t>(buffer + 4), 1);
    EXPECT_EQ(rig.load<std::int64_t>(buffer + 16), 1);
    EXPECT_EQ(rig.load<std::uint64_t>(buffer + 24), launch.core_stamps[1].size());
    EXPECT_EQ(rig.load<std::int64_t>(buffer + 7'681'624 + 8), run->start);
    EXPECT_EQ(rig.load<std::int64_t>(buffer + 7'681'624 + 16), run->end);
    EXPECT_EQ(rig.load<std::uint64_t>(buffer + 7'681'624 + 24), buffer);
    EXPECT_EQ(rig.load<std::uint64_t>(buffer + 7'681'624 + 32), 8'241'624);
    EXPECT_EQ(rig.load<std::uint64_t>(buffer + 7'681'624 + 40), 9'521'624);

    rig.buffers.release();
    EXPECT_EQ(rig.load<std::uint64_t>(rig.device.handshake() + 512 + 56), 0);
}

}  // namespace
}  // namespace npupipe::actors
