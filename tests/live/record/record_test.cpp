// `npupipe record` and the collector, against each behaviour of the simulated driver.
#include <algorithm>
#include <boost/json.hpp>

#include "live/record/recording.hpp"

namespace npupipe::test {
namespace {

/// It ends once there is a file `go`. The file `child` has the id of the process that runs on.
constexpr const char* leaves_a_child = R"("$0" --tasks 0 & echo $! >child; until [ -e go ]; do sleep 0.1; done)";

class Behaviours : public Record, public testing::WithParamInterface<const char*> {};

TEST_P(Behaviours, CostNoTask) {
    const Outcome outcome = record(sim_app(std::string{"--tasks 4000 --truth truth.csv "} + GetParam()));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    expect_same_tasks(tasks(), read_csv(dir / "truth.csv"));
}

INSTANTIATE_TEST_SUITE_P(
    OfTheDriver, Behaviours,
    testing::Values("--chip 950 --graphs captured|engine --streams 3 --all-tasks", "--chip 310B --all-tasks",
                    "--graphs captured|engine --streams 3 --stream-reuse 0.5 --first-task-id 65000 --ffts --xpu",
                    "--devices 4 --streams 2 --extras communication|steps", "--plain-ids --cut-reads --host-ns",
                    "--hold", "--hold --flush-ms 300", "--hold --no-flush", "--drift 20 --slow-counter",
                    "--fail-info 24", "--fail-info 25", "--hide-encoding", "--direct 0.5 --failed 0.05",
                    "--poll-error -1", "--poll-error -5", "--resets 2 --streams 2", "--exit-on-thread",
                    "--log-late 60 --streams 3 --graphs captured|engine --stream-reuse 0.5",
                    "--log-late 60 --chip 950 --graphs captured"));

TEST_F(Record, LateReportsCostNoTaskAndAnOperatorOnlyIfThatIsCounted) {
    for (const std::string flags : {"--tracks-late 60", "--tracks-late 60 --log-late 120"}) {
        const Outcome outcome = record(sim_app("--tasks 4000 --truth truth.csv " + flags));
        expect_same_tasks(tasks(), read_csv(dir / "truth.csv"));
        // It takes a busy machine to hold the application up inside a launch.
        const std::vector<CsvRow> rows = read_csv(dir / "out/op_summary.csv");
        const auto bare =
            std::count_if(rows.begin(), rows.end(), [](const CsvRow& row) { return row.at("Input Shapes") == "N/A"; });
        const std::string lost = bare == 0 ? "{}" : fmt::format(R"({{"operator_late": {}}})", bare);
        EXPECT_EQ(boost::json::parse(read("stats.json")).at("lost"), boost::json::parse(lost));
        EXPECT_EQ(outcome.status, bare == 0 ? 0 : 3) << outcome.err;
    }
}

TEST_F(Record, KernelsHaveTheirOperatorsShapesAndCounters) {
    EXPECT_EQ(record(sim_app("--tasks 16")).err, "");
    const std::vector<CsvRow> operators = read_csv(dir / "out/op_summary.csv");
    ASSERT_EQ(operators.size(), 16);
    EXPECT_EQ(operators[1].at("OP Type"), "MatMulV2");
    EXPECT_NE(operators[1].at("Input Shapes"), "N/A");
    EXPECT_GT(std::stod(operators[1].at("aic_mac_ratio")), 0.5);
    EXPECT_THAT(read("out/clock_fits.csv"), HasSubstr("Error Bound(us)"));
}

TEST_F(Record, TheExampleProfilesACommand) {
    variables.emplace_back("LISTEN=127.0.0.1:0");
    EXPECT_THAT(succeed({"record", source_dir / "configs/live.yaml", "--", NPUPIPE_SIM_APP, "--tasks", "500"}),
                HasSubstr("500 tasks"));
}

TEST_F(Record, MetricsAreNotServedOnABarePort) {
    variables.emplace_back("LISTEN=0");
    EXPECT_THAT(npupipe({"record", source_dir / "configs/live.yaml", "--", NPUPIPE_SIM_APP}).err,
                HasSubstr("no ADDRESS:PORT"));
}

TEST_F(Record, ChildrenAreProfiledWhetherForkedOrRunAtOnceOrInTurn) {
    const std::string app = "\"$0\" --tasks 1500 --truth ";
    const Outcome outcome =
        record({"sh", "-c", app + "a --forks 1 & " + app + "b --device 2; wait; " + app + "c", NPUPIPE_SIM_APP});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<CsvRow> truth;
    for (const char* name : {"a", "a1", "b", "c"}) {
        for (const CsvRow& row : read_csv(dir / name)) truth.push_back(row);
    }
    EXPECT_EQ(truth.size(), 6000);
    expect_same_tasks(tasks(), truth);
}

TEST_F(Record, AShellMayUseTheLowDescriptors) {
    const Outcome outcome =
        record({"sh", "-c", R"(exec 3>three 4>four; "$0" --tasks 500; echo 3 >&3; echo 4 >&4)", NPUPIPE_SIM_APP});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(read("three") + read("four"), "3\n4\n");
    EXPECT_EQ(tasks().size(), 500);
}

TEST_F(Record, AChildThatOutlivesTheCommandIsCounted) {
    Process recorder{recording({"sh", "-c", leaves_a_child, NPUPIPE_SIM_APP})};
    EXPECT_TRUE(eventually([&] { return has_written_tasks(); }));
    write_file(dir / "go", "");
    const Outcome outcome = recorder.wait();
    EXPECT_THAT(outcome.err, HasSubstr("must `wait` for them"));
    EXPECT_EQ(outcome.status, 3);
    ::kill(std::stoi(read("child")), SIGKILL);
}

TEST_F(Record, AProcessThatEndedByItselfIsNotCutShortByBeingReadLate) {
    write_pipeline("pmu: none, keep: {dir: kept}");
    // It runs for a while, with few enough records for the socket to hold them all.
    Process recorder{recording({"sh", "-c", R"("$0" --tasks 20 --log-late 300; echo ended)", NPUPIPE_SIM_APP})};
    ASSERT_TRUE(eventually([&] { return fs::exists(dir / "kept") && !names_in("kept").empty(); }));
    recorder.signal(SIGSTOP);
    ASSERT_TRUE(recorder.prints("ended"));
    recorder.signal(SIGCONT);
    EXPECT_EQ(recorder.wait().err, "");
}

TEST_F(Record, AProcessThatIsSwitchedOffLosesNothingByOutlivingTheCommand) {
    write_pipeline("while_exists: on, keep: {dir: kept}");
    write_file(dir / "on", "");
    Process recorder{recording({"sh", "-c", leaves_a_child, NPUPIPE_SIM_APP})};
    EXPECT_TRUE(eventually([&] { return has_written_tasks(); }));
    fs::remove(dir / "on");
    EXPECT_TRUE(eventually([&] { return fs::exists(dir / "kept" / *names_in("kept").begin() / "host/end_info"); }));
    write_file(dir / "go", "");
    EXPECT_THAT(recorder.wait().err, Not(HasSubstr("must `wait` for them")));
    ::kill(std::stoi(read("child")), SIGKILL);
}

TEST_F(Record, LostRecordsAndNamesAreCounted) {
    EXPECT_EQ(record(sim_app("--tasks 2000 --drop 0.01 --hide-names")).status, 3);
    for (const char* reason : {"record_missing", "begin_missing", "end_missing", "name_missing"}) {
        EXPECT_THAT(read("stats.json"), HasSubstr(reason));
    }
}

TEST_F(Record, AnEmptyResultFailsWithItsCauseAndTheFix) {
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{"true"}, "libprofapi.so: cannot open shared object file: No such file or directory. Run it on a host"},
        {sim_app("--help"), "no process set a device"},
        {sim_app("--start-error -10"), "held by another process (error -10): stop the msprof"},
        {sim_app("--start-error 30"), "turn its own profiler off"},
        {sim_app("--start-error 115"), "call aclrtSetDevice"},
        {sim_app("--fail-info 13"), "did not let the collector read their clock counter"},
        {sim_app("--no-log"), "the devices logged none"},
        {sim_app("--tasks 2 --all-tasks"), "none was launched"}};
    for (const auto& [command, cause] : cases) {
        const Outcome outcome = record(command);
        EXPECT_EQ(outcome.status, 1) << cause;
        EXPECT_THAT(outcome.err.substr(outcome.err.rfind("error: npu")), HasSubstr(cause));
    }
    EXPECT_THAT(npupipe({"run", "live.yaml"}).err, HasSubstr("npupipe record PIPELINE -- COMMAND"));
    EXPECT_EQ(npupipe({"record", source_dir / "configs/demo.yaml", "--", "true"}).status, 2);
}

TEST_F(Record, ABusyChannelIsTakenOnceItIsFree) {
    Process recorder{recording(sim_app("--tasks 0 --start-error -10 --start-failures 1"))};
    ASSERT_TRUE(eventually([&] { return has_written_tasks(); }));
    recorder.signal(SIGTERM);
    EXPECT_THAT(recorder.wait().err, HasSubstr("held by another process"));
}

TEST_F(Record, ItPassesOnTheCommandsWordsStatusAndSignals) {
    const Outcome outcome = record({"sh", "-c", "echo \"$@\"; exit 7", "sh", "[a,b]", "--strict", "--"});
    EXPECT_EQ(outcome.out, "[a,b] --strict --\n");
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(record({"sh", "-c", "kill -PIPE $$"}).status, 128 + SIGPIPE);
    EXPECT_EQ(record({"no-such-program"}).status, 127);

    Process recorder{recording({"sh", "-c", "trap 'exit 9' USR1; echo ready; while sleep 0.01; do :; done"})};
    ASSERT_TRUE(recorder.prints("ready"));
    recorder.signal(SIGUSR1);
    EXPECT_EQ(recorder.wait().status, 9);
}

TEST_F(Record, CollectionIsSwitchedByAFileAndLimitedInTime) {
    write_pipeline("while_exists: on, keep: {dir: kept}");
    Process recorder{recording(sim_app("--tasks 0 --graphs captured --replays 100000"))};
    const auto captures_with = [&](const char* file) {
        std::size_t count = 0;
        for (const std::string& name : names_in("kept")) count += fs::exists(dir / "kept" / name / file) ? 1 : 0;
        return count;
    };
    ASSERT_TRUE(eventually([&] { return fs::exists(dir / "kept"); }));
    for (std::size_t window = 1; window <= 2; ++window) {
        write_file(dir / "on", "");
        ASSERT_TRUE(eventually([&] { return captures_with("device_0/data/stars_soc.data.0.slice_0") == window; }));
        std::this_thread::sleep_for(std::chrono::milliseconds{100});
        fs::remove(dir / "on");
        ASSERT_TRUE(eventually([&] { return captures_with("host/end_info") == window; }));
    }
    recorder.signal(SIGINT);
    recorder.wait();
    EXPECT_THAT(read("stats.json"), testing::ContainsRegex(R"("complete": ?true)")) << "an edge is no loss";
    // The graph was built before the second window.
    const std::vector<CsvRow> rows = tasks();
    ASSERT_GT(rows.size(), 100);
    EXPECT_TRUE(std::any_of(rows.end() - 50, rows.end(),
                            [](const CsvRow& row) { return row.at("kernel_name").starts_with("MatMul"); }));

    write_pipeline("delay: 1h");
    EXPECT_THAT(record(sim_app("--tasks 100")).err, HasSubstr("collection was never on"));
    write_pipeline("duration: 2s");
    Process limited{recording(sim_app("--tasks 0"))};
    EXPECT_TRUE(eventually([&] { return fs::exists(dir / "out/task_time.csv"); }));
    EXPECT_TRUE(limited.is_running());
    limited.signal(SIGTERM);
    EXPECT_THAT(limited.wait().err, Not(HasSubstr("npupipe has gone")));
}

TEST_F(Record, KeptBytesExportToTheSameTasksAndStayWithinTheirLimit) {
    write_pipeline("keep: {dir: '原始 a'}");
    EXPECT_EQ(record(sim_app("--tasks 3000 --graphs captured --streams 2 --all-tasks")).status, 0);
    succeed({"export", "原始 a", "-o", "again", "--strict"});
    expect_same_tasks(read_csv(dir / "again/task_time.csv"), tasks());

    write_pipeline("keep: {dir: reset}");
    EXPECT_EQ(record(sim_app("--tasks 501 --resets 2")).status, 0);
    EXPECT_EQ(npupipe({"export", "reset", "-o", "again", "--strict"}).err, "");
    expect_same_tasks(read_csv(dir / "again/task_time.csv"), tasks());

    write_pipeline("keep: {dir: small, mib: 8}");
    EXPECT_THAT(record(sim_app("--tasks 20000")).err, HasSubstr("keep.mib"));
    EXPECT_EQ(tasks().size(), 20'000);
    std::uintmax_t bytes = 0;
    for (const auto& file : fs::recursive_directory_iterator{dir / "small"})
        bytes += file.is_regular_file() ? file.file_size() : 0;
    EXPECT_LE(bytes, 8U << 20U);
    EXPECT_EQ(npupipe({"export", "small", "-o", "again"}).status, 0);
}

}  // namespace
}  // namespace npupipe::test
