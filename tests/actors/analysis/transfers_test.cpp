// The time of a transfer by RDMA, whose own task only rings a doorbell.
#include <gmock/gmock.h>

#include "actors/analysis/hosted.hpp"

namespace npupipe::actors {
namespace {

TEST(Transfers, ByRdmaLastUntilTheFourthTaskAfterTheirRun) {
    Hosted run{"transfers"};
    core::Names& names = run.names;
    npupipe_communication send{};
    send.group = names.intern("world");
    send.rank_count = 2;
    send.remote_rank = 1;
    send.link = names.intern("ROCE");
    npupipe_communication signal = send;
    send.transport = names.intern("RDMA");
    send.bytes = 1 << 20;

    std::int64_t start_ns = 0;
    for (const npupipe_communication* facts : {&send, &send, &signal, &signal, &signal, &signal, &signal}) {
        run.add(npupipe_task{.start_ns = start_ns, .end_ns = start_ns + 900, .communication = facts});
        start_ns += 1000;
    }
    EXPECT_THAT(run.integers("transfers", "bytes"), testing::ElementsAre(2 << 20));
    EXPECT_THAT(run.integers("transfers", "time_ns"), testing::ElementsAre(5900));
}

}  // namespace
}  // namespace npupipe::actors
