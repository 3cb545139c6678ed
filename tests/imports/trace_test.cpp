// The vendor's traces, and Kineto's.
#include <fmt/format.h>

#include <random>

#include "imports/imported.hpp"
#include "traces/kernel_names.hpp"
#include "traces/trace_file.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int64_t trace_base_ns = 1'780'000'000'000'000'000;

/// One step: aten::add puts a kernel into the queue, and another thread launches it. A collective follows.
std::vector<std::string> npu_events() {
    const auto event = [](const char* head, const char* us, const char* rest) {
        return fmt::format(R"({{{}, "ts": "1780000000000{}", {}}})", head, us, rest);
    };
    return {
        event(R"("ph": "X", "name": "ProfilerStep#4", "cat": "cpu_op", "pid": 9, "tid": 9)", "100.000",
              R"("dur": 400, "args": {})"),
        event(R"("ph": "X", "name": "aten::add_", "cat": "cpu_op", "pid": 9, "tid": 9)", "105.000",
              R"("dur": 40, "args": {})"),
        event(R"("ph": "X", "name": "aten::add", "cat": "cpu_op", "pid": 9, "tid": 9)", "110.000",
              R"("dur": 30, "args": {"Input Dims": "2,3;\r\n", "Call stack": "a.py(1): f;\r\nb.py(2): \"g\""})"),
        event(R"("ph": "X", "name": "a.py(1): f", "cat": "python_function", "pid": 9, "tid": 9)", "101.000",
              R"("dur": 50)"),
        event(R"("ph": "X", "name": "Enqueue", "cat": "enqueue", "pid": 9, "tid": 9)", "120.000",
              R"("dur": 5, "args": {"correlation_id": 0})"),
        event(R"("ph": "X", "name": "Dequeue@Add", "cat": "dequeue", "pid": 9, "tid": 12)", "150.000",
              R"("dur": 20, "args": {"correlation_id": 0})"),
        event(R"("ph": "X", "name": "Node@launch", "pid": 9471, "tid": 12)", "155.001",
              R"("dur": 9, "args": {"level": "node", "item_id": "Add1", "connection_id": 5})"),
        event(R"("ph": "s", "cat": "HostToDevice", "pid": 9471, "tid": 12)", "155.001",
              R"("id": "23821508758294495231")"),
        event(R"("ph": "s", "cat": "HostToDevice", "pid": 9471, "tid": 12)", "190.000",
              R"("id": "5374764684584943615")"),
        event(
            R"("ph": "X", "name": "Add1", "pid": 9634, "tid": 2)", "180.007",
            R"("dur": 7.0001, "args": {"Task Type": "AI_CORE", "Physic Stream Id": 2, "Task Id": 8, "connection_id": 5})"),
        event(R"("ph": "f", "cat": "HostToDevice", "pid": 9634, "tid": 2)", "180.007",
              R"("id": "23821508758294495231")"),
        event(R"("ph": "X", "name": "NOTIFY_WAIT", "pid": 9634, "tid": 3)", "200.000",
              R"("dur": 50, "args": {"Task Type": "Other", "Stream Id": 3, "Task Id": 1, "connection_id": -1})"),
        event(R"("ph": "X", "name": "Notify_Wait", "pid": 9698, "tid": 1)", "200.000",
              R"("dur": 50, "args": {"task type": "Notify_Wait", "stream id": 3, "task id": 1, "link type": "HCCS"})"),
        event(R"("ph": "X", "name": "hcom_allReduce__271_0_1", "pid": 9698, "tid": 0)", "200.000",
              R"("dur": 50, "args": {"alg_type": "RING"})"),
        event(R"("ph": "f", "cat": "HostToDevice", "pid": 9698, "tid": 0)", "200.000",
              R"("id": "5374764684584943615")"),
        event(R"("ph": "X", "name": "Computing", "pid": 9730, "tid": 0)", "180.007", R"("dur": 7, "args": {})"),
        event(R"("ph": "C", "name": "HBM 0/Read", "pid": 9762, "tid": 0)", "130.000",
              R"x("args": {"Read(MB/s)": 15.5})x"),
        R"({"ph": "M", "name": "process_name", "pid": 9762, "tid": 0, "args": {"name": "HBM"}})",
        R"({"ph": "M", "name": "process_labels", "pid": 9634, "tid": 0, "args": {"labels": "NPU 2"}})",
    };
}

std::string array_of(const std::vector<std::string>& events) { return fmt::format("[{}]", fmt::join(events, ", ")); }

void expect_npu_step(const Imported& seen) {
    ASSERT_EQ(seen.tasks.size(), 3U);
    const SeenTask& add = seen.tasks[0];
    EXPECT_EQ(add.name, "Add1");
    EXPECT_EQ(add.raw.start_ns, trace_base_ns + 180'007);
    EXPECT_EQ(add.duration_ns(), 7000);
    EXPECT_EQ(add.raw.launch_ns, trace_base_ns + 155'001);
    EXPECT_THAT((std::array{add.raw.device, add.raw.stream, add.raw.thread, add.step}), ElementsAre(2, 2, 12, 4));
    EXPECT_EQ(add.torch_op, "aten::add");
    EXPECT_EQ(add.torch_shapes, "2,3;");
    EXPECT_EQ(add.call_stack, "a.py(1): f;b.py(2): \"g\"");
    EXPECT_EQ(seen.tasks[1].collective, "hcom_allReduce_");
    EXPECT_EQ(seen.tasks[1].raw.launch_ns, trace_base_ns + 190'000);
    EXPECT_EQ(seen.tasks[2].type, "NOTIFY_WAIT");
    EXPECT_EQ(seen.tasks[2].link, "HCCS");
    EXPECT_FALSE(seen.tasks[2].has(NPUPIPE_TASK_OPERATOR));
    EXPECT_EQ(seen.warnings(), "");
}

TEST(VendorTrace, LinksAKernelWithItsLaunchOperatorAndStep) {
    const Imported seen = import_text(array_of(npu_events()));
    expect_npu_step(seen);
    std::vector<std::string> spans;
    for (const SeenSpan& span : seen.spans) {
        spans.push_back(span.level + " " + span.name);
        EXPECT_EQ(span.raw.correlation_id == seen.tasks.at(0).raw.correlation_id, span.name == "launch");
    }
    EXPECT_THAT(spans, ElementsAre("queue Enqueue", "torch aten::add", "torch aten::add_", "python a.py(1): f",
                                   "node launch", "queue Dequeue@Add", "step ProfilerStep#4"));
    const SeenRow& outer = seen.tables.at("operator_details").at(0);
    EXPECT_EQ(outer["name"], "aten::add_");
    EXPECT_EQ(outer.number("host_self_duration_ns"), 10'000);
    EXPECT_EQ(outer.number("device_self_duration_ns"), 0);
    EXPECT_EQ(outer.number("device_total_duration_ns"), 7000);
    const SeenRow& sample = seen.tables.at("counters").at(0);
    EXPECT_THAT((std::array{sample["device_id"], sample["group"], sample["name"], sample["unit"], sample["value"]}),
                ElementsAre("2", "HBM", "HBM 0/Read", "MB/s", "15.5"));
}

TEST(VendorTrace, DoesNotDependOnTheOrderOfItsEventsOrOnSlices) {
    std::vector<std::string> events = npu_events();
    for (unsigned seed = 0; seed < 8; ++seed) {
        std::shuffle(events.begin(), events.end(), std::mt19937{seed});
        expect_npu_step(import_text(array_of(events)));
    }
    const TempDir dir;
    write_file(dir / "msprof_slice_0_20260101000000.json", array_of({events.begin(), events.begin() + 9}));
    write_file(dir / "msprof_slice_1_20260101000002.json", gzipped(array_of({events.begin() + 9, events.end()})));
    expect_npu_step(import_profile(dir.path()));
}

const std::string table_beside =
    "Name,Type,Start Time(us),Duration(us),Input Shapes,Input Data Types\n"
    "Add1,Add,1780000000000180.008,7,\"\"\"2,3\"\"\",FLOAT\n"
    "hcom_allReduce__271_0_1,hcom_allReduce_,1780000000000200.000,50,N/A,N/A\n";

TEST(VendorTrace, TakesTypesAndShapesFromTheTableBesideIt) {
    const TempDir dir;
    write_file(dir / "trace_view.json", array_of(npu_events()));
    write_file(dir / "kernel_details.csv", table_beside);
    const Imported seen = import_profile(dir.path());
    expect_npu_step(seen);
    EXPECT_EQ(seen.tasks.at(0).op_type, "Add");
    EXPECT_EQ(seen.tasks.at(0).tensors, "FLOAT[2,3] ");

    write_file(dir / "kernel_details.csv", "Name,Start Time(us),Duration(us)\nAdd1,1790000000000180.008,7\n");
    EXPECT_THAT(import_profile(dir.path()).warnings(), HasSubstr("it is from another run"));
}

TEST(VendorTrace, ThatIsCutShortKeepsItsWholeEventsAndReportsTheLoss) {
    const std::string whole = array_of(npu_events());
    const std::string cut = whole.substr(0, whole.find("NOTIFY_WAIT"));
    const Imported seen = import_text(cut);
    ASSERT_EQ(seen.tasks.size(), 1U);
    EXPECT_EQ(seen.tasks[0].torch_op, "aten::add");
    EXPECT_EQ(seen.report.lost, (Reasons{{"trace_cut", 1}}));
    EXPECT_THAT(error_of_text(whole.substr(0, 110)), HasSubstr("cut short"));

    const TempDir dir;
    write_file(dir / "trace_view.json", cut);
    write_file(dir / "kernel_details.csv", table_beside);
    const Imported filled = import_profile(dir.path());
    ASSERT_EQ(filled.tasks.size(), 2U);
    EXPECT_EQ(filled.tasks[1].collective, "hcom_allReduce_");
    EXPECT_THAT(filled.devices, ElementsAre(2));
}

TEST(VendorTrace, TakesStepsFromTheIterationsOfAModel) {
    const Imported seen = import_text(R"x([
        {"ph": "X", "name": "Iteration 2", "pid": 8, "tid": 70003, "ts": "200", "dur": 100, "args": {"Iteration ID": 2, "Iteration End": "300"}},
        {"ph": "X", "name": "Iteration 1", "pid": 8, "tid": 70003, "ts": "100", "dur": 100,
         "args": {"Iteration ID": 1, "FP Start": "110", "BP End": "190", "Iteration End": "200"}},
        {"ph": "X", "name": "a", "pid": 8, "ts": "120", "dur": 5, "args": {"Task Type": "AI_CORE"}},
        {"ph": "X", "name": "b", "pid": 8, "ts": "220", "dur": 7, "args": {"Task Type": "AI_CORE"}},
        {"ph": "M", "name": "thread_name", "pid": 8, "tid": 70003, "args": {"name": "Step Trace(Model ID:3)"}}])x");
    ASSERT_EQ(seen.tables.at("steps").size(), 2U);
    EXPECT_EQ(seen.tables.at("steps")[1].number("busy_ns"), 7000);
    EXPECT_EQ(seen.tables.at("step_trace").at(0)["model_id"], "3");
    EXPECT_EQ(seen.tables.at("step_trace").at(0).number("fp_to_bp_time_ns"), 80'000);
}

TEST(VendorTrace, SaysWhatItCannotTell) {
    const std::vector<std::string> events = npu_events();
    const Imported level_0 = import_text(array_of({events[7], events[9], events[10]}));
    EXPECT_TRUE(level_0.says(NPUPIPE_CAPTURE_NO_HOST_CALLS));
    EXPECT_FALSE(level_0.says(NPUPIPE_CAPTURE_NO_LAUNCHES));
    EXPECT_TRUE(import_text(array_of({events[9]})).says(NPUPIPE_CAPTURE_NO_LAUNCHES));
    EXPECT_THAT(import_text(array_of({events[16]})).warnings(), HasSubstr("hold no kernels"));
}

const std::string kineto_trace =
    R"x({"schemaVersion": 1, "distributedInfo": {"rank": 5, "world_size": 8}, "traceEvents": [
  {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#6", "pid": 70, "tid": 70, "ts": 1428625731000.001, "dur": 90},
  {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 70, "tid": 70, "ts": 1428625731010, "dur": 20,
   "args": {"Input Dims": [[2, 3], [], [4]]}},
  {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 70, "tid": 70, "ts": 1428625731015.003, "dur": 4,
   "args": {"correlation": 31}},
  {"ph": "X", "cat": "kernel", "name": "earlier", "pid": 1, "tid": 7, "ts": 1428625731005, "dur": 3,
   "args": {"device": 1, "stream": 7, "correlation": 2}},
  {"ph": "X", "cat": "kernel", "name": "void at::gemm<float>(int)", "pid": 1, "tid": 7, "ts": 1428625731025.007, "dur": 10,
   "args": {"device": 1, "stream": 7, "correlation": 31, "grid": [4, 2, 1]}},
  {"ph": "X", "cat": "kernel", "name": "ncclDevKernel_AllReduce_Sum_f32(int)", "pid": 1, "tid": 8, "ts": 1428625731030, "dur": 20,
   "args": {"device": 1, "stream": 8, "correlation": 32, "Process Group Name": "3"}},
  {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH", "pid": 1, "tid": 7, "ts": 1428625731060, "dur": 2,
   "args": {"device": 1, "stream": 7, "correlation": 33}},
  {"ph": "X", "cat": "gpu_user_annotation", "name": "ProfilerStep#6", "pid": 1, "tid": 7, "ts": 1428625731025, "dur": 40}],
  "deviceProperties": [{"id": 0, "name": "NVIDIA H100"}, {"id": 1, "name": "NVIDIA H100"}],
  "baseTimeNanoseconds": 1751410836000000000})x";

TEST(KinetoTrace, GivesKernelsWithTheirLaunchesOnTheEpochsClock) {
    const Imported seen = import_text(gzipped(kineto_trace));
    EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_GPU));
    EXPECT_EQ(seen.chip, "NVIDIA H100");
    EXPECT_EQ(seen.capture.rank, 5U);
    ASSERT_EQ(seen.tasks.size(), 4U);
    EXPECT_EQ(seen.tasks[0].raw.launch_ns, 0);
    EXPECT_EQ(seen.tasks[0].step, NPUPIPE_NONE);
    const SeenTask& gemm = seen.tasks[1];
    EXPECT_EQ(gemm.raw.start_ns, 1'751'410'836'000'000'000 + 1'428'625'731'025'007);
    EXPECT_EQ(gemm.raw.start_ns - gemm.raw.launch_ns, 10'004);
    EXPECT_THAT((std::array{gemm.op_type, gemm.torch_op, gemm.torch_shapes}),
                ElementsAre("gemm", "aten::mm", "2,3;;4"));
    EXPECT_THAT((std::array{gemm.raw.device, gemm.raw.stream, gemm.raw.block_count, gemm.step}),
                ElementsAre(1, 7, 8, 6));
    EXPECT_EQ(seen.tasks[2].collective + " " + seen.tasks[2].group, "nccl_AllReduce 3");
    EXPECT_EQ(seen.tasks[3].type, "MEMCPY");
    EXPECT_EQ(seen.warnings(), "");
}

TEST(KinetoTrace, NamesTheFunctionOfAKernel) {
    EXPECT_EQ(imports::function_name("void (anonymous namespace)::fill<int, at::x>(int)"), "fill");
    EXPECT_EQ(imports::function_name("void at::native::(anonymous namespace)::cat(int)"), "cat");
    EXPECT_EQ(imports::function_name("sm90_xmma_gemm"), "sm90_xmma_gemm");
    EXPECT_EQ(imports::function_name("_ZN5aiter11add_rmsnormIfLi4EEEvPT_"), "add_rmsnorm");
    EXPECT_EQ(imports::function_name("_ZL4fillPf"), "fill");
    EXPECT_EQ(imports::function_name("_ZN99short"), "_ZN99short");
}

TEST(KinetoTrace, TakesTheOperationThatAGeneralKernelAppliesAsItsType) {
    EXPECT_EQ(imports::kernel_type("void at::elementwise_kernel<128, 4, at::gpu_kernel_impl_nocast<at::BinaryFunctor<"
                                   "float, at::binary_internal::MulFunctor<float> > >(at::Iterator&)>(int)"),
              "MulFunctor");
    EXPECT_EQ(imports::kernel_type("void cutlass::Kernel<cutlass_80_gemm>(cutlass_80_gemm::Params)"),
              "cutlass_80_gemm");
    EXPECT_EQ(imports::kernel_type("void at::elementwise_kernel<4, float>(int)"), "elementwise_kernel");
    EXPECT_EQ(imports::kernel_type("void softmax<AddFunctor>(int)"), "softmax");
}

TEST(KinetoTrace, CountsALongLaunchAsLateAndNoOtherDelayAsAStall) {
    // The second launch loads its kernel for 5 ms. The third is quick, and its kernel starts 3 ms later.
    const Imported seen = import_text(R"({"schemaVersion": 1, "traceEvents": [
      {"ph": "X", "cat": "kernel", "name": "a", "ts": 1000, "dur": 10, "args": {"stream": 7, "correlation": 1}},
      {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": 1000, "dur": 5000, "args": {"correlation": 2}},
      {"ph": "X", "cat": "kernel", "name": "b", "ts": 6010, "dur": 10, "args": {"stream": 7, "correlation": 2}},
      {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": 6005, "dur": 4, "args": {"correlation": 3}},
      {"ph": "X", "cat": "kernel", "name": "c", "ts": 9020, "dur": 10, "args": {"stream": 7, "correlation": 3}}]})");
    std::map<std::string, double> causes;
    for (const SeenRow& row : seen.tables.at("idle_causes")) causes[row["cause"]] = row.number("time_ns");
    EXPECT_NEAR(causes["host launched late inside an API call"], 5'000'000, 50'000);
    EXPECT_EQ(causes["unknown"], 3'000'000);
    EXPECT_FALSE(causes.contains("stall"));
}

TEST(KinetoTrace, OfTheCpuAloneIsNoNpus) {
    const Imported seen = import_text(
        R"({"schemaVersion": 1, "traceEvents": [{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 5, "dur": 1}]})");
    EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_GPU));
    EXPECT_EQ(seen.chip, "CPU");
}

struct ReadEvents {
    std::vector<std::string> names;
    imports::TraceOutline outline;
};

ReadEvents read_events(std::string_view text, std::size_t piece_bytes) {
    const TempDir dir;
    imports::InputFile file{write_file(dir / "trace", text)};
    ReadEvents read;
    const auto take = [&](std::span<const imports::TraceEvent> events) {
        for (const imports::TraceEvent& event : events) read.names.emplace_back(event.name);
    };
    read.outline = imports::read_trace_file(file, take, piece_bytes);
    return read;
}

TEST(TraceFile, GivesTheSameEventsWhereverItsPiecesEnd) {
    // Borders that are none: in a string, in a nested list, and after the events.
    const std::string three =
        R"({"name": "a}, {\"b"}, {"name": "c", "args": {"x": [{"y": 1}, {"name": "inner"}]}},{"name": "d\\"})";
    const std::vector<std::string> all(200, three);
    const std::string text = fmt::format(R"({{"a": [1], "traceEvents": [{}], "z": [{{"name": 1}}, {{"name": 2}}]}})",
                                         fmt::join(all, " ,\n"));
    for (const std::size_t piece_bytes : {7, 50, 64, 201, 1000, 1 << 20}) {
        const ReadEvents read = read_events(text, piece_bytes);
        ASSERT_EQ(read.names.size(), 600U) << piece_bytes;
        for (std::size_t i = 0; i < 600; ++i) ASSERT_EQ(read.names[i], (std::array{"a}, {\"b", "c", "d\\"}[i % 3]));
        EXPECT_EQ(read.outline.properties, R"({"a": [1], "traceEvents": [], "z": [{"name": 1}, {"name": 2}]})");
        EXPECT_FALSE(read.outline.is_cut_short);
        EXPECT_EQ(read.outline.corrupt_events, 0U);
    }
}

TEST(TraceFile, LosesOnlyTheEventThatIsCorrupt) {
    const ReadEvents read =
        read_events("[{\"name\": \"a\"}, {\"name\" \"b\"}, {\"name\": \"c\xFF\"}, {\"name\": \"d\"},]", 1024);
    EXPECT_THAT(read.names, ElementsAre("a", "c?", "d"));
    EXPECT_EQ(read.outline.corrupt_events, 1U);
}

TEST(TraceFile, RefusesAnEventOfEndlessNesting) {
    EXPECT_THAT(error_of_text(R"([{"ph": "X", "ts": "1", "args": )" + std::string(imports::max_event_bytes + 1, '[')),
                HasSubstr("longer than 16 MiB"));
}

}  // namespace
}  // namespace npupipe::test
