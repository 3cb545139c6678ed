// The time of a transfer by RDMA, whose own task only rings a doorbell.
#include <gtest/gtest.h>
#include <npupipe/records.hpp>

#include "host/listings.hpp"

namespace npupipe::actors {
namespace {

TEST(Transfers, ByRdmaLastUntilTheFourthTaskAfterTheirRun) {
    core::Names names;
    core::Account account;
    core::BatchPool pool;
    npupipe_communication send{};
    send.group = names.intern("world");
    send.rank_count = 2;
    send.remote_rank = 1;
    send.link = names.intern("ROCE");
    npupipe_communication signal = send;
    send.transport = names.intern("RDMA");
    send.bytes = 1 << 20;

    std::vector<npupipe_task> tasks;
    for (const npupipe_communication* facts : {&send, &send, &signal, &signal, &signal, &signal, &signal}) {
        const std::int64_t start_ns = 1000 * std::ssize(tasks);
        tasks.push_back({.start_ns = start_ns, .end_ns = start_ns + 900, .communication = facts});
    }
    const Profile profile;
    const auto transfers = make_transfers({profile, names, account});
    transfers->on_tasks(tasks);
    const core::BatchRef batch = pool.make<npupipe_table>();
    transfers->write(*batch, true);

    const Table table{batch->records<npupipe_table>()[0]};
    ASSERT_EQ(table.row_count(), 1);
    EXPECT_EQ(table.row(0)[table.find_column("Bytes").value()].value.integer, 2 << 20);
    EXPECT_EQ(table.row(0)[table.find_column("Time(us)").value()].value.integer, 5900);
}

}  // namespace
}  // namespace npupipe::actors
