#include "join/collective_runs.hpp"

#include <fmt/core.h>

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

using testing::ElementsAre;

class CollectiveRunsTest : public JoinFixture {
protected:
    CollectiveRunsTest() { collective->masters = 2; }

    DeviceTaskRef kernel(std::int64_t start_ns) {
        DeviceTaskRef task = tasks.make();
        task->key.context = RunKey::whole_task;
        task->start = ticks_at(task->start_ns = start_ns);
        task->end = ticks_at(task->end_ns = start_ns + 5);
        task->has_end = true;
        return task;
    }

    DeviceTaskRef master(std::int64_t start_ns, std::uint32_t replay = 0) {
        DeviceTaskRef task = kernel(start_ns);
        task->replay = replay;
        task->launch = launch(0, 1);
        task->launch->communication =
            std::make_shared<Communication>(Communication{.is_master = true, .collective = collective});
        return task;
    }

    /// Adds the tasks, and returns what can then be emitted.
    std::vector<std::string> pass(CollectiveRuns& runs, const std::vector<DeviceTaskRef>& added) {
        for (const DeviceTaskRef& task : added) runs.add(task, device);
        std::vector<std::string> emitted;
        while (const std::optional<CollectiveRuns::Item> item = runs.take(false)) {
            emitted.push_back(item->run ? fmt::format("run {}-{}", item->run->start_ns, item->run->end_ns)
                                        : fmt::format("task {}", item->task->start_ns));
        }
        return emitted;
    }

    Pool<DeviceTask> tasks;
    std::shared_ptr<Collective> collective = std::make_shared<Collective>();
    CollectiveRuns by_start{false, 1'000, account};
    CollectiveRuns by_end{true, 1'000, account};
};

TEST_F(CollectiveRunsTest, InStartOrderARunHoldsLaterTasksBackUntilItsLastMaster) {
    EXPECT_THAT(pass(by_start, {kernel(10), master(20), kernel(30)}), ElementsAre("task 10"));
    EXPECT_EQ(by_start.held_since(), 20);
    EXPECT_THAT(pass(by_start, {master(40)}), ElementsAre("run 20-45", "task 20", "task 30", "task 40"));
    EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(CollectiveRunsTest, InEndOrderARunHoldsNothingBack) {
    EXPECT_THAT(pass(by_end, {master(20), kernel(30)}), ElementsAre("task 20", "task 30"));
    EXPECT_THAT(pass(by_end, {master(40)}), testing::UnorderedElementsAre("run 20-45", "task 40"));
}

TEST_F(CollectiveRunsTest, EachReplayIsARunOfItsOwn) {
    EXPECT_THAT(pass(by_start, {master(20, 1), master(30, 1), master(40, 2), master(50, 2)}),
                ElementsAre("run 20-35", "task 20", "task 30", "run 40-55", "task 40", "task 50"));
}

TEST_F(CollectiveRunsTest, GivesUpOnAMissingMasterAfterItsPatience) {
    EXPECT_THAT(pass(by_start, {master(20), kernel(1'025)}), ElementsAre());
    EXPECT_THAT(pass(by_start, {kernel(1'026)}), ElementsAre("run 20-25", "task 20", "task 1025", "task 1026"));
    EXPECT_EQ(reasons(), (Reasons{{"collective_incomplete", 1}}));
}

}  // namespace
}  // namespace npupipe::actors
