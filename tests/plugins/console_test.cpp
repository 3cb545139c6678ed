// What the console sink prints.
#include <fcntl.h>
#include <unistd.h>

#include "driver.hpp"

namespace npupipe::test {
namespace {

using testing::HasSubstr;

class Console : public testing::Test {
protected:
    void send_capture(std::uint32_t rank = NPUPIPE_NONE) {
        sink.send(npupipe_capture{.chip = sink.text("910B"), .rank = rank});
    }

    void send_loss(const char* reason, const char* summary, std::uint64_t count, npupipe_severity severity) {
        sink.send(npupipe_loss{
            .count = count, .reason = sink.text(reason), .summary = sink.text(summary), .severity = severity});
    }

    void send_operator(std::int64_t device, const std::string& name, std::int64_t count, std::int64_t total_ns,
                       double ratio) {
        sink.send_table("operators", {"Name", "Device_id", "Count", "Total Time(us)", "Median(us)", "Ratio(%)"},
                        {cell(sink.text(name)), integer(device), integer(count), duration(total_ns),
                         duration(total_ns / count), real(ratio)});
    }

    Driver sink{load(bundled("console")), {{.integer = 2}}};
};

TEST_F(Console, ShowsBusyTimeAndTheTopOperatorsOfEachDevice) {
    send_capture(3);
    std::vector tasks(1236, sink.task(0, 1));
    tasks[0].flags = 0;
    tasks[1].flags |= NPUPIPE_TASK_XPU;
    sink.send_all(tasks);
    sink.send_table("device_time", {"Device_id", "Tasks", "Window(us)", "Busy(us)", "Idle(us)"},
                    {integer(0), integer(1233), duration(2'000'000'000), duration(1'500'000'000), duration(500'000'000),
                     integer(1), integer(1), duration(900), duration(900), duration(0)});
    send_operator(0, "MatMul", 1000, 999'999'000, 66.67);
    send_operator(0, "矩阵加法", 200, 400'000'000, 26.67);
    send_operator(0, "Cast", 33, 100'000'000, 6.67);
    send_operator(1, "Add", 1, 900, 100);
    sink.send_table("api_statistic", {"Name"}, {cell(sink.text("ignored"))});

    EXPECT_EQ(sink.print(), R"(Ascend 910B or 910_93, rank 3: 1,234 tasks and 1 XPU task

  Device  Tasks  Window    Busy       Idle  Busy share
       0  1,233  2.00 s  1.50 s  500.00 ms       75.0%
       1      1  900 ns  900 ns       0 ns      100.0%

Top operators on device 0 (2 of 3)
  Share      Total  Count   Median  P99  Max  Name
  66.7%     1.00 s  1,000  1.00 ms    -    -  MatMul
  26.7%  400.00 ms    200  2.00 ms    -    -  矩阵加法

Top operators on device 1 (1 of 1)
   Share   Total  Count  Median  P99  Max  Name
  100.0%  900 ns      1  900 ns    -    -  Add

Nothing was lost.
)");
}

TEST_F(Console, WrapsTheFindingsAndListsIdleTimeByCause) {
    const std::string word(90, 'a');
    sink.send_table("findings", {"Finding", "Advice"}, {cell(sink.text(word + " is\x1b.")), cell(sink.text("Try."))});
    sink.send_table("idle_causes", {"Cause", "Count", "Time(us)"},
                    {cell(sink.text("stall")), integer(2), duration(1500)});
    EXPECT_EQ(sink.print(),
              "Findings\n  - " + word + "\n    is\\x1b. Try.\n\n     Idle  Gaps  Cause\n  1.50 us     2  stall\n");
}

TEST_F(Console, LeadsWithTheModelOfTheFirstDevice) {
    sink.send_table("findings", {"Finding"}, {cell(sink.text("Slow."))});
    sink.send_table(
        "step_kinds", {"Device_id", "Kind", "Steps", "Median(us)", "Layers", "Layer Kinds"},
        {integer(2), cell(sink.text("decode")), integer(9), duration(1500), integer(3), cell(sink.text("3 moe"))});
    sink.send_table("blocks", {"Device_id", "Block", "Ratio(%)"},
                    {integer(2), cell(sink.text("moe")), real(75), integer(2), cell(sink.text("norm")), real(25),
                     integer(3), cell(sink.text("head")), real(100)});
    EXPECT_EQ(sink.print(), R"(The model on device 2 (the tables have the other devices too)
  Steps   Median  Max  Busy  Kernels  Kind
      9  1.50 us    -     -        -  decode, with 3 layers (moe)
  Blocks: moe 75.0%, norm 25.0%.

Findings
  - Slow.
)");
}

TEST_F(Console, SaysThatStepsInferredWithoutLayersMayBeLayers) {
    sink.send_table("steps", {"Device_id", "Source"}, {integer(0), cell(sink.text("inferred"))});
    sink.send_table("step_kinds", {"Device_id", "Kind", "Steps"}, {integer(0), cell(sink.text("A")), integer(9)});
    EXPECT_EQ(sink.print(), R"(The model on device 0
  Steps  Median  Max  Busy  Kernels  Kind
      9       -    -     -        -  A
  These are repetitions of the same kernels. Each may be a layer, and not a whole step.
)");
}

TEST_F(Console, GivesEachAdviceOnce) {
    const npupipe_cell advice = cell(sink.text("Fuse it."));
    sink.send_table("findings", {"Finding", "Advice"}, {cell(sink.text("A.")), advice, cell(sink.text("B.")), advice});
    EXPECT_EQ(sink.print(), "Findings\n  - A. Fuse it.\n  - B.\n");
}

TEST_F(Console, TotalsLossesByReason) {
    send_capture();
    send_loss("end_missing", "task(s) have no end record", 300, NPUPIPE_LOST);
    send_loss("late", "row(s) are out of order", 1, NPUPIPE_DOUBTED);
    send_loss("end_missing", "task(s) have no end record", 12, NPUPIPE_LOST);
    EXPECT_EQ(sink.print(), R"(Ascend 910B or 910_93: 0 tasks

Lost
  312  task(s) have no end record (end_missing)
In doubt
  1  row(s) are out of order (late)
)");
}

TEST_F(Console, SaysThatARunWasCutShortAndHowToGetTheTables) {
    send_capture();
    sink.send(sink.task(0, 1));
    EXPECT_EQ(sink.print(NPUPIPE_CUT_SHORT), R"(Ascend 910B or 910_93: 1 task

For busy time and top operators, add a 'summarize' to this sink's inputs.

The run was cut short: these figures cover only a part of the input.
)");
}

TEST_F(Console, ClaimsNothingAboutLossWhenItGetsOnlyTables) {
    sink.send_table("device_time", {"Device_id"}, {});
    sink.send_table("operators", {"Name"}, {});
    EXPECT_EQ(sink.print(), "No task ran on a device.\n");
}

TEST_F(Console, ShowsAMissingColumnAsADashAndNoControlCharacter) {
    sink.send_table("operators", {"Name"}, {cell(sink.text("\x1b]0;title\a\n\xc2\x9b\xff"))});
    EXPECT_THAT(sink.print(),
                HasSubstr(R"(      -      -      -       -    -    -  \x1b]0;title\x07\x0a\xc2\x9b\xff)"));
}

TEST_F(Console, ShortensLongAndWideNamesInTheMiddle) {
    const auto repeat = [](const std::string& text, int times) {
        std::string all;
        while (times-- > 0) all += text;
        return all;
    };
    send_operator(0, repeat("a", 500) + "_tail", 1, 1, 50);
    send_operator(0, repeat("算", 31), 1, 1, 50);
    send_operator(1, repeat("b", 60), 1, 1, 100);
    const std::string text = sink.print();
    EXPECT_THAT(text, HasSubstr(" " + repeat("a", 34) + "..." + repeat("a", 18) + "_tail\n"));
    EXPECT_THAT(text, HasSubstr(" " + repeat("算", 17) + "..." + repeat("算", 11) + "\n"));
    EXPECT_THAT(text, HasSubstr(" " + repeat("b", 60) + "\n"));
}

TEST_F(Console, FailsWhenStandardOutputIsFull) {
    send_capture();
    std::fflush(stdout);
    const int original = ::dup(STDOUT_FILENO);
    const int full = ::open("/dev/full", O_WRONLY | O_CLOEXEC);
    ::dup2(full, STDOUT_FILENO);
    const bool failed = testing::Matches(fails_with("standard output", "No space"))([&] { sink.finish(); });
    ::dup2(original, STDOUT_FILENO);
    ::close(original);
    ::close(full);
    std::clearerr(stdout);
    EXPECT_TRUE(failed);
}

}  // namespace
}  // namespace npupipe::test
