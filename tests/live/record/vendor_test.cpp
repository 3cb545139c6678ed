// What the sources of the vendor's driver and runtime say that they do, and what live collection makes of it.
#include "live/record/recording.hpp"

namespace npupipe::test {
namespace {

class Vendor : public Record {
protected:
    /// How many rows of task_time.csv can be read while the run goes on.
    std::size_t rows_so_far() const {
        return fs::exists(dir / "out/task_time.csv.partial")
                   ? std::max<std::size_t>(lines_in(read("out/task_time.csv.partial")), 1) - 1
                   : 0;
    }
};

TEST_F(Vendor, Cann85IsCollected) {
    variables.emplace_back("SIM_CANN=8.5");
    const Outcome outcome = record(sim_app("--tasks 2000 --graphs captured --resets 1 --truth truth.csv"));
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(outcome.status, 0);
    expect_same_tasks(tasks(), read_csv(dir / "truth.csv"));
}

TEST_F(Vendor, AnOlderReleaseIsRefusedWithTheOneThatIsNeeded) {
    variables.emplace_back("SIM_CANN=old");
    const Outcome outcome = record(sim_app("--tasks 100"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("needs CANN 8.5.0 or later"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("LD_PRELOAD")));
}

class Releases : public Vendor, public testing::WithParamInterface<const char*> {};

TEST_P(Releases, KeepAGraphsKernelsInEachWindowOfCollection) {
    variables.push_back(std::string{"SIM_CANN="} + GetParam());
    write_pipeline("while_exists: on, pmu: none, keep: {dir: kept}");
    write_file(dir / "on", "");
    Process recorder{recording(sim_app("--tasks 0 --graphs captured --replays 100000"))};
    const auto windows_with = [&](const char* file, std::uintmax_t bytes) {
        std::size_t count = 0;
        for (const std::string& name : names_in("kept")) {
            std::error_code absent;
            count += fs::file_size(dir / "kept" / name / file, absent) >= bytes && !absent ? 1 : 0;
        }
        return count;
    };
    ASSERT_TRUE(eventually([&] { return fs::exists(dir / "kept"); }));
    for (std::size_t window = 1; window <= 3; ++window) {
        write_file(dir / "on", "");
        ASSERT_TRUE(
            eventually([&] { return windows_with("device_0/data/stars_soc.data.0.slice_0", 500'000) == window; }));
        fs::remove(dir / "on");
        ASSERT_TRUE(eventually([&] { return windows_with("host/end_info", 1) == window; }));
    }
    recorder.signal(SIGINT);
    recorder.wait();
    const std::vector<CsvRow> rows = read_csv(dir / "out/op_summary.csv");
    ASSERT_GT(rows.size(), 1000);
    const std::vector<CsvRow> all = tasks();
    EXPECT_GT(ns_of(rows.back().at("Task Start Time(us)")), ns_of(all.at(all.size() - 1000).at("task_start(us)")))
        << "the last window has no operator";
    const auto is_whole = [](const CsvRow& row) {
        return row.at("Model ID") != "4294967295" && row.at("Input Shapes") != "N/A";
    };
    EXPECT_TRUE(std::all_of(rows.end() - 1000, rows.end(), is_whole));
}

INSTANTIATE_TEST_SUITE_P(OfCann, Releases, testing::Values("8.5", "9.0", "9.1"));

TEST_F(Vendor, TheLogIsReadWhileAFlushHangs) {
    Process recorder{recording(sim_app("--tasks 50000 --flush-ms 20000"))};
    // These are more than the driver's ring holds, and they come long before the flush returns.
    ASSERT_TRUE(eventually([&] { return rows_so_far() > 40'000; }));
    const std::vector<CsvRow> rows = read_csv(write_file(dir / "so_far.csv", [&] {
        const std::string text = read("out/task_time.csv.partial");
        return text.substr(0, text.rfind('\n') + 1);
    }()));
    // The one stream's ids count its tasks, so none is missing.
    EXPECT_EQ(rows.at(39'999).at("task_id"), "39999");
}

TEST_F(Vendor, AChannelWhoseFlushTimedOutIsCountedAndStartedAgain) {
    Process recorder{recording(sim_app("--tasks 0 --hold --flush-timeouts 1"))};
    ASSERT_TRUE(eventually([&] { return rows_so_far() > 20'000; }));
    recorder.signal(SIGTERM);
    const Outcome outcome = recorder.wait();
    EXPECT_THAT(outcome.err, HasSubstr("got no answer from the device (error 16)"));
    EXPECT_EQ(outcome.status, 3);
}

TEST_F(Vendor, AnOverrunOfTheRingIsALossAlthoughTheRollingCounterHidesIt) {
    write_pipeline("pmu: none");
    const Outcome outcome = record(sim_app("--tasks 40000 --overruns 1"));
    EXPECT_LT(tasks().size(), 20'000);
    EXPECT_THAT(read("stats.json"), Not(HasSubstr("record_missing")));
    EXPECT_EQ(outcome.status, 3) << outcome.err;
}

/// With an hour of patience, a row that waited for anything but the clock would not come in the test's time. But a
/// kernel without an operator does wait for one, for a quarter of the patience.
TEST_F(Vendor, RowsAppearWhileTheApplicationIsQuiet) {
    for (const std::string flags :
         {"--direct 0.5", "--no-flush", "--all-tasks --streams 3 --extras communication|steps"}) {
        write_pipeline("", "", flags.starts_with("--direct") ? "" : "patience: 1h");
        fs::remove(dir / "truth.csv");
        Process recorder{recording(sim_app("--tasks 60 --linger --truth truth.csv " + flags))};
        ASSERT_TRUE(eventually([&] { return fs::exists(dir / "truth.csv"); }));
        ASSERT_TRUE(eventually([&] { return rows_so_far() == read_csv(dir / "truth.csv").size(); })) << flags;
        recorder.signal(SIGTERM);
        EXPECT_EQ(recorder.wait().status, 0) << flags;
    }
}

}  // namespace
}  // namespace npupipe::test
