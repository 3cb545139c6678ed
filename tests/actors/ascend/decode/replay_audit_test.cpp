// Which stretch of a run is doubted, on 310P and 910A.
#include "decode/replay_audit.hpp"

#include <gtest/gtest.h>

namespace npupipe::actors {
namespace {

constexpr RunKey task_with(std::uint32_t id) { return {id, 1, RunKey::whole_task}; }

TEST(ReplayAudit, DoubtsOnlyBetweenTheFirstLossAndTheLastUnexplainedOne) {
    ReplayAudit audit;
    for (std::uint32_t time = 0; time < 100; ++time) {
        if (time == 25 || time == 62) {
            audit.on_task_without_record(task_with(time % 10), Ticks{time}, time == 25);
        } else {
            audit.on_match(task_with(time % 10), Ticks{time});
        }
    }
    audit.finish();
    EXPECT_FALSE(audit.doubts(task_with(4), Ticks{24}));
    EXPECT_TRUE(audit.doubts(task_with(6), Ticks{26}));
    EXPECT_TRUE(audit.doubts(task_with(1), Ticks{61}));
    EXPECT_FALSE(audit.doubts(task_with(3), Ticks{63}));
}

TEST(ReplayAudit, TakesAnIdAfterAWrapForAnotherTask) {
    ReplayAudit audit;
    audit.on_match(task_with(5), Ticks{0});  // so that the ids go back once
    for (std::uint32_t time = 1; time < 140'000; ++time) {
        if (time % 7 == 0) {
            audit.on_task_without_record(task_with(time % 65'536), Ticks{time}, false);
        } else {
            audit.on_match(task_with(time % 65'536), Ticks{time});
        }
    }
    audit.finish();
    EXPECT_FALSE(audit.doubts(task_with(100), Ticks{100'000}));
}

}  // namespace
}  // namespace npupipe::actors
