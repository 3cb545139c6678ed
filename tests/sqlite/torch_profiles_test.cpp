// torch_npu's databases and files of communication, from whole profiles. The real ones are in NPUPIPE_TEST_PROFILES.
#include <boost/json.hpp>

#include "cli/commands/program.hpp"
#include "sqlite/reader.hpp"

namespace npupipe::test {
namespace {

class TorchProfiles : public Program {
protected:
    /// Writes both databases and both JSON files of the profile `in` into `out`.
    void write_all(const std::string& sources, const std::string& database_options = "") {
        write_file(dir / "p.yaml", sources +
                                       "  totals: {type: summarize, inputs: [ops]}\n"
                                       "sinks:\n"
                                       "  json: {type: torch_communication, inputs: [totals], dir: out}\n"
                                       "  db: {type: torch_db, inputs: [ops, totals], dir: out" +
                                       database_options + "}\n");
        const Outcome outcome = npupipe({"run", "p.yaml"});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    static constexpr const char* raw_capture = R"(
sources:
  host: {type: task_track, path: in}
  device: {type: soc_log, path: in}
transforms:
  tasks: {type: correlate, inputs: [host, device]}
  timed: {type: clock, inputs: [tasks]}
  ops: {type: pmu_decode, inputs: [timed]}
)";
};

/// Both have the same keys at every depth. The vendor's times have fractions of a ns.
void expect_alike(const boost::json::value& actual, const boost::json::value& expected,  // NOLINT(misc-no-recursion)
                  const std::string& path) {
    if (const boost::json::object* members = expected.if_object()) {
        ASSERT_EQ(actual.as_object().size(), members->size()) << path;
        for (const auto& member : *members)
            expect_alike(actual.at(member.key()), member.value(), path + '/' + std::string{member.key()});
    } else if (expected.is_number()) {
        const auto number = expected.to_number<double>();
        EXPECT_NEAR(actual.to_number<double>(), number, 1e-4 + number * 1e-4) << path;
    } else {
        EXPECT_EQ(actual, expected) << path;
    }
}

TEST_F(TorchProfiles, TheRealQwenRunGivesTheRowsOfItsOwnDatabases) {
    const std::optional<fs::path> profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles || !real_captures()) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES or NPUPIPE_TEST_DATA is not set";
    const fs::path real = *profiles / "qwen-eager_ascend_pt";
    fs::create_directory_symlink(*real_captures() / "910_93-torch-qwen/raw", dir / "in");
    write_all(raw_capture, ", cann_version: 8.5.0, metadata: '" + (real / "profiler_metadata.json").string() + "'");

    const Reader expected{real / "ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler.db"};
    const Reader actual{dir / "out/ascend_pytorch_profiler.db"};
    // The capture's hostUid was removed before it was published. A device's times are the vendor's to within 2 ns.
    Lines queries{
        "SELECT sql FROM sqlite_master",
        "SELECT value FROM STRING_IDS",
        "SELECT hostName FROM HOST_INFO",
        "SELECT * FROM META_DATA WHERE name != 'ENV_VARIABLES'",
        "SELECT count(*), value FROM META_DATA WHERE rowid = (SELECT max(rowid) FROM META_DATA)",
        "SELECT startNs, endNs, type, globalTid, text(name) FROM CANN_API",
        R"(SELECT (t.startNs + 5) / 10, (t.endNs + 5) / 10, deviceId, globalPid, text(t.taskType), contextId, streamId,
               taskId, modelId, a.startNs, text(a.name), text(c.name), blockDim, mixBlockDim, text(c.taskType),
               text(opType), text(inputShapes), text(outputFormats), text(attrInfo), text(opState), text(hf32Eligible)
           FROM TASK t LEFT JOIN CANN_API a USING (connectionId) LEFT JOIN COMPUTE_TASK_INFO c USING (globalTaskId))"};
    for (const std::string& table :
         expected.rows("SELECT name FROM sqlite_master WHERE name GLOB 'ENUM_*' OR name IN "
                       "('AICORE_FREQ', 'NPU_INFO', 'RANK_DEVICE_MAP', 'SESSION_TIME_INFO')"))
        queries.push_back("SELECT * FROM " + table);
    for (const std::string& sql : queries) EXPECT_EQ(actual.sorted(sql), expected.sorted(sql)) << sql;

    const Reader expected_analysis{real / "ASCEND_PROFILER_OUTPUT/analysis.db"};
    for (const char* sql : {"SELECT sql FROM sqlite_master", "SELECT * FROM StepTraceTime"})
        EXPECT_EQ(Reader{dir / "out/analysis.db"}.rows(sql), expected_analysis.rows(sql));
}

TEST_F(TorchProfiles, TheTasksOfARealDatabaseGiveTheFiguresOfItsAnalysis) {
    const std::optional<fs::path> profiles = folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    for (const std::string rank : {"0", "1"}) {
        const fs::path real = *profiles / "two-ranks-db-level1" / ("rank" + rank + "_ascend_pt");
        write_all("sources:\n  ops: {type: exported, path: '" + real.string() + "'}\ntransforms:\n");
        const Reader expected{real / "ASCEND_PROFILER_OUTPUT/analysis.db"};
        const Reader actual{dir / "out/analysis.db"};
        // Starts are left out: that release's own two databases are 304 µs apart in them.
        for (const char* sql : {
                 R"(SELECT json_group_object(hccl_op_name || group_name || step || type,
                        json_object('time', elapse_time, 'wait', wait_time,
                            'transit', transit_time, 'synchronization', synchronization_time, 'idle', idle_time))
                    FROM CommAnalyzerTime)",
                 R"(SELECT json_group_object(hccl_op_name || transport_type || package_size,
                        json_object('size', transit_size, 'time', transit_time, 'speed', bandwidth, 'count', count,
                            'large', large_packet_ratio, 'duration', total_duration))
                    FROM CommAnalyzerBandwidth)",
                 R"(SELECT json_group_object(hccl_op_name || src_rank || dst_rank || transport_type || op_name,
                        json_object('size', transit_size, 'time', transit_time, 'speed', bandwidth))
                    FROM CommAnalyzerMatrix)"}) {
            expect_alike(boost::json::parse(actual.one(sql)), boost::json::parse(expected.one(sql)), rank);
        }
    }
}

// Its steps outnumber those that the sink keeps open, and its devices give their operators the same names.
TEST_F(TorchProfiles, TheJsonFilesOfALongJobAgreeWithItsDatabase) {
    for (const char* extras : {"[communication, torch]", "[communication]"}) {
        write_file(dir / "s.yaml",
                   std::string{"{tasks: 5200, layers: 1, devices: 2, pmu: none, extras: "} + extras + '}');
        fs::remove_all(dir / "in");
        succeed({"sim", "-o", "in", "--scenario", "s.yaml"});
        write_all(raw_capture);

        const Reader database{dir / "out/analysis.db"};
        const auto operators_in = [&](const char* name) {
            database.rows("CREATE TEMP TABLE IF NOT EXISTS file (json); DELETE FROM file; INSERT INTO file VALUES ('" +
                          read(fs::path{"out"} / name) + "')");
            return std::string{
                " FROM file, json_each(file.json) step, json_each(step.value) kind, json_each(kind.value) op"};
        };
        const Lines listed = database.sorted(
            "SELECT step, type, hccl_op_name || '@' || group_name, "
            "round(wait_time, 6) FROM CommAnalyzerTime");
        EXPECT_GT(listed.size(), 81);
        const std::string wait = R"j(op.value ->> '$."Communication Time Info"."Wait Time(ms)"')j";
        const std::string operators = operators_in("communication.json");
        EXPECT_EQ(
            database.sorted(("SELECT step.key, kind.key, op.key, round(" + wait).append(", 6)").append(operators) +
                            " WHERE op.key != 'Total Op Info'"),
            listed);
        EXPECT_EQ(database.sorted(("SELECT step.key, kind.key, round(" + wait).append(", 6)").append(operators) +
                                  " WHERE op.key = 'Total Op Info'"),
                  database.sorted("SELECT step, type, round(sum(wait_time), 6) FROM CommAnalyzerTime GROUP BY 1, 2"));
        EXPECT_EQ(
            database.sorted("SELECT step.key, op.key, route.key, round(route.value ->> '$.\"Bandwidth(GB/s)\"', 4)" +
                            operators_in("communication_matrix.json") + ", json_each(op.value) route"),
            database.sorted("SELECT step, hccl_op_name || '@' || group_name, src_rank || '-' || dst_rank, "
                            "round(bandwidth, 4) FROM CommAnalyzerMatrix"));
    }
}

}  // namespace
}  // namespace npupipe::test
