// The torch_db sink on records that a test made. Expected values are worked out by hand from torch_npu's rules.
#include "plugins/driver.hpp"
#include "record/framework_span.hpp"
#include "sqlite/reader.hpp"
#include "table/torch_memory.hpp"

namespace npupipe::test {
namespace {

class TorchDbSink : public testing::Test {
protected:
    void start(const std::string& version = "", const std::string& metadata = "") {
        sink.emplace(load(bundled("torch_db")), std::vector<core::OptionValue>{{.text = dir.path()},
                                                                               {.text = "ascend_pytorch_profiler.db"},
                                                                               {.integer = 3},
                                                                               {.text = version},
                                                                               {.text = metadata}});
        sink->send(npupipe_capture{.chip = sink->text("910B"), .process = 2});
    }

    void framework(const char* level, const char* name, std::int64_t start_ns, std::int64_t end_ns,
                   npupipe_framework_detail detail = {.sequence = -1}, std::uint32_t thread = 7) {
        detail.process = 2;
        sink->send(actors::FrameworkSpan{{.start_ns = start_ns,
                                          .end_ns = end_ns,
                                          .name = sink->text(name),
                                          .level = sink->text(level),
                                          .thread = thread,
                                          .detail = &detail}});
    }

    /// A kernel, or a communication operator with one task, and its launch. Times are in µs.
    void launch(std::int64_t at, const std::string& name, std::int64_t start, std::int64_t end) {
        sink->send(npupipe_span{1000 * at, 1000 * at + 500, ++calls, sink->text("launch"), sink->text("node")});
        npupipe_task task = sink->task(1000 * start, 1000 * end);
        task.correlation_id = calls;
        task.launch_ns = 1000 * at + 100;
        if (name.starts_with("hcom")) sink->send(task);
        task.op_name = sink->text(name);
        task.flags =
            NPUPIPE_TASK_OPERATOR | (name.starts_with("hcom") ? NPUPIPE_TASK_COLLECTIVE : NPUPIPE_TASK_PRIMARY);
        sink->send(task);
    }

    Reader finish(const char* file = "ascend_pytorch_profiler.db") {
        sink->finish();
        EXPECT_EQ(Reader{dir / file}.one("PRAGMA integrity_check"), "ok");
        return Reader{dir / file};
    }

    TempDir dir;
    std::optional<Driver> sink;
    std::uint64_t calls = 0;
};

/// Pairs of operators that share a connection.
const std::string connected_spans = R"(
    SELECT text(a.name), text(b.name)
    FROM PYTORCH_API a JOIN CONNECTION_IDS x ON x.id = a.connectionId JOIN CONNECTION_IDS y
        ON y.connectionId = x.connectionId
    JOIN PYTORCH_API b ON y.id = b.connectionId WHERE a.startNs + 0 < b.startNs + 0)";

TEST_F(TorchDbSink, WritesAnOperatorWithItsListsItsStackAndItsLaunches) {
    start();
    launch(1, "Add", 5, 6);
    framework("torch", "aten::add", 10, 20,
              {.input_types = sink->text(""),
               .input_shapes = sink->text("2,3;2,3"),
               .call_stack = sink->text("a.py(1): f;b.py(2): g"),
               .launches = &calls,
               .sequence = -1,
               .launch_count = 1});
    framework("python", "nn.Module: Net_0", 5, 25);
    framework("gc", "GC", 30, 40);
    const Reader database = finish();
    EXPECT_THAT(database.sorted("SELECT typeof(startNs), endNs, globalTid, text(name), sequenceNumber, inputDtypes, "
                                "text(inputShapes), type FROM PYTORCH_API"),
                testing::ElementsAre("text|20|8589934599|aten::add|-1|NULL|2,3;\r\n2,3|50001",
                                     "text|25|8589934599|nn.Module: Net_0|NULL|NULL|NULL|50003"));
    EXPECT_THAT(
        database.rows("SELECT text(stack), stackDepth FROM PYTORCH_API JOIN PYTORCH_CALLCHAINS ON id = callchainId"),
        testing::ElementsAre("a.py(1): f|0", "b.py(2): g|1"));
    EXPECT_EQ(database.one("SELECT TASK.startNs FROM PYTORCH_API p JOIN CONNECTION_IDS c ON c.id = p.connectionId "
                           "JOIN TASK ON TASK.connectionId = c.connectionId"),
              "5000");
    EXPECT_EQ(database.one("SELECT * FROM GC_RECORD"), "30|40|8589934599");
    EXPECT_EQ(database.one("SELECT rankId FROM RANK_DEVICE_MAP"), "3");
}

TEST_F(TorchDbSink, ConnectsAnEnqueueWithItsDequeueAndTheLastOperatorsOfASequence) {
    start();
    framework("queue", "Enqueue@Add", 1, 2, {.id = 5});
    framework("queue", "Dequeue@Add", 3, 4, {.id = 5}, 8);
    framework("torch", "aten::mm", 11, 12, {.sequence = 4});
    framework("torch", "aten::matmul", 10, 13, {.sequence = 4});
    framework("torch", "aten::relu", 14, 15, {.sequence = 5});
    framework("torch", "MmBackward0", 21, 22, {.sequence = 4, .forward_thread = 1});
    framework("torch", "evaluate_function", 20, 23, {.sequence = 4, .forward_thread = 1});
    const Reader database = finish();
    EXPECT_THAT(database.sorted(connected_spans),
                testing::ElementsAre("Enqueue@Add|Dequeue@Add", "aten::matmul|evaluate_function"));
    EXPECT_EQ(database.one("SELECT count(*), count(connectionId) FROM PYTORCH_API"), "7|4");
}

TEST_F(TorchDbSink, ConnectsAMarkWithItsOperatorThroughTheQueue) {
    start();
    for (const std::int64_t at : {100, 200}) {
        const npupipe_framework_detail queued{.id = static_cast<std::uint64_t>(at)};
        framework("queue", "Enqueue@mstx_mark_op", at + 1, at + 2, queued);
        framework("torch", "mstx_mark_op", at, at + 3);
        framework("queue", "Dequeue@mstx_mark_op", at + 10, at + 20, queued, 8);
    }
    sink->send_table("msprof_tx",
                     {"device_id", "tid", "category", "event_type", "start_time(us)", "end_time(us)", "message",
                      "domain", "device_start_time(us)", "device_end_time(us)"},
                     {integer(0), integer(8), integer(0), cell(sink->text("marker")), instant(215), instant(215),
                      cell(sink->text("loss")), cell(sink->text("default")), instant(300), instant(300)});
    EXPECT_THAT(finish().sorted(R"(
        SELECT p.startNs, text(message) FROM PYTORCH_API p LEFT JOIN CONNECTION_IDS c ON c.id = p.connectionId
        LEFT JOIN MSTX_EVENTS m ON m.connectionId = c.connectionId WHERE type = 50001)"),
                testing::ElementsAre("100|NULL", "200|loss"));
}

TEST_F(TorchDbSink, SplitsEachStepFromItsFirstKernelToItsLast) {
    start();
    launch(11, "Add", 20, 30);
    launch(12, "hcom_receive__1_0_1", 25, 45);
    launch(13, "Mul", 50, 110);  // it runs on into the next step
    framework("step", "ProfilerStep#1", 10'000, 100'000);
    launch(101, "Add", 120, 121);
    framework("step", "ProfilerStep#2", 100'100, 200'000);
    framework("step", "ProfilerStep#3", 200'100, 300'000);
    EXPECT_THAT(
        finish("analysis.db").rows("SELECT * FROM StepTraceTime"),
        testing::ElementsAre("0|1|70|15|5|20|5|70|20|0|10", "0|2|1|0|0|0|0|1|0|0|19.9", "0|3|0|0|0|0|0|0|0|0|0"));
}

TEST_F(TorchDbSink, GivesTheRunsOfAGraphsTaskOneIdAndOneOperator) {
    start();
    for (const std::int64_t launch_ns : {1, 1, 2}) {  // a later graph has the same stream and task id
        npupipe_task task = sink->task(10, 20);
        task.op_name = sink->text("Add");
        task.launch_ns = launch_ns;
        task.replay = 1;
        sink->send(task);
    }
    const Reader database = finish();
    EXPECT_THAT(database.rows("SELECT globalTaskId FROM TASK ORDER BY rowid"), testing::ElementsAre("0", "0", "1"));
    EXPECT_EQ(database.one("SELECT count(*) FROM COMPUTE_TASK_INFO"), "2");
}

TEST_F(TorchDbSink, ARunOfRdmaPayloadsSharesItsBandwidthIfItsArrivalIsKnown) {
    start();
    launch(1, "hcom_send__1_0_1", 0, 1);
    std::int64_t start_ns = 0;
    for (const bool is_payload : {true, true, false, false, true, false}) {
        const npupipe_communication facts{
            .transport = sink->text("RDMA"),
            .bytes = is_payload ? 190U : 0U,
            .rdma_type = sink->text(is_payload ? "RDMA_SEND_PAYLOAD" : "RDMA_SEND_NOTIFY")};
        npupipe_task task = sink->task(start_ns, start_ns + 80);
        task.correlation_id = calls;
        task.communication = &facts;
        sink->send(task);
        start_ns += 100;
    }
    EXPECT_THAT(
        finish().rows("SELECT bandwidth / 1e6 FROM COMMUNICATION_TASK_INFO WHERE size > 0 ORDER BY globalTaskId"),
        testing::ElementsAre("1000.0", "1000.0", "2375.0"));
}

TEST_F(TorchDbSink, WritesMemoryInBytesWithNullForWhatIsUnknown) {
    start();
    sink->send_table(torch_memory_record_table,
                     {cell(sink->text("GE")), instant(5), integer(512), integer(1024), {}, {}, integer(1)});
    const Reader database = finish();
    EXPECT_EQ(
        database.one("SELECT text(component), timestamp, totalReserved, totalActive, streamPtr FROM MEMORY_RECORD"),
        "GE|5|1024|0|NULL");
    EXPECT_FALSE(database.has("OP_MEMORY"));
}

TEST_F(TorchDbSink, HasTheColumnsOfTheCapturesRelease) {
    for (const auto& [version, columns] : {std::pair{"8.3.RC1", "blockDim,mixBlockDim"},
                                           {"9.0.0", "blockNum,mixBlockNum"},
                                           {"10.0.0", "blockNum,mixBlockNum,blockDim"},
                                           {"not known", "blockNum,mixBlockNum,blockDim"}}) {
        start(version);
        launch(1, "Add", 5, 6);
        EXPECT_EQ(finish().one("SELECT group_concat(name) FROM pragma_table_info('COMPUTE_TASK_INFO') "
                               "WHERE name LIKE '%block%'"),
                  columns);
    }
}

TEST_F(TorchDbSink, SpellsMetadataAsPythonDoes) {
    write_file(dir / "meta.json",
               "\xEF\xBB\xBF\n{\"job\":{\"lr\":0.0003,\"on\":[true,null,{}],\"by\":\"\xE4\xB8\xAD"
               "\xF0\x9F\x99\x82\\n\"},\r\n \"n\": 1e-05}\n");
    start("", dir / "meta.json");
    EXPECT_THAT(
        finish().rows("SELECT * FROM META_DATA WHERE name IN ('job', 'n')"),
        testing::ElementsAre(R"(job|{"lr": 0.0003, "on": [true, null, {}], "by": "\u4e2d\ud83d\ude42\n"})", "n|1e-05"));
    for (const char* damaged : {"", "[1]", R"({"a": 1)", R"({"a": 1} 2)"}) {
        write_file(dir / "meta.json", damaged);
        EXPECT_THAT([&] { start("", dir / "meta.json"); }, fails_with("meta.json", "JSON object")) << damaged;
    }
}

}  // namespace
}  // namespace npupipe::test
