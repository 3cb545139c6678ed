// What the analyses make of profiles that cannot tell everything, and of loads of unusual shape.
#include <gmock/gmock.h>

#include "actors/analysis/hosted.hpp"

namespace npupipe::actors {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

/// Ten kernels of 10 µs, each 90 µs after the one before, and launched just before it starts.
void add_sparse_kernels(Hosted& run, bool has_launches) {
    for (std::int64_t us = 100; us <= 1000; us += 100)
        run.add(run.kernel("Add", us, us + 10, has_launches ? us - 1 : 0));
}

std::vector<bool> known(Hosted& run, const char* table, const char* id) {
    return run.column(table, id, [](const npupipe_cell& cell) { return cell.type != NPUPIPE_CELL_EMPTY; });
}

TEST(AProfileWithoutLaunches, GivesIdleTimeNoCauseAndNamesWhatWould) {
    Hosted run{"findings", NPUPIPE_CAPTURE_NO_LAUNCHES};
    add_sparse_kernels(run, false);
    EXPECT_THAT(run.texts("idle_causes", "cause"), ElementsAre("unknown"));
    EXPECT_THAT(run.integers("idle_causes", "time_ns"), ElementsAre(810'000));
    EXPECT_THAT(run.texts("findings", "kind"),
                testing::AllOf(Contains("no_launches"), Not(Contains("host_bound")), Not(Contains("unknown"))));
    EXPECT_THAT(run.texts("findings", "advice"), Contains(testing::HasSubstr("trace_view.json")));
}

TEST(AProfileWithoutCalls, IsHostBoundButDoesNotSayWhereTheThreadWas) {
    Hosted run{"findings", NPUPIPE_CAPTURE_NO_HOST_CALLS};
    add_sparse_kernels(run, true);
    EXPECT_THAT(run.texts("idle_causes", "cause"), ElementsAre("host launched late"));
    EXPECT_THAT(run.texts("findings", "kind"), Contains("host_bound"));
    EXPECT_THAT(run.texts("findings", "finding"), Each(Not(testing::HasSubstr("API call"))));
}

TEST(AProfileWithOnlyDurations, HasOperatorTotalsAndNoFigureOfTheTimeline) {
    Hosted run{"findings", NPUPIPE_CAPTURE_NO_TIMELINE | NPUPIPE_CAPTURE_NO_LAUNCHES};
    add_sparse_kernels(run, false);
    EXPECT_THAT(run.integers("operators", "total_time_ns"), ElementsAre(100'000));
    EXPECT_THAT(known(run, "operators", "non_overlapped_ns"), ElementsAre(false));
    EXPECT_THAT(known(run, "device_time", "busy_ns"), ElementsAre(false));
    for (const char* table : {"idle_gaps", "steps", "step_trace_time", "fusion_candidates"}) {
        EXPECT_THAT(known(run, table, "device_id"), IsEmpty()) << table;
    }
    EXPECT_THAT(run.texts("findings", "kind"), Contains("no_timeline"));
}

TEST(AProfileWithOnlyTotals, GivesThemToTheTablesThatTheMergeReads) {
    Hosted run{analysis_types(), NPUPIPE_CAPTURE_NO_TASKS};
    run.add(StepTotals{{0, 3}, 13, 200, 300, 350, 100});
    EXPECT_THAT(run.integers("device_time", "window_ns"), ElementsAre(600));
    EXPECT_THAT(run.integers("device_time", "overlapped_ns"), ElementsAre(50));
    EXPECT_THAT(run.integers("collective_window", "communication_ns"), ElementsAre(350));
    EXPECT_THAT(run.integers("steps", "step"), ElementsAre(13));
    EXPECT_THAT(run.integers("step_trace_time", "free_ns"), ElementsAre(100));
}

TEST(ACollective, CountsOnceAlthoughItsKernelIsListedToo) {
    Hosted run{"operators"};
    const npupipe_communication facts{.name = run.names.intern("hcom_allReduce_")};
    npupipe_task task = run.kernel("hcom_allReduce_AivKernel", 10, 20);
    task.communication = &facts;
    run.add(task);
    task.flags = NPUPIPE_TASK_COLLECTIVE | NPUPIPE_TASK_OPERATOR;
    run.add(task);
    EXPECT_THAT(run.texts("operators", "name"), ElementsAre("hcom_allReduce_"));
    EXPECT_THAT(run.integers("operators", "count"), ElementsAre(1));
}

TEST(Ranges, GetTheKernelsThatTheirThreadQueuedAlthoughAnotherLaunchedThemLater) {
    Hosted run{"ranges"};
    for (const std::int64_t us : {100, 200}) {
        run.add(TxMessage{.at = {1000 * us}, .end_ns = 1000 * (us + 99), .thread = 7, .event_type = 1});
        const npupipe_framework caller{.step = NPUPIPE_NONE, .call_thread = 7, .call_ns = 1000 * (us + 50)};
        npupipe_task task = run.kernel("Add", us + 160, us + 160 + us / 100, us + 150);
        task.framework = &caller;
        run.add(task);
    }
    EXPECT_THAT(run.integers("ranges", "device_time_ns"), ElementsAre(1000, 2000));
}

TEST(Ranges, OneThatHasNotEndedWaitsWhileThoseThatCameAfterItAreReported) {
    Hosted run{"ranges"};
    constexpr std::int64_t kernels = 200'000;
    run.add(TxMessage{.at = {1000}, .end_ns = 1000 + 10 * kernels, .event_type = 1});
    run.add(TxMessage{.at = {1000}, .end_ns = 1000 + 10 * 3, .event_type = 1});
    std::vector<npupipe_task> tasks(1000, run.kernel("Add", 0, 0));
    for (std::int64_t start_ns = 1001; start_ns < 1000 + 10 * kernels;) {
        for (npupipe_task& task : tasks) {
            task.launch_ns = task.start_ns = std::exchange(start_ns, start_ns + 10);
            task.end_ns = task.start_ns + 5;
        }
        run.add_all(tasks);
    }
    EXPECT_THAT(run.integers("ranges", "kernels"), ElementsAre(3, kernels));
}

TEST(Ranges, CountTheirKernelsExactlyInARunThatIsTooLongToKeep) {
    Hosted run{"ranges"};
    constexpr std::int64_t kernels = 1001;  // so that no range ends where the log is cut
    std::vector<npupipe_task> tasks(kernels, run.kernel("Add", 0, 0));
    for (std::int64_t start_ns = 1000; start_ns < kernels * 10 * 530; start_ns += 10 * kernels) {
        run.add(TxMessage{.at = {start_ns}, .end_ns = start_ns + 10 * kernels - 1, .event_type = 1});
        for (std::int64_t i = 0; i < kernels; ++i) {
            tasks[i].launch_ns = tasks[i].start_ns = start_ns + 10 * i;
            tasks[i].end_ns = tasks[i].start_ns + 5;
        }
        run.add_all(tasks);
    }
    EXPECT_THAT(run.integers("ranges", "kernels"), testing::AllOf(testing::SizeIs(530), Each(kernels)));
    EXPECT_THAT(run.integers("range_kernels", "count"), Each(kernels));
}

}  // namespace
}  // namespace npupipe::actors
