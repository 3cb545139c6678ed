// What the program says, leaves behind and exits with when something goes wrong.
#include <pty.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>

#include "program.hpp"

namespace npupipe::test {
namespace {

using testing::Contains;
using testing::StartsWith;

/// Far more than the buffers hold, so that the sources cannot end while a sink stands still.
constexpr int many_tasks = 200'000;

const Arguments gated_export{"export",          "in",       "-o",       "out",       "--plugin",
                             NPUPIPE_GATE_SINK, "--format", "csv,gate", "--threads", "2"};

TEST_F(Program, EachFailureGivesOneMessageItsStatusAndNoOutput) {
    capture("in/PROF_1");
    capture("in/PROF_2");
    fs::create_directory(dir / "empty");
    fs::create_directory_symlink("in/PROF_1", dir / "link");
    write_file(dir / "file", "");
    write_file(dir / "torn.yaml", "sources: [");
    write_file(dir / "plugin.yaml", "plugins: [gone.so]\nsources: {s: {type: device_sim, save: out}}");
    write_file(dir / "scenario.yaml", "taks: 5");
    ASSERT_EQ(::mkfifo((dir / "pipe").c_str(), 0600), 0);
    const std::string example = source_dir / "configs/export.yaml";
    variables = {"CAPTURE=gone"};

    const std::vector<std::tuple<Arguments, int, std::string>> cases{
        {{}, 2, "no command"},
        {{"exprot"}, 2, "exprot"},
        {{"run"}, 2, "PIPELINE is required"},
        {{"run", "gone.yaml"}, 2, "gone.yaml: No such file"},
        {{"run", "empty"}, 2, "empty: Is a directory"},
        {{"run", "torn.yaml"}, 2, "torn.yaml:1:"},
        {{"run", "plugin.yaml"}, 2, "plugin.yaml:1:11: plugins: cannot load gone.so"},
        {{"run", example, "--plugin", "file"}, 2, "file"},
        {{"run", example, "--threads", "0"}, 2, "--threads"},
        {{"run", example, "--threads", "-1"}, 2, "--threads"},
        {{"run", example, "--stats", "out/stats.json"}, 1, "gone: No such file"},
        {{"list", "cvs"}, 2, "did you mean 'csv'?"},
        {{"export", "in"}, 2, "--output is required"},
        {{"export", "in", "-o", ""}, 2, "is empty"},
        {{"export", "gone", "-o", "out"}, 1, "gone: No such file"},
        {{"export", "a\x1b[2J\n\xc2\x9b", "-o", "out"}, 1, R"(a\x1b[2J\x0a\xc2\x9b: No such file)"},
        {{"export", "empty", "-o", "out"}, 1, "empty: no capture"},
        {{"export", "file", "-o", "out"}, 1, "file: not a GE dump"},
        {{"export", "link", "-o", "file/out"}, 1, "file/out"},
        {{"export", "in", "-o", "file/out"}, 1, "file/out"},
        {{"export", "in", "-o", "out", "--format", "csv,console"}, 2, "the sink 'console' has no option `dir`"},
        {{"export", "in", "-o", "out", "--stats", "s.json"}, 2, "holds 2 captures"},
        {{"export", "in", "-o", "in"}, 2, "inside the capture"},
        {{"export", "in/PROF_1", "-o", "link/out"}, 2, "inside the capture"},
        {{"export", "link", "-o", "out", "--stats", "link/s.json"}, 2, "inside the capture"},
        {{"sim", "-o", "out", "--tasks", "many"}, 2, "error: --tasks: expected a whole number"},
        {{"sim", "-o", "out", "--chip", "910"}, 2, "did you mean '910B'?"},
        {{"sim", "-o", "out", "--scenario", "gone.yaml"}, 2, "--scenario: cannot read gone.yaml"},
        {{"sim", "-o", "out", "--scenario", "scenario.yaml"}, 2, "scenario.yaml:1:1: device_sim has no option 'taks'"},
        {{"sim", "-o", "out", "--scenario", "pipe"}, 2, "--scenario: pipe is a pipe; save its text in a file"},
        {{"sim", "-o", "file/out"}, 1, "file/out"},
    };
    const std::set<std::string> before = names_in(".");
    for (const auto& [arguments, status, message] : cases) {
        SCOPED_TRACE(testing::PrintToString(arguments));
        const Outcome outcome = npupipe(arguments);
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.err, HasSubstr(message));
        EXPECT_EQ(lines_in(outcome.err), 1) << outcome.err;
        EXPECT_EQ(outcome.out, "");
        EXPECT_EQ(names_in("."), before);
    }
}

TEST_F(Program, AWrongPipelineGetsALineForEachMistakeFromEveryCommand) {
    write_file(dir / "p.yaml", R"(sources:
  device: {type: soc_log, path: "${CAPTURE}"}
transforms:
  tasks: {type: correlate, inputs: [devise]}
sinks:
  tables: {type: csv, inputs: [tasks], dir: out}
)");
    for (const char* command : {"validate", "run", "graph"}) {
        const Outcome outcome = npupipe({command, "p.yaml"});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_EQ(outcome.err,
                  "p.yaml:2:33: sources.device.path: the environment variable CAPTURE is not set; set it, or write "
                  "${CAPTURE:-default}\n"
                  "p.yaml:4:37: transforms.tasks: no component is called 'devise'; did you mean 'device'?\n"
                  "p.yaml:6:32: sinks.tables: 'tasks' gives tasks whose times were never converted; put a `clock` "
                  "transform in between\n");
    }
}

TEST_F(Program, LostDataIsAWarningAndWithStrictAStatus) {
    capture("in");
    const fs::path log = dir / "in/device_0/data/stars_soc.data.0.slice_0";
    fs::resize_file(log, fs::file_size(log) - 100);

    const Outcome outcome = npupipe({"export", "in", "-o", "out"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, StartsWith("warning: "));
    EXPECT_THAT(read("out/stats.json"), HasSubstr(R"("complete":false)"));
    EXPECT_EQ(npupipe({"export", "in", "-o", "out", "--strict"}).status, 3);
}

TEST_F(Program, AFileSizeLimitFailsTheRunAndLeavesItsAccount) {
    capture("in", 5000);
    const Outcome outcome = npupipe({"export", "in", "-o", "out", "--strict"}, [] {
        const rlimit limit{20'000, 20'000};
        ::setrlimit(RLIMIT_FSIZE, &limit);
    });
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("error: .*File too large"));
    EXPECT_THAT(read("out/stats.json"), HasSubstr(R"("complete":false)"));
    EXPECT_THAT(names_in("out"), Not(Contains("task_time.csv")));
}

TEST_F(Program, AClosedStandardOutputIsAnErrorThatSparesTheTables) {
    const std::string truth = capture("in");
    const std::function<void()> close_it = [] { ::close(STDOUT_FILENO); };
    const std::function<void()> leave_a_broken_pipe = [] {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) == 0) ::dup2(ends[1], STDOUT_FILENO);
    };
    for (const auto& prepare : {close_it, leave_a_broken_pipe}) {
        for (const Arguments& arguments : {Arguments{"list"}, Arguments{"export", "in", "-o", "out"}}) {
            const Outcome outcome = npupipe(arguments, prepare);
            EXPECT_EQ(outcome.status, 1);
            EXPECT_THAT(outcome.err, HasSubstr("cannot write to standard output"));
        }
        EXPECT_EQ(read("out/task_time.csv"), truth);
    }
}

TEST_F(Program, TheFirstSignalDrainsAndReports) {
    capture("in", many_tasks);
    for (const int number : {SIGINT, SIGTERM}) {
        fs::remove_all(dir / "out");
        Process process{launch(gated_export)};
        ASSERT_TRUE(process.prints("at the gate"));
        process.signal(number);
        ASSERT_TRUE(process.prints("Stopping"));
        write_file(dir / "out/open", "");

        const Outcome outcome = process.wait();
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.out, HasSubstr("cut short"));
        EXPECT_THAT(read("out/stats.json"), HasSubstr(R"("interrupted")"));
        EXPECT_THAT(names_in("out"), Not(Contains("task_time.csv")));
    }
}

TEST_F(Program, TheSecondSignalEndsItAndNothingLooksFinished) {
    capture("in");
    Process process{launch(gated_export)};
    ASSERT_TRUE(process.prints("at the gate"));
    process.signal(SIGTERM);
    ASSERT_TRUE(process.prints("Stopping"));
    std::this_thread::sleep_for(std::chrono::milliseconds{60});  // a sooner one counts as the same request
    process.signal(SIGINT);
    EXPECT_EQ(process.wait().status, -SIGINT);
    EXPECT_THAT(names_in("out"), Not(Contains("stats.json")));
}

TEST_F(Program, ProgressShowsOnATerminal) {
    capture("in");
    int screen = -1;
    int terminal = -1;
    ASSERT_EQ(::openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    Process process{launch(gated_export, [&] { ::dup2(terminal, STDERR_FILENO); })};
    ::close(terminal);
    std::array<char, 6> shown{};
    EXPECT_GT(::read(screen, shown.data(), shown.size() - 1), 0);
    EXPECT_THAT(shown.data(), testing::MatchesRegex(" *[0-9]+%\r?"));
    write_file(dir / "out/open", "");
    EXPECT_EQ(process.wait().status, 0);
    ::close(screen);
}

}  // namespace
}  // namespace npupipe::test
