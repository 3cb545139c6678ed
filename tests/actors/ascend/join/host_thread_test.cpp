#include "join/host_thread.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class HostThreadTest : public JoinFixture {
protected:
    LaunchRef add_launch(std::int64_t time_ns) {
        LaunchRef made = launch(0, time_ns);
        thread.add(made);
        return made;
    }

    /// Returns its correlation id.
    std::uint64_t add_span(Name level, std::int64_t start_ns, std::int64_t end_ns, const char* item = "",
                           Name name = nullptr, std::uint32_t model = NPUPIPE_NONE) {
        thread.add(TickSpan{{.start_ns = start_ns,
                             .end_ns = end_ns,
                             .correlation_id = ++spans,
                             .name = name,
                             .level = level,
                             .item = names.intern(item),
                             .model = model}});
        return spans;
    }

    HostThread thread{known, account};
    std::uint64_t spans = 0;
};

TEST_F(HostThreadTest, ALongCopyIsSharedAmongTheLaunchesOfItsCall) {
    const std::vector all{add_launch(99), add_launch(100), add_launch(100), add_launch(100), add_launch(101)};
    for (const LaunchRef& each : all) each->record.type = known.copy;
    thread.add(CopyDetail{Ticks{100}, 0, {250, 100, names.intern("host to device")}});
    std::vector<std::uint64_t> bytes;
    bytes.reserve(all.size());
    for (const LaunchRef& each : all) bytes.push_back(each->copy_bytes);
    EXPECT_THAT(bytes, testing::ElementsAre(0, 100, 100, 50, 0));
}

TEST_F(HostThreadTest, ASpanHoldsWhatIsAfterItsStartAndNotAfterItsEnd) {
    const std::vector all{add_launch(100), add_launch(101), add_launch(200), add_launch(201)};
    add_span(known.node, 100, 200, "Add");
    std::vector<bool> inside;
    inside.reserve(all.size());
    for (const LaunchRef& each : all) inside.push_back(each->in_node);
    EXPECT_THAT(inside, testing::ElementsAre(false, true, true, false));
}

TEST_F(HostThreadTest, TheInnermostNodeAndTheOutermostModelCount) {
    const LaunchRef kernel = add_launch(150);
    add_span(names.intern("runtime"), 140, 160);
    const std::uint64_t inner = add_span(known.node, 130, 170, "Inner");
    add_span(known.node, 120, 180, "Outer");
    add_span(known.model, 110, 190, "", nullptr, 1);
    add_span(known.model, 100, 200, "", nullptr, 2);
    EXPECT_EQ(core::view(kernel->node_item), "Inner");
    EXPECT_EQ(kernel->correlation_id, inner);
    EXPECT_EQ(kernel->model, 2);
}

TEST_F(HostThreadTest, OutsideAnyNodeACopyTakesTheOutermostCallAndAKernelTheInnermost) {
    const LaunchRef kernel = add_launch(150);
    const LaunchRef copy = add_launch(151);
    copy->record.task_class = TaskClass::other;
    const std::uint64_t inner = add_span(known.acl, 140, 160);
    const std::uint64_t outer = add_span(known.acl, 130, 170);
    EXPECT_EQ(kernel->correlation_id, inner);
    EXPECT_EQ(copy->correlation_id, outer);
}

TEST_F(HostThreadTest, ANodeGivesItsDetailsToItsOwnLaunchOnly) {
    const LaunchRef described = add_launch(150);
    const LaunchRef bare = add_launch(250);
    thread.add(BasicDetail{ticks_at(110), 1, {.block_count = 24}});
    thread.add(TensorDetail{ticks_at(110), 1, {5}});
    thread.add(TensorDetail{ticks_at(110), 1, {2}});
    add_span(known.node, 100, 200, "Concat");
    add_span(known.node, 200, 300, "Add");
    EXPECT_EQ(described->info.value_or(OperatorInfo{}).block_count, 24);
    EXPECT_EQ(described->tensors.size(), 5 + 2);
    EXPECT_FALSE(bare->info.has_value());
    EXPECT_TRUE(bare->tensors.empty());
}

TEST_F(HostThreadTest, CountsDetailsThatNoNodeHolds) {
    thread.add(BasicDetail{ticks_at(50), 1, {}});
    add_span(known.node, 100, 200, "Add");
    thread.finish();
    EXPECT_EQ(reasons(), (Reasons{{"details_unmatched", 1}}));
}

TEST_F(HostThreadTest, CountsANodeThatComesAfterItsTaskWasEmitted) {
    add_launch(150)->was_emitted = true;
    EXPECT_TRUE(thread.trim());
    add_span(known.node, 100, 200, "Add");
    EXPECT_EQ(reasons(), (Reasons{{"operator_late", 1}}));
}

TEST_F(HostThreadTest, CountsASpanOfCommunicationThatComesAfterItsCopyWasEmitted) {
    const LaunchRef copy = add_launch(150);
    copy->record.task_class = TaskClass::other;
    copy->was_emitted = true;
    thread.trim();
    add_span(known.communication_level, 140, 160, "Memcpy", known.master);
    EXPECT_EQ(reasons(), (Reasons{{"operator_late", 1}}));
}

TEST_F(HostThreadTest, TheFirstTaskOfAVeryLargeModelGetsItsId) {
    thread.open_model(ticks_at(1));
    const LaunchRef first = graph_launch(0, 2);
    thread.add(first);
    for (std::uint32_t i = 0; i < HostThread::max_launches; ++i) thread.add(graph_launch(i, 3 + i));
    add_span(known.model, 1, 1 * ms, "", nullptr, 7);
    EXPECT_EQ(first->model, 7);
}

TEST_F(HostThreadTest, LaunchesInAnOpenModelWaitForItsSpan) {
    const LaunchRef before = add_launch(50);
    thread.open_model(ticks_at(100));
    const LaunchRef inside = add_launch(150);
    const LaunchRef after = add_launch(250);
    thread.close_model(ticks_at(100), ticks_at(200));
    EXPECT_FALSE(before->awaits_model);
    EXPECT_TRUE(inside->awaits_model);
    EXPECT_FALSE(after->awaits_model);
}

TEST_F(HostThreadTest, TheNodeAroundSpansOfCommunicationIsOneCollective) {
    const LaunchRef master = add_launch(115);
    const LaunchRef slave = add_launch(135);
    add_span(known.communication_level, 110, 120, "Memcpy", known.master);
    add_span(known.communication_level, 130, 140, "Memcpy", names.intern("slave"));
    add_span(known.node, 100, 200, "hcom_allReduce_");
    const std::shared_ptr<Collective> collective = master->communication->collective;
    ASSERT_NE(collective, nullptr);
    EXPECT_EQ(slave->communication->collective, collective);
    EXPECT_EQ(collective->masters, 1);
    EXPECT_EQ(core::view(collective->info.facts.name), "hcom_allReduce_");
}

}  // namespace
}  // namespace npupipe::actors
