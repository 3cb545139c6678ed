// The unified database, in the schemas of several releases, and with content that is meant to harm.
#include <sqlite3.h>

#include "imports/imported.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::filesystem::path make_database(const std::filesystem::path& path, const std::string& sql) {
    sqlite3* handle = nullptr;
    sqlite3_open(path.c_str(), &handle);
    EXPECT_EQ(sqlite3_exec(handle, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(handle);
    sqlite3_close(handle);
    return path;
}

/// A mixed kernel, launched through the task queue in step 3, and a collective with one task.
const std::string small_database = R"(
    CREATE TABLE STRING_IDS(id, value);
    INSERT INTO STRING_IDS VALUES (1, 'KERNEL_MIX_AIC'), (2, 'Attention1'), (3, 'Attention'), (4, 'MIX_AIC'), (5, '"2,3"'),
        (6, 'FLOAT'), (7, 'launch'), (8, 'aten::attention'), (9, 'Enqueue'), (10, 'Dequeue@Attention'), (11, 'aic_total_time'),
        (12, 'aic_mac_ratio'), (13, 'hcom_allReduce__307_0_1'), (14, '6071307'), (15, 'NOTIFY_WAIT'), (16, 'Notify_Wait'),
        (17, 'AI_CORE'), (18, 'a.py(1): f'), (19, 'b.py(2): g'), (20, 'PTA');
    CREATE TABLE NPU_INFO(id, name); INSERT INTO NPU_INFO VALUES (1, 'Ascend910B');
    CREATE TABLE RANK_DEVICE_MAP(rankId, deviceId); INSERT INTO RANK_DEVICE_MAP VALUES (9, 1);
    CREATE TABLE TASK(startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType, contextId, streamId, taskId, modelId);
    INSERT INTO TASK VALUES (1780000000000300000, 1780000000000350000, 1, 6, 2, 70, 15, 4294967295, 3, 1, 4294967295),
        (1780000000000200001, 1780000000000207001, 1, 5, 1, 70, 1, 0, 2, 8, 4294967295),
        (1780000000000199000, 1780000000000208000, 1, -1, 0, 70, 17, 4294967295, 2, 8, 4294967295);
    CREATE TABLE COMPUTE_TASK_INFO(name, globalTaskId, blockDim, taskType, opType, inputShapes, inputDataTypes);
    INSERT INTO COMPUTE_TASK_INFO VALUES (2, 1, 24, 4, 3, 5, 6);
    CREATE TABLE TASK_PMU_INFO(globalTaskId, name, value); INSERT INTO TASK_PMU_INFO VALUES (1, 11, 6500), (1, 12, 0.75);
    CREATE TABLE COMMUNICATION_OP(opName, startNs, endNs, connectionId, groupName);
    INSERT INTO COMMUNICATION_OP VALUES (13, 1780000000000300000, 1780000000000350000, 6, 14);
    CREATE TABLE COMMUNICATION_TASK_INFO(globalTaskId, taskType, groupName, linkType); INSERT INTO COMMUNICATION_TASK_INFO VALUES (2, 16, 14, 1);
    CREATE TABLE ENUM_HCCL_LINK_TYPE(id, name); INSERT INTO ENUM_HCCL_LINK_TYPE VALUES (1, 'HCCS');
    CREATE TABLE CANN_API(startNs, endNs, type, globalTid, connectionId, name);
    INSERT INTO CANN_API VALUES (1780000000000155001, 1780000000000160000, 10000, (70 << 32) + 12, 5, 7);
    CREATE TABLE PYTORCH_API(startNs TEXT, endNs TEXT, globalTid, connectionId, name, inputShapes, callchainId, type);
    INSERT INTO PYTORCH_API VALUES ('1780000000000110000', '1780000000000140000', (70 << 32) + 70, NULL, 8, NULL, 0, 50001),
        ('1780000000000120000', '1780000000000125000', (70 << 32) + 70, 0, 9, NULL, NULL, 50002),
        ('1780000000000150000', '1780000000000170000', (70 << 32) + 12, 1, 10, NULL, NULL, 50002);
    CREATE TABLE CONNECTION_IDS(id, connectionId); INSERT INTO CONNECTION_IDS VALUES (0, 900), (1, 900);
    CREATE TABLE PYTORCH_CALLCHAINS(id, stack, stackDepth); INSERT INTO PYTORCH_CALLCHAINS VALUES (0, 19, 1), (0, 18, 0);
    CREATE TABLE STEP_TIME(id, startNs, endNs); INSERT INTO STEP_TIME VALUES (3, 1780000000000100000, 1780000000000400000);
    CREATE TABLE MEMORY_RECORD(component, timestamp, totalAllocated, totalReserved, deviceId);
    INSERT INTO MEMORY_RECORD VALUES (20, 1780000000000111000, 2048, 4096, 1);
)";

void expect_small_profile(const Imported& seen) {
    ASSERT_EQ(seen.tasks.size(), 4U);
    EXPECT_EQ(seen.tasks[0].type, "KERNEL_MIX_AIC");
    EXPECT_FALSE(seen.tasks[0].has(NPUPIPE_TASK_PRIMARY));
    const SeenTask& kernel = seen.tasks[1];
    EXPECT_THAT(
        (std::array{kernel.name, kernel.op_type, kernel.type, kernel.tensors, kernel.torch_op, kernel.call_stack}),
        ElementsAre("Attention1", "Attention", "MIX_AIC", "FLOAT[2,3] ", "aten::attention", "a.py(1): f;b.py(2): g"));
    EXPECT_EQ(kernel.raw.start_ns, 1'780'000'000'000'200'001);
    EXPECT_EQ(kernel.raw.launch_ns, 1'780'000'000'000'157'500);  // the middle of its call
    EXPECT_THAT((std::array{kernel.raw.device, kernel.raw.thread, kernel.raw.block_count, kernel.step}),
                ElementsAre(1, 12, 24, 3));
    EXPECT_EQ(kernel.metrics, (std::map<std::string, double>{{"aicore_time(us)", 6.5}, {"aic_mac_ratio", 0.75}}));
    EXPECT_EQ(seen.tasks[2].collective + " " + seen.tasks[2].group, "hcom_allReduce_ 6071307");
    EXPECT_EQ(seen.tasks[2].raw.device, 1U);
    EXPECT_EQ(seen.tasks[3].link, "HCCS");
    EXPECT_EQ(seen.report.tasks, 2U);
    EXPECT_EQ(seen.warnings(), "");
}

TEST(ProfileDatabase, GivesTasksWithAllThatItsTablesSayOfThem) {
    const TempDir dir;
    const std::filesystem::path path = make_database(dir / "any name?#%.db", small_database);
    const std::string before = read_file(path);
    const Imported seen = import_profile(path);
    expect_small_profile(seen);
    EXPECT_EQ(seen.chip, "910B");
    EXPECT_EQ(seen.capture.rank, 9U);
    EXPECT_EQ(seen.sum("memory_record", "total_allocated_kb"), 2);
    EXPECT_EQ(read_file(path), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator{dir.path()}, {}), 1);
}

TEST(ProfileDatabase, TakesALongLaunchToEndItsCallButNeverToFollowItsTask) {
    const TempDir dir;
    const auto launch_ns = [&](const std::string& start, const std::string& end) {
        const std::string call =
            "UPDATE CANN_API SET startNs = 1780000000000" + start + ", endNs = 1780000000000" + end;
        return import_profile(make_database(dir / start, small_database + call)).tasks.at(1).raw.launch_ns % 1'000'000;
    };
    EXPECT_EQ(launch_ns("010000", "140000"), 136'000);
    EXPECT_EQ(launch_ns("020000", "900000"), 150'001);
}

TEST(ProfileDatabase, DoesNotTakeAnUnrelatedCallForAKernelsLaunch) {
    const TempDir dir;
    const Imported seen =
        import_profile(make_database(dir / "msprof.db", small_database + "UPDATE CANN_API SET type = 20000, name = 9"));
    EXPECT_EQ(seen.tasks.at(1).raw.launch_ns, 0);
}

TEST(ProfileDatabase, PrefersBlockNumToTheTextThatBlockDimHasBecome) {
    const TempDir dir;
    expect_small_profile(import_profile(make_database(dir / "msprof.db", small_database + R"(
        ALTER TABLE COMPUTE_TASK_INFO RENAME blockDim TO blockNum;
        ALTER TABLE COMPUTE_TASK_INFO ADD blockDim DEFAULT 19;)")));
}

TEST(ProfileDatabase, NeitherRunsViewsNorMultipliesRowsWithRepeatedKeys) {
    const TempDir dir;
    expect_small_profile(import_profile(make_database(dir / "msprof.db", small_database + R"(
        CREATE VIEW MSTX_EVENTS AS WITH RECURSIVE n(startNs) AS (SELECT 1 UNION ALL SELECT startNs + 1 FROM n) SELECT * FROM n;
        ALTER TABLE COMPUTE_TASK_INFO ADD mixBlockNum AS (length(hex(zeroblob(400000000))));
        INSERT INTO COMPUTE_TASK_INFO SELECT 3, 1, 1, 1, 1, 1, 1 FROM STRING_IDS;
        INSERT INTO STRING_IDS SELECT id, 'again' FROM STRING_IDS;)")));
}

TEST(ProfileDatabase, ReportsRowsWithImpossibleTimes) {
    const TempDir dir;
    const Imported seen = import_profile(make_database(dir / "msprof.db", small_database + R"(
        INSERT INTO TASK VALUES (9, 3, 1, 0, 7, 70, 1, -1, 2, 9, -1), (-9223372036854775807, 9223372036854775807, 1, 0, 8, 70, 1, -1, 2, 9, -1);)"));
    EXPECT_EQ(seen.tasks.size(), 4U);
    EXPECT_EQ(seen.report.lost, (Reasons{{"record_corrupt", 2}}));
}

TEST(ProfileDatabase, KeepsACollectiveWhoseNameIsMissing) {
    const TempDir dir;
    const Imported seen =
        import_profile(make_database(dir / "msprof.db", small_database + "UPDATE COMMUNICATION_OP SET opName = 999;"));
    EXPECT_EQ(seen.tasks.size(), 4U);
    EXPECT_THAT(seen.tasks, testing::Contains(testing::Field(&SeenTask::name, "(unnamed)")));
}

TEST(ProfileDatabase, NamesTheCauseWhereItCannotBeRead) {
    const TempDir dir;
    const std::string whole = read_file(make_database(dir / "whole.db", small_database));
    EXPECT_THAT(error_of_text(whole.substr(0, whole.size() / 2)), HasSubstr("damaged or cut short"));
    EXPECT_THAT(error_of(make_database(dir / "other.db", "CREATE TABLE people(name)")),
                HasSubstr("an SQLite database, but not"));
    EXPECT_THAT(error_of(make_database(dir / "odd.db", small_database + "ALTER TABLE TASK DROP endNs")),
                HasSubstr("has no column endNs"));
}

TEST(AnalysisDatabase, GivesARanksTotalsAndCollectives) {
    const TempDir dir;
    const Imported seen = import_profile(make_database(dir / "analysis.db", R"(
        CREATE TABLE StepTraceTime(deviceId, step, computing, communication_not_overlapped, communication, free);
        INSERT INTO StepTraceTime VALUES (5, '13', 230903.72, 40, 50.5, 7);
        CREATE TABLE CommAnalyzerTime(hccl_op_name, group_name, start_timestamp, elapse_time, step);
        INSERT INTO CommAnalyzerTime VALUES ('hcom_allGather__764_3_1', '39764', 1764246877227008.75, 0.0505, 'step13'),
            ('Total Op Info', '', 0, 0.0505, 'step13');)"));
    EXPECT_TRUE(seen.says(NPUPIPE_CAPTURE_NO_TASKS));
    ASSERT_EQ(seen.tasks.size(), 1U);
    EXPECT_EQ(seen.tasks[0].raw.start_ns, 1'764'246'877'227'008'750);
    EXPECT_EQ(seen.tasks[0].raw.device, 5U);
    EXPECT_EQ(seen.sum("step_trace_time", "computing_ns"), 230'903'720);
}

}  // namespace
}  // namespace npupipe::test
