// The database of real captures against the vendor's own, and of real and simulated ones against the CSV files.
#include <array>
#include <map>

#include "sqlite/exported.hpp"

namespace npupipe::test {
namespace {

using testing::ElementsAre;

class RealDatabase : public Exported {
protected:
    void SetUp() override {
        if (!real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_DATA names no real captures";
    }

    /// Those that have this file.
    static std::vector<fs::path> captures_with(const fs::path& file) {
        std::vector<fs::path> captures;
        for (const fs::path& capture : fs::directory_iterator{*real_captures()}) {
            if (exists(capture / file)) captures.push_back(capture);
        }
        EXPECT_FALSE(captures.empty());
        return captures;
    }
};

TEST_F(RealDatabase, HasTheTasksOperatorsAndCallsOfTheCsvFiles) {
    for (const fs::path& capture : captures_with("raw")) {
        SCOPED_TRACE(capture);
        EXPECT_EQ(run(capture / "raw").one("PRAGMA integrity_check"), "ok");
        expect_tasks_of_the_csv();
        expect_operators_of_the_csv();
        expect_calls_of_the_csv();
    }
}

/// For each table that has ids, its rows with text or the row that they name in their place.
const std::map<std::string, std::string> resolved{
    {"STRING_IDS", "SELECT value, iif(id < 2, id, '') FROM STRING_IDS"},
    {"TASK",
     "SELECT startNs, endNs, deviceId, globalPid, text(taskType), contextId, streamId, taskId, modelId FROM TASK"},
    {"CANN_API", "SELECT startNs, endNs, type, globalTid, text(name) FROM CANN_API"},
    {"COMPUTE_TASK_INFO", R"(
        SELECT startNs, text(name), blockNum, mixBlockNum, text(c.taskType), text(opType), text(inputFormats),
            text(inputDataTypes), text(inputShapes), text(outputFormats), text(outputDataTypes), text(outputShapes),
            text(attrInfo), text(opState), text(hf32Eligible), text(gridDim), text(blockDim)
        FROM COMPUTE_TASK_INFO c LEFT JOIN TASK USING (globalTaskId))"},
    {"TASK_PMU_INFO", R"(
        SELECT startNs, text(name), printf('%.12g', value) FROM TASK_PMU_INFO LEFT JOIN TASK USING (globalTaskId))"},
    {"AICORE_FREQ", "SELECT DISTINCT * FROM AICORE_FREQ"},  // both of the vendor's engines write each change
    {"OVERLAP_ANALYSIS", "SELECT deviceId, startNs, endNs, type FROM OVERLAP_ANALYSIS"},
};

/// The vendor passes device times through a double, which rounds them by a nanosecond on a host that has been up for
/// months. This takes its time for each of ours that is so near.
Lines rounded_like(Lines ours, const Lines& vendors) {
    constexpr std::size_t digits = 19;
    for (std::size_t row = 0; row < std::min(ours.size(), vendors.size()); ++row) {
        std::string& line = ours[row];
        for (std::size_t at = 0; at + digits <= std::min(line.size(), vendors[row].size()); ++at) {
            const std::int64_t time = std::strtoll(&line[at], nullptr, 10);
            const std::int64_t theirs = std::strtoll(&vendors[row][at], nullptr, 10);
            const bool are_times = std::min(time, theirs) > 1'000'000'000'000'000'000;
            if (are_times && std::abs(time - theirs) == 1) line.replace(at, digits, vendors[row], at, digits);
        }
    }
    return ours;
}

TEST_F(RealDatabase, AgreesWithTheVendorsInEveryTableByResolvedText) {
    for (const fs::path& capture : captures_with("expected/msprof.db")) {
        SCOPED_TRACE(capture);
        const Reader vendors{capture / "expected/msprof.db"};
        const Reader& ours = run(capture / "raw");
        ASSERT_EQ(ours.sorted("SELECT sql FROM sqlite_master"), vendors.sorted("SELECT sql FROM sqlite_master"));
        const auto compare = [&](const std::string& sql) {
            EXPECT_EQ(rounded_like(ours.sorted(sql), vendors.sorted(sql)), vendors.sorted(sql)) << sql;
        };
        for (const std::string& table : vendors.rows("SELECT name FROM sqlite_master WHERE type = 'table'")) {
            compare(resolved.contains(table) ? resolved.at(table) : "SELECT * FROM " + table);
        }
        compare("SELECT t.startNs, a.startNs FROM TASK t JOIN CANN_API a USING (connectionId)");
    }
}

// What the vendor's exporter gives for these two captures, which come without its database.
TEST_F(RealDatabase, KeepsAMixedKernelsLaunchOnBothRowsAndNames310BsTimeAsTheVendorDoes) {
    EXPECT_THAT(run(*real_captures() / "910b-pypto-mul/raw").rows(R"(
        SELECT contextId, text(name), count(*) FROM TASK JOIN CANN_API USING (connectionId)
        WHERE text(taskType) = 'KERNEL_MIX_AIC' GROUP BY 1, 2)"),
                ElementsAre("0|launch|100", "4294967295|launch|100"));
    EXPECT_THAT(run(*real_captures() / "310b-addcmul/raw")
                    .sorted("SELECT text(name), value FROM TASK_PMU_INFO WHERE text(name) LIKE '%total%'"),
                ElementsAre("total_cycles|9556", "total_time|7640"));
}

class JobDatabase : public Exported {
protected:
    const std::string job = R"(
tasks: 3000
devices: 2
layers: 3
extras: [communication, steps, marks, memory, aicpu, torch]
graphs: {kinds: [engine, captured], kernels: 8, replays: 2}
)";
};

TEST_F(JobDatabase, HasTheTasksOperatorsAndCallsOfTheCsvFilesOnEachChip) {
    for (const char* more : {"ffts_plus: true\nxpu: true", "level: 0", "chip: 310B", "chip: 950"}) {
        SCOPED_TRACE(more);
        simulate(job + more);
        expect_tasks_of_the_csv();
        expect_operators_of_the_csv();
        expect_calls_of_the_csv();
    }
}

TEST_F(JobDatabase, GivesEachRunOfAGraphsTaskItsOwnCounters) {
    simulate(job);
    expect_same(R"(SELECT startNs, deviceId, value FROM TASK JOIN TASK_PMU_INFO USING (globalTaskId)
                   WHERE text(name) = 'aiv_total_cycles')",
                R"(SELECT ns([Task Start Time(us)]), Device_id, aiv_total_cycles FROM csv_op_summary
                   WHERE aiv_total_cycles != 'N/A')");
}

TEST_F(JobDatabase, JoinsCommunicationOperatorsToTheirTasksAndLaunches) {
    const Reader& database = simulate(job);
    expect_same("SELECT deviceId, text(opName), text(opType), startNs, endNs - startNs FROM COMMUNICATION_OP",
                R"(SELECT Device_id, [Op Name], [OP Type], ns([Task Start Time(us)]), ns([Task Duration(us)])
                   FROM csv_op_summary WHERE [Task ID] = 'N/A')");
    expect_same("SELECT opId, opName, groupName, connectionId, startNs, endNs FROM COMMUNICATION_OP", R"(
        SELECT opId, name, groupName, connectionId, min(startNs), max(endNs)
        FROM COMMUNICATION_TASK_INFO JOIN TASK USING (globalTaskId) WHERE isMaster GROUP BY 1, 2, 3, 4)");
    EXPECT_THAT(
        database.rows("SELECT DISTINCT text(name) FROM COMMUNICATION_OP LEFT JOIN CANN_API USING (connectionId)"),
        ElementsAre("launch"));
}

TEST_F(JobDatabase, SplitsEachDevicesTimeAsItsSummaryDoes) {
    simulate(job, {"device_time"});
    expect_same(R"(
        SELECT deviceId, sum(d * (type = 0)), sum(d * (type = 1)), sum(d * (type = 2)), sum(d * (type = 3))
        FROM (SELECT *, endNs - startNs AS d FROM OVERLAP_ANALYSIS) GROUP BY 1)",
                R"(
        SELECT Device_id, ns([Computing(us)]), ns([Communication(us)]), ns([Communication(us)]) - ns([Overlapped(us)]),
            ns([Idle(us)]) FROM csv_device_time)");
}

TEST_F(JobDatabase, HasTheMarksAndTheirTasks) {
    simulate(job, {"msprof_tx"});
    expect_same(R"(
        SELECT m.startNs, m.endNs, e.name, text(message), globalTid >> 32, globalTid & 0xFFFFFFFF,
            ifnull(nullif(text(domainId), ''), 'N/A'), ifnull(nullif(category, 4294967295), 'N/A'),
            ifnull(deviceId, 'host'), t.startNs, t.endNs
        FROM MSTX_EVENTS m JOIN ENUM_MSTX_EVENT_TYPE e ON e.id = eventType LEFT JOIN TASK t USING (connectionId))",
                R"(
        SELECT ns([Start_time(us)]), ns([End_time(us)]), event_type, message, pid, tid, domain, category, Device_id,
            ns([Device Start_time(us)]), ns([Device End_time(us)]) FROM csv_msprof_tx)");
    expect_same("SELECT count(DISTINCT globalTaskId) FROM TASK", "SELECT count(*) FROM TASK");
}

TEST_F(JobDatabase, HasTheMemoryTablesInBytes) {
    simulate(job, {"npu_mem", "npu_module_mem", "memory_record", "operator_memory"});
    expect_same(
        "SELECT deviceId, text(type), printf('%.3f %.3f', ddr / 1024.0, hbm / 1024.0), timestampNs FROM NPU_MEM",
        R"(SELECT Device_id, lower(event), printf('%.3f %.3f', [ddr(KB)], [hbm(KB)]), ns([timestamp(us)])
                   FROM csv_npu_mem)");
    expect_same(R"(SELECT deviceId, ifnull(name, 'other'), timestampNs, printf('%.3f', totalReserved / 1024.0)
                   FROM NPU_MODULE_MEM LEFT JOIN ENUM_MODULE ON id = moduleId)",
                R"(SELECT Device_id, Component, ns([Timestamp(us)]), printf('%.3f', [Total Reserved(KB)])
                   FROM csv_npu_module_mem)");
    expect_same(R"(SELECT deviceId, text(component), timestampNs,
                       printf('%.3f %.3f', totalAllocate / 1024.0, totalReserve / 1024.0) FROM NPU_OP_MEM)",
                R"(SELECT Device_id, Component, ns([Timestamp(us)]),
                       printf('%.3f %.3f', [Total Allocated(KB)], [Total Reserved(KB)]) FROM csv_memory_record)");
    expect_same(R"(SELECT text(operatorName), printf('%.3f', size / 1024.0), min(timestampNs),
                       max(timestampNs) - min(timestampNs) FROM NPU_OP_MEM GROUP BY addr)",
                R"(SELECT Name, printf('%.3f', [Size(KB)]), ns([Allocation Time(us)]), ns([Duration(us)])
                   FROM csv_operator_memory)");
}

TEST_F(JobDatabase, HasPyTorchsStepsAroundTheLaunchesOfTheirKernels) {
    simulate("tasks: 1000\nlayers: 3\nextras: [torch]", {"kernel_details"});
    expect_same(R"(
        SELECT s.id, t.startNs FROM TASK t JOIN COMPUTE_TASK_INFO USING (globalTaskId)
        JOIN CANN_API a USING (connectionId) JOIN STEP_TIME s ON a.startNs BETWEEN s.startNs AND s.endNs)",
                "SELECT [Step Id], ns([Start Time(us)]) FROM csv_kernel_details");
}

TEST_F(JobDatabase, HasTheChangesOfFrequencyInEitherKindOfLog) {
    const Lines rated = simulate("tasks: 100").rows("SELECT freq FROM AICORE_FREQ");
    ASSERT_EQ(rated.size(), 2U);  // at the start and at the end
    const fs::path device = dir / "in/PROF_000001_20260101000000000_SIMULATEDCAPTURE/device_0";
    const std::string start_log = read_file(device / "dev_start.log.0");
    const std::uint64_t start = std::stoull(start_log.substr(start_log.find("cntvct:") + 7));
    // Of 888 bytes: a count and a type, then ticks and a value for each change.
    const auto record = [&](std::uint64_t type, std::uint64_t before, std::uint64_t after) {
        const std::array<std::uint64_t, 111> words{2 | type << 32U, start - 5, before, start + 500, after};
        return std::string{reinterpret_cast<const char*>(words.data()), sizeof words};
    };
    const auto changes = [&] { return run("in").rows("SELECT freq FROM AICORE_FREQ ORDER BY timestampNs, rowid"); };

    write_file(device / "data/lpmInfoConv.data.0.slice_0", record(1, 900, 950) + record(0, 800, 1200));
    EXPECT_THAT(changes(), ElementsAre(rated.front(), "800", "1200", "1200"));
    write_file(device / "data/lpmFreqConv.data.0.slice_0", record(0, 700, 1100) + "cut");
    EXPECT_THAT(changes(), ElementsAre(rated.front(), "700", "1100", "1100"));
}

TEST_F(JobDatabase, HasTheSameBytesAtAnyThreadCount) {
    simulate(job);
    for (const char* threads : {"1", "4"}) {
        npupipe({"export", "in", "-o", threads, "--format", "sqlite", "--threads", threads});
        EXPECT_TRUE(read(fs::path{threads} / "msprof.db") == read("out/msprof.db")) << threads;
    }
}

std::vector<std::string> documented_queries() {
    const std::string page = read_file(source_dir / "docs/database.md");
    constexpr std::string_view fence = "```sql\n";
    std::vector<std::string> queries;
    for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
        at += fence.size();
        queries.push_back(page.substr(at, page.rfind(';', page.find("```", at)) - at));
    }
    return queries;
}

TEST_F(JobDatabase, AnswersTheDocumentedQueries) {
    const Reader& database = simulate(job, {"device_time", "communication_statistic"});
    const std::vector<std::string> queries = documented_queries();
    ASSERT_EQ(queries.size(), 6U);
    const auto answer = [&](std::size_t query, const std::string& columns) {
        return "SELECT " + columns + " FROM (" + queries[query] + ')';
    };

    expect_same(answer(0, "operator, runs, ns(total_us)"), R"(
        SELECT [Op Name], count(*), sum(ns([Task Duration(us)])) FROM csv_op_summary WHERE [Task ID] != 'N/A'
        GROUP BY 1 ORDER BY 3 DESC LIMIT 10)");

    expect_same(answer(1, "deviceId, ns(total_us)") + " WHERE activity = 'FREE'",
                "SELECT Device_id, ns([Idle(us)]) FROM csv_device_time");

    const std::string ratios =
        "SELECT [Op Name] AS operator, avg(aic_mac_ratio) AS mac, avg(aiv_mte2_ratio) AS mte2 "
        "FROM csv_op_summary WHERE aic_mac_ratio != 'N/A' GROUP BY 1";
    expect_same(answer(2, "operator"), "SELECT operator FROM (" + ratios + ')');
    EXPECT_LT(std::stod(database.one(answer(2, "max(abs(cube - mac) + abs(vector_load - mte2))") + " JOIN (" + ratios +
                                     ") USING (operator)")),
              0.002);  // each side rounds to three decimals

    // The simulator's launches are spans called "launch", and its clocks agree.
    EXPECT_THAT(database.rows(answer(3, "count(*), min(call), max(call), min(delay_us) > 0")),
                ElementsAre("10|launch|launch|1"));

    expect_same(answer(4, "deviceId, operator, runs, ns(total_us)"),
                "SELECT Device_id, [OP Type], Count, ns([Total Time(us)]) FROM csv_communication_statistic");
}

TEST_F(JobDatabase, OfTorchNpuAnswersTheDocumentedQuery) {
    write_file(dir / "s.yaml", "{tasks: 300, pmu: none, extras: [torch]}");
    succeed({"sim", "-o", "job_ascend_pt", "--scenario", "s.yaml"});
    ASSERT_EQ(npupipe({"analyse", "job_ascend_pt", "--types", "text,db"}).status, 0);
    const fs::path output = dir / "job_ascend_pt/ASCEND_PROFILER_OUTPUT";
    const Reader database{output / "ascend_pytorch_profiler.db"};
    const std::string query = documented_queries().back();
    const std::string unlimited = query.substr(0, query.rfind("LIMIT"));
    EXPECT_EQ(database.one("SELECT sum(kernels) FROM (" + unlimited + ')'),
              std::to_string(lines_in(read_file(output / "kernel_details.csv")) - 1));
}

}  // namespace
}  // namespace npupipe::test
