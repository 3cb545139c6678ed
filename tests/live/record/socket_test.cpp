// `npupipe run` on a socket, while collectors and npupipe itself come and go.
#include <boost/json.hpp>

#include "live/record/recording.hpp"
#include "process/local_socket.hpp"

namespace npupipe::test {
namespace {

class Socket : public Record {
protected:
    Launch listening() const {
        write_pipeline("socket: socket, pmu: none");
        return launch({"run", "live.yaml", "--stats", "stats.json"});
    }
    bool is_there() const {
        return eventually([&] { return fs::exists(dir / "socket"); });
    }
};

TEST_F(Socket, IsItsUsersAloneAndTurnsAwayWhatIsNoCollector) {
    Process engine{listening()};
    ASSERT_TRUE(is_there());
    EXPECT_EQ(fs::status(dir / "socket").permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_THAT(npupipe({"run", "live.yaml"}).err, HasSubstr("cannot listen on socket: Address already in use"));
    wire::LocalSocket::connect(dir / "socket").send("GET / HTTP/1.1\r\n\r\n");
    EXPECT_EQ(Process{preloaded("--tasks 500")}.wait().err, "");
    engine.signal(SIGINT);
    EXPECT_THAT(engine.wait().err, HasSubstr("it is no collector"));
    EXPECT_EQ(tasks().size(), 500);
    EXPECT_FALSE(fs::exists(dir / "socket"));
}

TEST_F(Socket, AKilledApplicationLeavesItsTasksAndIsCounted) {
    Process engine{listening()};
    ASSERT_TRUE(is_there());
    Process application{preloaded("--tasks 0 --truth truth.csv")};
    ASSERT_TRUE(eventually([&] { return has_written_tasks(); }));
    application.signal(SIGKILL);
    application.wait();
    engine.signal(SIGINT);
    EXPECT_EQ(engine.wait().status, 0);
    EXPECT_THAT(read("stats.json"), HasSubstr("process_vanished"));
    // The one stream's ids count its tasks, so none is missing before the last.
    EXPECT_EQ(std::stoul(tasks().back().at("task_id")) + 1, tasks().size());
}

TEST_F(Socket, TheApplicationOutlivesNpupipeAndFindsTheNext) {
    std::optional<Process> engine{std::in_place, listening()};
    ASSERT_TRUE(is_there());
    Process application{preloaded("--tasks 0")};
    ASSERT_TRUE(eventually([&] { return has_written_tasks(); }));
    engine.reset();
    ASSERT_TRUE(application.prints("records were not delivered"));
    fs::remove_all(dir / "out");
    engine.emplace(listening());
    EXPECT_TRUE(eventually([&] { return has_written_tasks(); }));
    application.signal(SIGTERM);
    EXPECT_EQ(application.wait().status, 0);
}

TEST_F(Socket, TasksThatWereQueuedBeforeNpupipeCameAreNoLoss) {
    Process application{preloaded("--tasks 0 --slowdown 300")};   // which keeps its stream full
    std::this_thread::sleep_for(std::chrono::milliseconds{200});  // so that it is likely to be at work
    Process engine{listening()};
    ASSERT_TRUE(eventually([&] { return has_written_tasks(); }));
    engine.signal(SIGINT);
    engine.wait();
    EXPECT_EQ(boost::json::parse(read("stats.json")).at("lost"), boost::json::object{});
}

TEST_F(Socket, AStalledNpupipeCostsCountedRecordsAndNeverTheApplication) {
    Process engine{listening()};
    ASSERT_TRUE(is_there());
    // These give 32 MiB in about a third of their time.
    Process application{preloaded("--tasks 150000 --devices 4 --truth truth.csv")};
    ASSERT_TRUE(eventually([&] { return has_written_tasks(); }));
    engine.signal(SIGSTOP);
    ASSERT_TRUE(eventually([&] { return fs::exists(dir / "truth.csv"); }));
    engine.signal(SIGCONT);
    const Outcome outcome = application.wait();
    EXPECT_EQ(outcome.status, 0);
    engine.signal(SIGINT);
    engine.wait();
    EXPECT_LT(lines_in(read("out/task_time.csv")), 150'000);
    EXPECT_THAT(read("stats.json") + outcome.err, testing::AnyOf(HasSubstr("link_full"), HasSubstr("has stalled")));
}

}  // namespace
}  // namespace npupipe::test
