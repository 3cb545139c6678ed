// The tables of a training job against the simulator's truth.
#include <fmt/core.h>

#include <set>

#include "training_run.hpp"
#include "wire/device_table_records.hpp"

namespace npupipe::test {
namespace {

using sim::TrueTask;
using testing::ElementsAre;
using testing::HasSubstr;
using Interval = std::pair<std::int64_t, std::int64_t>;
namespace mark = wire::mark;

constexpr std::array<std::uint32_t, 2> devices{0, 1};

INSTANTIATE_TEST_SUITE_P(OnEachChip, Training, testing::Values("910B", "310B", "950", "910A"),
                         [](const auto& test) { return test.param; });

/// In the order of their launch.
std::vector<Interval> collectives_of(const std::vector<TrueTask>& truth, std::uint32_t device) {
    std::vector<Interval> runs;
    for (const TrueTask& task : truth) {
        if (task.device != device || task.collective == 0) continue;
        if (task.collective > runs.size()) runs.emplace_back(task.start_ns, task.end_ns);
        runs.at(task.collective - 1).second = task.end_ns;
    }
    return runs;
}

std::int64_t length_of_union(std::vector<Interval> intervals) {
    std::sort(intervals.begin(), intervals.end());
    std::int64_t length = 0;
    std::int64_t until = 0;
    for (const auto& [start, end] : intervals) {
        length += std::max(end, until) - std::max(start, until);
        until = std::max(end, until);
    }
    return length;
}

TEST_P(Training, LosesAndDoubtsNothing) {
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    EXPECT_TRUE(balances(report));
    EXPECT_EQ(report.tasks, truth.size());
}

TEST_P(Training, ACollectiveLastsAsLongAsItsMasterTasksAndIsNumberedInItsGroup) {
    const std::array<std::string, 3> types{"hcom_allReduce_", "hcom_allGather_", "hcom_receive_"};
    for (const std::uint32_t device : devices) {
        std::vector<Interval> runs;
        std::map<std::string, std::int64_t> totals;
        for (const Kept::Entry& entry : kept->with(NPUPIPE_TASK_COLLECTIVE)) {
            if (entry.task.device != device) continue;
            const std::string& type = types.at(runs.size() % types.size());
            EXPECT_THAT(entry.name, testing::MatchesRegex(fmt::format("{}_[0-9]{{3}}_{}_1", type, runs.size())));
            EXPECT_EQ(entry.communication.elements, 1 << 20);
            runs.emplace_back(entry.task.start_ns, entry.task.end_ns);
            totals[type] += entry.task.end_ns - entry.task.start_ns;
        }
        EXPECT_EQ(runs, collectives_of(truth, device));

        std::map<std::string, std::int64_t> listed;
        for (const Line& line : lines("communication_statistic", device)) {
            listed[line.at("OP Type").text] = line.at("Total Time(us)").integer;
        }
        EXPECT_EQ(listed, totals);
    }
}

TEST_P(Training, DeviceTimeSplitsIntoComputingCommunicationAndOverlap) {
    for (const std::uint32_t device : devices) {
        std::vector<Interval> busy;
        for (const TrueTask& task : truth) {
            if (task.device != device || task.op_name.empty() || task.collective != 0) continue;
            busy.emplace_back(task.start_ns, task.end_ns);
        }
        const std::int64_t computing = length_of_union(busy);
        const std::vector<Interval> collectives = collectives_of(truth, device);
        busy.insert(busy.end(), collectives.begin(), collectives.end());
        const std::int64_t overlapped = computing + length_of_union(collectives) - length_of_union(busy);
        ASSERT_GT(overlapped, 0);

        const Line whole = lines("device_time", device).at(0);
        EXPECT_EQ(whole.at("Computing(us)").integer, computing);
        EXPECT_EQ(whole.at("Communication(us)").integer, length_of_union(collectives));
        EXPECT_EQ(whole.at("Overlapped(us)").integer, overlapped);

        // All the work lies in some step.
        std::map<std::string, std::int64_t> sums;
        for (const Line& step : lines("step_trace_time", device)) {
            for (const auto& [column, cell] : step) sums[column] += cell.integer;
        }
        EXPECT_EQ(sums["Computing"], computing);
        EXPECT_EQ(sums["Communication"], length_of_union(collectives));
        EXPECT_EQ(sums["Overlapped"], overlapped);
        std::int64_t receiving = 0;
        for (std::size_t i = 2; i < collectives.size(); i += 3)
            receiving += collectives[i].second - collectives[i].first;
        EXPECT_EQ(sums["Bubble"], receiving);
    }
}

TEST_P(Training, StepTraceHasARowForEachStepAndEachIteration) {
    for (const std::uint32_t device : devices) {
        const auto at = [&](std::uint16_t what, std::size_t i) { return marks(device, what).at(i).end_ns; };
        std::size_t steps = 0;
        std::size_t iterations = 0;
        for (const Line& line : lines("step_trace", device)) {
            const std::int64_t end_ns = line.at("Iteration End(us)").integer;
            const std::int64_t start_ns = end_ns - line.at("Iteration Time(us)").integer;
            if (line.at("Model ID").integer == sim::no_model) {
                EXPECT_EQ(Interval(start_ns, end_ns), Interval(at(mark::step_start, steps), at(mark::step_end, steps)));
                EXPECT_EQ(line.at("Iteration ID").integer, ++steps);
                continue;
            }
            const std::size_t i = iterations++;
            EXPECT_EQ(Interval(start_ns, end_ns), Interval(at(mark::model_start, i), at(mark::model_end, i)));
            EXPECT_EQ(line.at("FP Start(us)").integer, at(mark::forward_start, i));
            EXPECT_EQ(line.at("FP to BP Time(us)").integer, at(mark::backward_end, i) - at(mark::forward_start, i));
            EXPECT_EQ(line.at("Iteration Refresh(us)").integer, end_ns - at(mark::backward_end, i));
            EXPECT_EQ(line.at("Reduce Duration(us)").integer,
                      at(mark::first_reduce + 1, i) - at(mark::first_reduce, i));
        }
        EXPECT_EQ(steps, marks(device, mark::step_end).size());
        EXPECT_EQ(iterations, marks(device, mark::model_end).size());
    }
}

TEST_P(Training, ARangeHasItsDeviceTimesAndALongMessageIsJoined) {
    for (const std::uint32_t device : devices) {
        std::vector<std::int64_t> times;
        for (const Line& line : lines("msprof_tx", device)) {
            EXPECT_EQ(line.at("message").text, fmt::format("layer {}", times.size() / 2 % layers + 1));
            times.insert(times.end(),
                         {line.at("Device Start_time(us)").integer, line.at("Device End_time(us)").integer});
        }
        std::vector<std::int64_t> marked;
        for (const TrueTask& task : marks(device, mark::tx)) marked.push_back(task.end_ns);
        EXPECT_EQ(times, marked);
    }
    const Line& first = kept->tables.at("msprof_tx").front();
    EXPECT_EQ(first.at("Device_id").text, "host");
    EXPECT_EQ(first.at("message").text, "step 1 " + std::string(160, '-') + " starts");
}

TEST_P(Training, AiCpuAndL2RowsNameTheirOwnOperatorAlthoughIdsAreReused) {
    for (const std::uint32_t device : devices) {
        using Named = std::tuple<std::int64_t, std::int64_t, std::string>;
        std::multiset<Named> on_ai_cpu;
        std::multiset<Named> on_cores;
        for (const TrueTask& task : truth) {
            if (task.device != device || task.op_name.empty()) continue;
            (task.kernel_type == "AI_CPU" ? on_ai_cpu : on_cores).emplace(task.stream, task.task_id, task.op_name);
        }
        std::multiset<Named> listed;
        for (const Line& line : lines("aicpu", device)) {
            listed.emplace(line.at("Stream ID").integer, line.at("Task ID").integer, line.at("Node").text);
            EXPECT_EQ(line.at("Memcpy_time(us)").integer, 3000);
            const std::int64_t around_ns = line.at("Total_time(us)").integer - line.at("Task_time(us)").integer;
            EXPECT_LE(std::abs(around_ns - 3000), 42);  // two ticks
        }
        EXPECT_EQ(listed, on_ai_cpu);
        listed.clear();
        for (const Line& line : lines("l2_cache", device)) {
            listed.emplace(line.at("Stream Id").integer, line.at("Task Id").integer, line.at("Op Name").text);
            EXPECT_EQ(line.at("Hit Rate").real, 0.8);
            EXPECT_EQ(line.at("Victim Rate").real, 0.1);
        }
        EXPECT_EQ(listed, on_cores);
    }
}

TEST_P(Training, AReleasePairsWithItsAllocationAndTheUnreleasedComeLast) {
    constexpr double weights_kib = 96 << 10;
    constexpr double workspace_kib = 4096.5;
    for (const std::uint32_t device : devices) {
        const std::vector<Line> changes = lines("memory_record", device);
        const std::vector<Line> operators = lines("operator_memory", device);
        ASSERT_EQ(changes.size(), 2 * operators.size() - 1);
        for (std::size_t i = 0; i + 1 < operators.size(); ++i) {
            EXPECT_EQ(operators[i].at("Size(KB)").real, workspace_kib);
            EXPECT_EQ(operators[i].at("Allocation Total Allocated(KB)").real, weights_kib + workspace_kib);
            EXPECT_EQ(operators[i].at("Release Total Allocated(KB)").real, weights_kib);
            EXPECT_EQ(operators[i].at("Duration(us)").integer,
                      changes[2 * i + 2].at("Timestamp(us)").integer - changes[2 * i + 1].at("Timestamp(us)").integer);
        }
        EXPECT_EQ(operators.back().at("Size(KB)").real, weights_kib);
        EXPECT_EQ(operators.back().at("Duration(us)").integer, 0);

        using Samples = std::set<std::pair<std::string, double>>;
        Samples samples;
        for (const Line& line : lines("npu_mem", device))
            samples.emplace(line.at("event").text, line.at("memory(KB)").real);
        EXPECT_EQ(samples, (Samples{{"APP", weights_kib}, {"Device", weights_kib + (64 << 10)}}));
        samples.clear();
        for (const Line& line : lines("npu_module_mem", device)) {
            samples.emplace(line.at("Component").text, line.at("Total Reserved(KB)").real);
        }
        EXPECT_EQ(samples, (Samples{{"APP", weights_kib}, {"RUNTIME", 64 << 10}}));
    }
}

TEST_P(Training, EachLoadOfAModelListsItsFusion) {
    const auto is_first_run = [](const TrueTask& task) { return task.mark == mark::model_start && task.replay == 1; };
    EXPECT_EQ(kept->tables.at("fusion_op").size(), truth_where(is_first_run).size());
    const Line& line = kept->tables.at("fusion_op").front();
    EXPECT_EQ(line.at("Model Name").text, "transformer");
    EXPECT_EQ(line.at("Original Ops").text, "aclnnRmsNorm_RmsNorm;aclnnMatmul_MatMulCommon_MatMulV2");
    EXPECT_EQ(line.at("Memory Workspace(KB)").real, 2000.0 / 1024);
}

TEST_P(Training, AKernelHasItsTorchStepAndOperatorWhichGetsItsTime) {
    std::int64_t matmul_ns = 0;
    for (const std::uint32_t device : devices) {
        const std::vector<TrueTask> starts = marks(device, mark::step_start);
        const std::vector<TrueTask> ends = marks(device, mark::step_end);
        for (const Kept::Entry& entry : kept->with(NPUPIPE_TASK_OPERATOR)) {
            if (entry.task.device != device || entry.task.start_ns > ends.back().end_ns) continue;
            ASSERT_TRUE(entry.step) << entry.name;
            EXPECT_GE(entry.task.start_ns, starts.at(entry.step.value_or(0) - 1).start_ns);
            EXPECT_LE(entry.task.end_ns, ends.at(entry.step.value_or(0) - 1).end_ns);
            if (entry.name != "aclnnRmsNorm_RmsNorm") continue;
            // No operator launches a graph's kernels.
            EXPECT_EQ(entry.torch_op, entry.task.replay == 0 ? "aclnnRmsNorm" : "");
            EXPECT_EQ(entry.torch_shapes, entry.task.replay == 0 ? "512,2048;2048" : "");
        }
    }
    for (const TrueTask& task : truth) {
        if (task.op_name.starts_with("aclnnMatmul") && task.replay == 0) matmul_ns += task.end_ns - task.start_ns;
    }
    std::map<std::string, std::map<std::string, std::int64_t>> sums;
    for (const Line& line : kept->tables.at("operator_details")) {
        for (const auto& [column, cell] : line) sums[line.at("Name").text][column] += cell.integer;
    }
    EXPECT_EQ(sums["aclnnMatmul"]["Device Self Duration(us)"], matmul_ns);
    EXPECT_EQ(sums["aten::MatMulV2"]["Device Self Duration(us)"], 0);
    EXPECT_EQ(sums["aten::MatMulV2"]["Device Total Duration With AICore(us)"], matmul_ns);
    EXPECT_EQ(sums["aten::MatMulV2"]["Host Self Duration(us)"],
              sums["aten::MatMulV2"]["Host Total Duration(us)"] - sums["aclnnMatmul"]["Host Total Duration(us)"]);
}

TEST_P(Training, AFileThatIsNotReadIsNamedOnceHoweverManySlicesItHas) {
    const std::filesystem::path capture = find_captures(dir.path()).at(0);
    for (const char* slice : {"0", "1", "1.done"})
        write_file(capture / "device_1/data/dvpp.data.1.slice_" += slice, "x");
    write_file(dir / "FRAMEWORK/torch.future", "x");
    const Report unread = keep_all(reading(dir.path())).second;
    std::uint64_t files = 0;
    for (ComponentReport component : unread.components) files += component.noted["file_not_read"];
    EXPECT_EQ(files, 2);
    EXPECT_THAT(unread.warnings, testing::UnorderedElementsAre(HasSubstr("dvpp.data"), HasSubstr("torch.future")));
}

TEST_P(Training, CutFilesCostNoTaskAndAreNamed) {
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator{dir.path()}) {
        const std::string name = file.filename();
        const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
        const std::array parts{"torch.", "hccl_info", "msproftx", "_mem", "aicpu", "l2_cache", "socpmu", "fusion"};
        if (has(".done") || std::none_of(parts.begin(), parts.end(), has)) continue;
        const std::string whole = read_file(file);
        write_file(file, std::string_view{whole}.substr(0, whole.size() - 5));
        const Report cut = keep_all(reading(dir.path())).second;
        EXPECT_EQ(cut.tasks, truth.size()) << name;
        EXPECT_THAT(cut.lost, testing::Contains(testing::Pair("record_cut", 1))) << name;
        EXPECT_THAT(cut.warnings, testing::Contains(HasSubstr(name.substr(0, name.find(".slice")))));
        write_file(file, whole);
    }
}

TEST_P(Training, KernelsPastTheEndOfTheQueuesMarksKeepTheirStepAndGetNoOperator) {
    const std::filesystem::path file = dir / "FRAMEWORK/torch.op_mark";
    const std::string whole = read_file(file);
    for (std::size_t size = 0; size < whole.size() / 2; size += whole.size() / 23) {
        write_file(file, std::string_view{whole}.substr(0, size));
        const auto [cut, account] = keep_all(reading(dir.path()));
        EXPECT_THAT(account.warnings, testing::Contains(HasSubstr("outside any known PyTorch operator")));
        ASSERT_EQ(cut->tasks.size(), kept->tasks.size());
        for (std::size_t i = 0; i < kept->tasks.size(); ++i) {
            if ((kept->tasks[i].task.flags & NPUPIPE_TASK_OPERATOR) == 0) continue;
            ASSERT_EQ(cut->tasks[i].step, kept->tasks[i].step) << size;
            ASSERT_THAT(cut->tasks[i].torch_op, testing::AnyOf("", kept->tasks[i].torch_op)) << size;
        }
    }
}

TEST_P(Training, SaysSoWhenTheFileOfOperatorsIsGoneOrNoFile) {
    std::filesystem::remove(dir / "FRAMEWORK/torch.op_range");
    EXPECT_THAT(keep_all(reading(dir.path())).second.warnings, ElementsAre(HasSubstr("outside any known PyTorch")));
    std::filesystem::create_directory(dir / "FRAMEWORK/torch.op_range");
    EXPECT_THAT(keep_all(reading(dir.path())).second.lost, ElementsAre(testing::Pair("file_damaged", 1)));
}

}  // namespace
}  // namespace npupipe::test
