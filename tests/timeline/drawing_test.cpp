// Nesting, lanes, arrows, tables and limits, on records that the tests make up.
#include "timeline/drawing.hpp"

#include "record/framework_span.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace npupipe::test {
namespace {

using Lines = std::vector<std::string>;
using Arguments = std::map<std::string, Value>;
using Samples = std::vector<std::pair<std::int64_t, double>>;

constexpr std::int64_t held_spans = 65'536;

std::size_t lanes_of(const Trace& trace) {
    std::set<std::uint64_t> lanes;
    for (const Drawn& slice : trace.slices) lanes.insert(slice.lane);
    return lanes.size();
}

template <class Element>
std::vector<Element> sorted(std::vector<Element> elements) {
    std::sort(elements.begin(), elements.end());
    return elements;
}

TEST_P(Drawing, NoRecordsMakeAnEmptyTrace) { EXPECT_TRUE(finish().slices.empty()); }

TEST_P(Drawing, ARunCutShortLeavesAReadablePartialFile) {
    sink.send(span("inner", 10, 20), span("outer", 0, 50));
    sink.finish(NPUPIPE_CUT_SHORT);
    EXPECT_FALSE(std::filesystem::exists(file()));
    EXPECT_EQ(placed(read_trace(GetParam(), file() += ".partial")),
              (Lines{"Scopes (CPU): Thread 7: outer 0-50", "Scopes (CPU): Thread 7: inner 10-20"}));
}

TEST_P(Drawing, SpansThatShareAStartOrAnEndNestOnOneLane) {
    sink.send(span("first", 100, 300), span("second", 300, 600), span("same", 100, 600), span("twin", 100, 600),
              span("outer", 100, 900), span("next", 900, 1000));
    const Trace trace = finish();
    Lines found;
    for (const Drawn& slice : trace.slices) found.push_back(std::string(slice.depth, '.') + brief(slice));
    EXPECT_EQ(found, (Lines{"outer 100-900", ".twin 100-600", "..same 100-600", "...first 100-300", "...second 300-600",
                            "next 900-1000"}));
    EXPECT_EQ(lanes_of(trace), 1);
}

TEST_P(Drawing, SlicesThatTouchDoNotOverlapAsDoubles) {
    std::vector<npupipe_task> tasks;
    std::vector<npupipe_span> spans;
    for (std::int64_t i = 0, at = 0; i < 3000; at += 100 + i++) {
        tasks.push_back(task("Add", at, at + 100 + i));
        spans.push_back(span("last child", at + 7, at + 100 + i));
        spans.push_back(span("parent", at, at + 100 + i));
    }
    sink.send_all(tasks);
    sink.send_all(spans);
    const Trace trace = finish();
    EXPECT_EQ(lanes_of(trace), 2);
    for (const Drawn& slice : trace.slices) ASSERT_EQ(slice.depth, slice.name == "last child" ? 1 : 0) << brief(slice);
}

TEST_P(Drawing, EverySliceKeepsItsTimesInAnyOrderAndOverlap) {
    std::mt19937 random{1};
    Lines expected;
    for (int i = 0; i < 4000; ++i) {
        const std::string name = std::to_string(i);
        const auto start = static_cast<std::int64_t>(i / 4 + random() % 12);
        const auto end = start + static_cast<std::int64_t>(random() % 8);
        i % 2 == 0 ? sink.send(span(name, start, end)) : sink.send(task(name, start, end));
        if (random() % 100 == 0) sink.flush();
        expected.push_back(name + ' ' + std::to_string(start) + '-' + std::to_string(end));
    }
    Lines found;
    for (const Drawn& slice : finish().slices) found.push_back(brief(slice));
    EXPECT_EQ(sorted(found), sorted(expected));
}

TEST_P(Drawing, AParentThatComesAfterItsChildWasWrittenKeepsItsTimes) {
    std::vector<npupipe_span> spans;
    spans.reserve(held_spans + 12);
    for (std::int64_t i = 0; i < held_spans + 10; ++i) spans.push_back(span("child", 10 * i, 10 * i + 5));
    spans.push_back(span("starts among the forgotten", 27, 900'000));
    spans.push_back(span("starts with the first", 0, 900'001));
    sink.send_all(spans);
    Lines parents;
    for (const Drawn& slice : finish().slices) {
        if (slice.name != "child") parents.push_back(brief(slice));
        ASSERT_TRUE(slice.name != "child" || slice.end_ns - slice.start_ns == 5);
    }
    EXPECT_EQ(parents, (Lines{"starts with the first 0-900001", "starts among the forgotten 27-900000"}));
}

TEST_P(Drawing, NestingDeeperThanAViewerTakesGoesOnInAnotherLane) {
    for (std::int64_t i = 0; i < 700; ++i) sink.send(span("level", 1000 - i, 1001 + i));
    const Trace trace = finish();
    EXPECT_EQ(trace.slices.size(), 700);
    EXPECT_EQ(lanes_of(trace), 2);
}

TEST_P(Drawing, NoSliceIsLostPastTheLimitsOfLanesAndTracks) {
    std::vector<npupipe_task> tasks;
    tasks.reserve(1100 + 16'386);
    for (std::int64_t i = 0; i < 1100; ++i) tasks.push_back(task("together", i, 5000 + i));
    for (std::uint32_t i = 1; i < 16'384 + 3; ++i) tasks.emplace_back(task("apart", 6000 + i, 6001 + i)).stream = i;
    sink.send_all(tasks);
    const Trace trace = finish();
    ASSERT_EQ(trace.slices.size(), tasks.size());
    EXPECT_EQ(brief(trace.slices[1099]), "together 1099-6099");
    EXPECT_EQ(placed(trace).back(), "Too Many Tracks: Stream *: apart 22386-22387");
}

TEST_P(Drawing, EachKernelHasAnArrowOfItsOwnFromItsSpan) {
    const npupipe_span launch = span("launch", 100, 200, "node");
    sink.send(launch, span("aclnnAdd", 90, 210, "acl"));
    sink.send(launched(task("Cast", 300, 400), 120, launch.correlation_id),
              launched(task("Add", 400, 500), 150, launch.correlation_id), task("unlaunched", 500, 600));
    EXPECT_EQ(arrows(finish()), (Lines{"Node@launch 100-200 > Cast 300-400", "Node@launch 100-200 > Add 400-500"}));
}

TEST_P(Drawing, AnArrowLeavesAnInstantWhenItsSpanIsAbsentLateOrWritten) {
    const npupipe_span written = span("launch", 10, 20, "node");
    const npupipe_span late = span("launch", 40, 50, "node");
    sink.send(written);
    sink.flush();
    sink.send(launched(task("written", 100, 110), 15, written.correlation_id), launched(task("absent", 110, 120), 30),
              launched(task("late", 120, 130), 45, late.correlation_id));
    sink.send(late);
    EXPECT_EQ(arrows(finish()), (Lines{"launch 15-15 > written 100-110", "launch 30-30 > absent 110-120",
                                       "launch 45-45 > late 120-130"}));
}

TEST_P(Drawing, EveryReplayHasAnArrowHoweverManyAndLate) {
    const npupipe_span launch = span("launch", 10, 20, "node");
    sink.send(launch);
    for (std::int64_t i = 0; i < 1500; ++i)
        sink.send(launched(task("Add", 100 + i, 101 + i), 15, launch.correlation_id));
    std::vector<npupipe_span> others;
    others.reserve(held_spans);
    for (std::int64_t i = 0; i < held_spans; ++i) others.push_back(span("other", 2000 + i, 2001 + i));
    sink.send_all(others);
    sink.send(launched(task("Add", 90'000, 90'001), 15, launch.correlation_id));
    const Lines found = arrows(finish());
    ASSERT_EQ(found.size(), 1501);
    EXPECT_EQ(found.front(), "Node@launch 10-20 > Add 100-101");
    EXPECT_EQ(found.back(), "launch 15-15 > Add 90000-90001");
}

TEST_P(Drawing, ArrowsPointForwardOnTheHostsClock) {
    const npupipe_span launch = span("launch", 100, 200, "node");
    npupipe_task behind = launched(task("behind", 70, 80), 100, launch.correlation_id);
    behind.clock_offset_ns = -30;
    sink.send(launch);
    sink.send(behind, launched(task("impossible", 300, 310), 301));
    const Trace trace = finish();
    EXPECT_EQ(arrows(trace), Lines{"launch 100-100 > behind 100-110"});
    EXPECT_EQ(brief(trace.of("loss").at(0)), "1 tasks start before their launch, and have no arrow 300-310");
}

TEST_P(Drawing, AnArrowTellsATaskWithoutLengthFromTheNext) {
    sink.send(launched(task("record", 100, 100), 10), launched(task("Add", 100, 200), 20));
    EXPECT_EQ(sorted(arrows(finish())), (Lines{"launch 10-10 > record 100-100", "launch 20-20 > Add 100-200"}));
}

TEST_P(Drawing, OnlyPrimaryTasksAreOnAStreamsTrack) {
    const npupipe_communication world{.group = sink.text("world")};
    std::vector tasks{task("Mixed", 10, 60), task("Mixed", 11, 50), task("Part", 12, 55),
                      task("hcom_allReduce", 70, 80), task("Sort", 90, 95)};
    for (npupipe_task& each : tasks) each.device = each.stream = 3;
    tasks[0].flags = tasks[2].flags = 0;
    tasks[1].context = 0;
    tasks[2].context = 1;
    tasks[3].flags = NPUPIPE_TASK_COLLECTIVE;
    tasks[3].communication = &world;
    tasks[4].flags |= NPUPIPE_TASK_XPU;
    sink.send_all(tasks);
    EXPECT_EQ(placed(finish()), (Lines{"Mixed and FFTS+ (NPU 3): Outer tasks of stream 3: AI_CORE 10-60",
                                       "Ascend Hardware (NPU 3): Stream 3: Mixed 11-50",
                                       "Mixed and FFTS+ (NPU 3): Sub-tasks of stream 3: Part 12-55",
                                       "Communication (NPU 3): Group world Communication: hcom_allReduce 70-80",
                                       "XPU Tasks (XPU 3): XPU Stream 3: Sort 90-95"}));
}

TEST_P(Drawing, ATaskCarriesItsOperatorsDetailsAndMetrics) {
    const std::vector<npupipe_metric> columns{{sink.text("aic_mac_ratio"), NPUPIPE_METRIC_REAL},
                                              {sink.text("aic_total_cycles"), NPUPIPE_METRIC_COUNT},
                                              {sink.text("aiv_vec_ratio"), NPUPIPE_METRIC_REAL}};
    const std::vector<double> values{0.12549, 7'613'128'287'051, NAN};
    const std::vector<npupipe_tensor> tensors{{sink.text("FLOAT16"), sink.text("ND"), 0, 2, {16, 2048}},
                                              {sink.text("INT32"), sink.text("NZ"), 0, 0, {}},
                                              {sink.text("FLOAT"), sink.text("ND"), 1, 1, {16}}};
    const npupipe_pmu pmu{.frequency_mhz = 1650};
    npupipe_task made = task("mm", 10, 20);
    made.flags |= NPUPIPE_TASK_DETAILED | NPUPIPE_TASK_DYNAMIC;
    made.task_id = 9;
    made.kernel_name = sink.text("MatMul_1");
    made.op_type = sink.text("MatMul");
    made.block_count = 24;
    made.tensors = tensors.data();
    made.tensor_count = 3;
    made.metrics = values.data();
    made.pmu = &pmu;
    sink.send(npupipe_capture{.start_ns = t0, .metrics = columns.data(), .metric_count = 3});
    sink.send(made, made);
    const Trace trace = finish();
    EXPECT_EQ(trace.slices.at(0).arguments, (Arguments{{"Task Type", "AI_CORE"},
                                                       {"Task Id", 9.0},
                                                       {"Kernel Name", "MatMul_1"},
                                                       {"OP Type", "MatMul"},
                                                       {"Block Num", 24.0},
                                                       {"OP State", "dynamic"},
                                                       {"HF32 Eligible", "NO"},
                                                       {"Input Shapes", "16,2048;"},
                                                       {"Input Data Types", "FLOAT16;INT32"},
                                                       {"Input Formats", "ND;NZ"},
                                                       {"Output Shapes", "16"},
                                                       {"Output Data Types", "FLOAT"},
                                                       {"Output Formats", "ND"},
                                                       {"aic_mac_ratio", 0.125},
                                                       {"aic_total_cycles", 7'613'128'287'051.0}}));
    EXPECT_EQ(trace.counters.at("AI Core Freq (NPU 0): AI Core Freq [MHz]"), (Samples{{t0 + 20, 1650}}));
}

TEST_P(Drawing, HostileNamesStayText) {
    sink.send(task("\"},\n\\<b>\xff矩阵", 10, 20), task(std::string(16'380, 'a') + "矩阵", 20, 30));
    const Trace trace = finish();
    EXPECT_EQ(trace.slices.at(0).name, R"("},\x0a\<b>\xff矩阵)");
    EXPECT_EQ(trace.slices.at(1).name, std::string(16'380, 'a') + "…");
}

TEST_P(Drawing, NamesStayRightPastEveryCacheAndAfterTheirBatch) {
    const auto name_of = [](std::size_t i) { return std::to_string(i) + std::string(10'000, 'x'); };
    for (std::size_t i = 0; i < 1000; ++i) {
        std::string name = name_of(i);
        const npupipe_text passing{name.c_str(), static_cast<std::uint32_t>(name.size()), 0};
        npupipe_span made = span(name, static_cast<std::int64_t>(i), static_cast<std::int64_t>(i + 1));
        made.item = i % 2 == 0 ? &passing : made.name;
        if (i % 4 == 0) made.name = &passing;
        sink.send(made);
        std::fill(name.begin(), name.end(), '?');
    }
    const Trace trace = finish();
    ASSERT_EQ(trace.slices.size(), 1000);
    for (std::size_t i = 0; i < 1000; ++i) {
        ASSERT_TRUE(trace.slices[i].name == name_of(i) && trace.slices[i].arguments.at("item_id") == Value{name_of(i)})
            << i;
    }
}

TEST_P(Drawing, TablesGiveStepsGapsMarksAndCounters) {
    sink.send_table(
        "steps", {"Device_id", "Step", "Source", "Start(us)", "Time(us)", "Busy(us)"},
        {integer(0), integer(4), cell(sink.text("torch")), instant(t0 + 10), duration(900), duration(1500)});
    sink.send_table("idle_gaps", {"Cause", "Start(us)", "Time(us)", "Device_id"},
                    {cell(sink.text("host")), instant(t0 + 500), duration(90), integer(0),  //
                     cell(sink.text("wait")), instant(t0 + 400), duration(20), integer(0)});
    sink.send_table("msprof_tx",
                    {"Device_id", "tid", "Start_time(us)", "End_time(us)", "message", "Device Start_time(us)",
                     "Device End_time(us)"},
                    {integer(0),
                     integer(7),
                     instant(t0 + 20),
                     instant(t0 + 80),
                     cell(sink.text("layer")),
                     instant(t0 + 1200),
                     instant(t0 + 1300),
                     {},
                     integer(7),
                     instant(t0 + 30),
                     instant(t0 + 30),
                     cell(sink.text("ping")),
                     {},
                     {}});
    sink.send_table("npu_mem", {"Device_id", "event", "hbm(KB)", "timestamp(us)"},
                    {integer(1), cell(sink.text("APP")), real(2.5), instant(t0 + 5)});
    npupipe_task ahead = task("Add", 1100, 1150);
    ahead.clock_offset_ns = 1000;
    sink.send(ahead);

    const Trace trace = finish();
    EXPECT_EQ(
        placed(trace),
        (Lines{"Overview (NPU 0): Steps: Step 4 10-910", "Marks (CPU): Thread 7: layer 20-80",
               "Marks (CPU): Thread 7: ping 30-30", "Ascend Hardware (NPU 0): Stream 0: Add 100-150",
               "Overview (NPU 0): Marks: layer 200-300", "Overview (NPU 0): Longest idle gaps: Idle: wait 400-420",
               "Overview (NPU 0): Longest idle gaps: Idle: host 500-590"}));
    EXPECT_EQ(lanes_of(trace), 5);
    EXPECT_EQ(trace.slices[0].arguments, (Arguments{{"Source", "torch"}, {"Busy(us)", 1.5}}));
    EXPECT_EQ(trace.counters.at("NPU MEM (NPU 1): APP/HBM [KB]"), (Samples{{t0 + 5, 2.5}}));
}

TEST_P(Drawing, AGpuProfileHasNoGroupOfAnNpuAndItsCollectivesAreOnTheirStreams) {
    sink.send(npupipe_capture{.start_ns = t0, .flags = NPUPIPE_CAPTURE_IMPORTED | NPUPIPE_CAPTURE_GPU});
    sink.send(span("cudaLaunchKernel", 3, 4, "runtime"), span("aten::mm", 2, 5, "torch"),
              span("forward", 1, 6, "python"), span("ProfilerStep#2", 0, 9, "step"));
    npupipe_task reduce = task("ncclKernel", 10, 20);
    reduce.flags |= NPUPIPE_TASK_COLLECTIVE;
    sink.send(reduce);
    EXPECT_THAT(
        placed(finish()),
        testing::UnorderedElementsAre(
            "PyTorch (CPU): Thread 7: ProfilerStep#2 0-9", "PyTorch (CPU): Python frames of thread 7: forward 1-6",
            "PyTorch (CPU): Thread 7: aten::mm 2-5", "Runtime (CPU): Thread 7: Runtime@cudaLaunchKernel 3-4",
            "Overlap Analysis (GPU 0): Communication: Communication 10-20",
            "Overlap Analysis (GPU 0): Communication(Not Overlapped): Communication(Not Overlapped) 10-20",
            "Kernels (GPU 0): Stream 0: ncclKernel 10-20"));
}

TEST_P(Drawing, AnArrowLeavesItsOperatorOrElseAnInstantAtTheCall) {
    const auto called = [&](std::string_view name, std::int64_t start_ns, std::uint64_t op_id, std::int64_t call_ns) {
        const npupipe_framework framework{
            .step = NPUPIPE_NONE, .call_thread = 7, .call_ns = t0 + call_ns, .op_id = op_id};
        npupipe_task made = task(name, start_ns, start_ns + 5);
        made.framework = &framework;
        sink.send(made);
    };
    const npupipe_span add = span("aten::add", 10, 20, "torch");
    called("Cast", 100, add.correlation_id, 12);
    called("Add", 110, add.correlation_id, 14);
    sink.send(actors::FrameworkSpan{add});
    called("Late", 120, add.correlation_id, 16);
    called("Filtered", 130, add.correlation_id + 1, 30);
    called("Early", 140, add.correlation_id + 2, 150);
    EXPECT_THAT(arrows(finish()),
                testing::ElementsAre("aten::add 10-20 > Cast 100-105", "aten::add 10-20 > Add 110-115",
                                     "call 16-16 > Late 120-125", "call 30-30 > Filtered 130-135"));
}

TEST_P(Drawing, TheOverlapTracksCutADevicesTimeIntoWorkAndFreeTime) {
    sink.send(npupipe_capture{.start_ns = t0});
    for (const auto& [start_ns, end_ns, kind] : {std::tuple{10, 30, NPUPIPE_TASK_OPERATOR},
                                                 {20, 50, NPUPIPE_TASK_COLLECTIVE},
                                                 {60, 70, NPUPIPE_TASK_OPERATOR}}) {
        npupipe_task made = task("work", start_ns, end_ns);
        made.flags |= kind;
        sink.send(made);
    }
    std::vector<std::string> stretches;
    for (const Drawn& slice : finish().of("overlap")) stretches.push_back(brief(slice));
    EXPECT_THAT(stretches,
                testing::ElementsAre("Computing 10-30", "Communication 20-50", "Communication(Not Overlapped) 30-50",
                                     "Free 50-60", "Computing 60-70"));
}

TEST_P(Drawing, ImportedCountersKeepTheirNamesAndUnits) {
    const auto word = [&](const char* text) { return cell(sink.text(text)); };
    sink.send_table("counters", {"Device_id", "Group", "Name", "Unit", "Time(us)", "Value"},
                    {integer(1),
                     word("HBM"),
                     word("HBM 0/Read"),
                     word("MB/s"),
                     instant(t0 + 5),
                     real(2.5),  //
                     {},
                     word("CPU"),
                     word("Usage"),
                     {},
                     instant(t0 + 6),
                     real(7)});
    const Trace trace = finish();
    EXPECT_EQ(trace.counters.at("Counters (NPU 1): HBM 0/Read [MB/s]"), (Samples{{t0 + 5, 2.5}}));
    EXPECT_EQ(trace.counters.at("Counters: CPU: Usage [value]"), (Samples{{t0 + 6, 7}}));
}

TEST_P(Drawing, AProfileOfDurationsHasOnlyANoteThatSaysSo) {
    sink.send(npupipe_capture{.start_ns = t0, .flags = NPUPIPE_CAPTURE_NO_TIMELINE});
    sink.send(task("Add", 10, 20));
    EXPECT_EQ(placed(finish()),
              Lines{"Losses: Doubted: This profile has no usable start times, so no task is drawn 0-0"});
}

TEST_P(Drawing, LossesAreMarkedWhereTheyHappenedOrElseAtTheStart) {
    const npupipe_text* summary = sink.text("tasks have no end record");
    sink.send(npupipe_capture{.start_ns = t0});
    sink.send(npupipe_loss{t0 + 50, t0 + 90, 312, sink.text("end_missing"), summary, nullptr, nullptr, NPUPIPE_LOST, 2},
              npupipe_loss{0, 0, 5, nullptr, summary, nullptr, nullptr, NPUPIPE_DOUBTED, NPUPIPE_NONE});
    const Trace trace = finish();
    EXPECT_EQ(placed(trace), (Lines{"Losses: Doubted: 5 tasks have no end record 0-0",
                                    "Losses (NPU 2): Lost: 312 tasks have no end record 50-90"}));
    EXPECT_EQ(trace.slices.at(1).arguments, (Arguments{{"reason", "end_missing"}}));
}

TEST_P(Drawing, NeitherACorruptTimeNorAnEarlyFrequencyStretchesTheTimeline) {
    constexpr std::int64_t year = 31'536'000'000'000'000;
    const std::array<npupipe_frequency, 2> changes{{{t0 - year, 0, 800}, {t0 + 40, 0, 1800}}};
    sink.send(npupipe_capture{.start_ns = t0, .end_ns = t0 + 100, .frequencies = changes.data(), .frequency_count = 2});
    sink.send(npupipe_loss{t0 + 50, t0 + year, 2, nullptr, sink.text("late"), nullptr, nullptr, NPUPIPE_LOST, 0},
              npupipe_loss{t0 - year, t0 - year, 1, nullptr, sink.text("early"), nullptr, nullptr, NPUPIPE_LOST, 0});
    const Trace trace = finish();
    EXPECT_EQ(placed(trace), (Lines{"Losses (NPU 0): Lost: 1 early 0-0", "Losses (NPU 0): Lost: 2 late 50-50"}));
    EXPECT_EQ(trace.counters.at("AI Core Freq (NPU 0): AI Core Freq [MHz]"), (Samples{{t0, 800}, {t0 + 40, 1800}}));
}

INSTANTIATE_TEST_SUITE_P(, Drawing, testing::Values("perfetto", "chrome"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace npupipe::test
