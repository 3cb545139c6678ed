// The wait, transit and bandwidth of communication operators. Expected values are worked out by hand from the rules.
#include <gmock/gmock.h>

#include "actors/analysis/hosted.hpp"
#include "communication/rankings.hpp"

namespace npupipe::actors {
namespace {

class CommunicationRun : public testing::Test {
protected:
    /// Times are in µs. Plane 0 is the master.
    void task(const char* name, std::int64_t start, std::int64_t end, std::uint32_t plane = 0, std::uint64_t bytes = 0,
              const char* link = "HCCS", const char* rdma_type = "INVALID_TYPE") {
        const bool is_rdma = std::string_view{link} == "ROCE";
        const bool is_local = std::string_view{link} == "ON_CHIP";
        const npupipe_communication facts{.name = run.names.intern(name),
                                          .link = run.names.intern(link),
                                          .transport = run.names.intern(is_rdma ? "RDMA" : "SDMA"),
                                          .bytes = bytes,
                                          .local_rank = 2,
                                          .remote_rank = is_local ? NPUPIPE_NONE : 3,
                                          .plane = plane,
                                          .is_master = plane == 0 ? 1U : 0U,
                                          .rdma_type = run.names.intern(rdma_type)};
        add(facts, start, end, NPUPIPE_TASK_PRIMARY);
    }

    void collective(const char* name, std::int64_t start, std::int64_t end) {
        const npupipe_text* const text = run.names.intern(name);
        add({.name = text, .group = run.names.intern("world"), .group_hash = 77}, start, end,
            NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR, text);
    }

    void add(const npupipe_communication& facts, std::int64_t start, std::int64_t end, std::uint32_t flags,
             const npupipe_text* name = nullptr) {
        run.add(npupipe_task{.start_ns = 1000 * start,
                             .end_ns = 1000 * end,
                             .correlation_id = call,
                             .type = facts.name,
                             .op_name = name,
                             .communication = &facts,
                             .flags = flags,
                             .context = NPUPIPE_NONE});
    }

    /// Elapsed, transit, wait, synchronization and idle, of the only operator.
    std::vector<std::int64_t> times() {
        std::vector<std::int64_t> us;
        for (const char* id : {"time_ns", "transit_ns", "wait_ns", "synchronization_ns", "idle_ns"}) {
            for (const std::int64_t ns : run.integers("collective_times", id)) us.push_back(ns / 1000);
        }
        return us;
    }

    Hosted run{"communication"};
    std::uint64_t call = 1;
};

TEST_F(CommunicationRun, TimesAreOfTheMasterPlaneAndBandwidthOfAll) {
    task("Notify_Wait", 5, 130, 1);
    collective("hcom_allReduce__077_0_1", 100, 200);
    task("Memcpy", 100, 104, 0, 9000, "ON_CHIP");
    task("Notify_Wait", 104, 124);
    task("Reduce_Inline", 130, 160, 0, 600'000, "HCCS_SW");
    task("Memcpy", 130, 140, 1, 40'000'000, "SIO");
    task("Notify_Wait", 160, 200);
    task("Memcpy", 201, 221, 1, 600'000);

    EXPECT_THAT(times(), testing::ElementsAre(100, 30, 60, 20, 10));
    EXPECT_THAT(run.texts("collective_times", "group_id"), testing::ElementsAre("77"));
    EXPECT_THAT(run.texts("collective_bandwidth", "link"), testing::ElementsAre("HCCS", "SDMA", "SIO"));
    EXPECT_THAT(run.integers("collective_bandwidth", "bytes"), testing::ElementsAre(1'200'000, 41'200'000, 40'000'000));
    EXPECT_THAT(run.integers("collective_bandwidth", "packets"), testing::ElementsAre(2, 0, 1));
    const auto real = [](const npupipe_cell& cell) { return cell.value.real; };
    EXPECT_THAT(run.column("collective_bandwidth", "gb_per_s", real), testing::ElementsAre(24, 686.6667, 4000));
    EXPECT_THAT(run.column("collective_bandwidth", "large_share", real), testing::ElementsAre(0, 0, 1));
    // Each of the two routes has a top, a middle, a bottom and a total.
    EXPECT_THAT(run.integers("communication_matrix", "target_rank"), testing::ElementsAre(2, 2, 2, 2, 3, 3, 3, 3));
    EXPECT_EQ(run.texts("communication_matrix", "link").front(), "LOCAL");
}

TEST_F(CommunicationRun, RdmaPayloadsArriveWithTheFourthTaskAfterThem) {
    task("RDMASend", 0, 1, 0, 400'000, "ROCE", "RDMA_SEND_PAYLOAD");
    task("RDMASend", 1, 2, 0, 400'000, "ROCE", "RDMA_SEND_PAYLOAD");
    for (const std::int64_t start : {2, 30}) {
        task("RDMASend", start, start + 1, 0, 4, "ROCE", "RDMA_SEND_NOTIFY");
        task("Notify_Wait", start + 1, start + 10);
    }
    task("Notify_Wait", 40, 47);
    task("RDMASend", 47, 50, 0, 400'000, "ROCE", "RDMA_SEND_PAYLOAD");  // nothing shows when it arrived
    collective("hcom_allGather__077_0_1", 0, 50);                       // as in order of end

    EXPECT_THAT(times(), testing::ElementsAre(50, 40, 7, 0, 3));
    EXPECT_THAT(run.integers("collective_bandwidth", "packet_bytes"), testing::ElementsAre(800'000));
}

TEST_F(CommunicationRun, RdmaPayloadsOfASendArriveWithTheSecondTaskAfterThem) {
    collective("hcom_send__077_0_1", 0, 30);
    task("RDMASend", 0, 1, 0, 400'000, "ROCE", "RDMA_SEND_PAYLOAD");
    task("RDMASend", 1, 2, 0, 4, "ROCE", "RDMA_SEND_NOTIFY");
    task("Notify_Wait", 2, 20);
    task("Notify_Wait", 20, 30);

    EXPECT_THAT(times(), testing::ElementsAre(30, 20, 10, 0, 0));
    EXPECT_THAT(run.texts("collective_times", "kind"), testing::ElementsAre("p2p"));
}

TEST_F(CommunicationRun, AnOperatorWhoseTasksAreNotDescribedHasNoRow) {
    collective("hcom_allReduce__N/A_0_1", 0, 30);
    task("Notify_Wait", 0, 30, NPUPIPE_NONE);
    EXPECT_THAT(times(), testing::IsEmpty());
}

TEST_F(CommunicationRun, TheMatrixRanksOperatorsByBandwidth) {
    const std::array names{"hcom_reduceScatter__077_0_1", "hcom_reduceScatter__077_1_1", "hcom_reduceScatter__077_2_1",
                           "hcom_reduceScatter__077_3_1"};
    const std::array<std::int64_t, 4> lengths{20, 10, 40, 10};
    for (std::size_t i = 0; i < names.size(); ++i, ++call) {
        const auto start = static_cast<std::int64_t>(5000 * i);
        collective(names[i], start, start + lengths[i]);
        task("Memcpy", start, start + lengths[i], 0, 1000);
    }
    EXPECT_THAT(run.texts("communication_matrix", "type"), testing::Each("reduce"));
    EXPECT_THAT(run.texts("communication_matrix", "place"),
                testing::ElementsAre("top1", "middle", "bottom1", "total", "bottom2", "bottom3"));
    EXPECT_THAT(run.texts("communication_matrix", "name"),
                testing::ElementsAre(names[1], names[0], names[2], "", names[0], names[3]));
}

TEST(CommunicationRankings, AreExactForMoreRunsThanMemoryHolds) {
    communication::Rankings rankings;
    constexpr std::int64_t count = 100'003;  // a prime, so that the sizes are 1 to count, shuffled
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t bytes = i * 7919 % count + 1;
        const std::string name = "run " + std::to_string(bytes);
        rankings.add(NPUPIPE_NONE, 0, name, {communication::Link::hccs, {bytes, 1, 1}});
        if (bytes == 5) rankings.add(3, 9, name, {communication::Link::rdma, {bytes, 1, 1}});
    }
    EXPECT_EQ(rankings.next_step(), 3U);
    EXPECT_EQ(rankings.take_step().at(0).route, 9U);
    EXPECT_EQ(rankings.next_step(), NPUPIPE_NONE);
    const auto places = rankings.take_step().at(0).places;
    std::vector<std::string> names;
    names.reserve(places.size());
    for (const auto& [place, entry] : places) names.push_back(entry.name);
    EXPECT_THAT(names, testing::ElementsAre("run 100003", "run 50002", "run 1", "", "run 2", "run 3"));
    EXPECT_EQ(places.at(3).second.traffic.bytes, count * (count + 1) / 2);
    EXPECT_EQ(rankings.next_step(), std::nullopt);
}

}  // namespace
}  // namespace npupipe::actors
