#include "join/xpu_join.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class XpuJoinTest : public JoinFixture {
protected:
    void add_launch(std::uint16_t xpu, std::uint32_t id, const char* kernel) {
        const LaunchRef made = launch(id, 10);
        made->record.device = xpu;
        made->record.kernel_name = names.intern(kernel);
        xpus.add(made);
    }

    std::string_view run(std::uint16_t xpu, std::uint32_t id) {
        return core::view(xpus.join({ticks_at(20), ticks_at(30), id, xpu}, 20).task.kernel_name);
    }

    XpuJoin xpus{known, account};
};

TEST_F(XpuJoinTest, MatchesByDeviceAndIdInAnyOrder) {
    add_launch(0, 1, "a");
    add_launch(0, 2, "b");
    add_launch(1, 1, "c");
    EXPECT_EQ(run(1, 1), "c");
    EXPECT_EQ(run(0, 2), "b");
    EXPECT_EQ(run(0, 1), "a");
    xpus.finish();
    EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(XpuJoinTest, CountsRunsAndLaunchesThatHaveNoPartner) {
    add_launch(0, 1, "replaced");
    add_launch(0, 1, "a");
    add_launch(0, 2, "never run");
    EXPECT_EQ(run(0, 1), "a");
    EXPECT_EQ(run(0, 1), "");
    xpus.finish();
    EXPECT_EQ(reasons(), (Reasons{{"launch_missing", 1}, {"task_missing", 2}}));
}

}  // namespace
}  // namespace npupipe::actors
