// Exports a capture as CSV files and as a database, and checks that the two tell the same.
#pragma once

#include "cli/commands/program.hpp"
#include "sqlite/reader.hpp"

namespace npupipe::test {

/// The rows of task_time.csv: no marks, and a task with sub-tasks by its first.
inline const std::string listed_tasks = R"((
    SELECT * FROM TASK t WHERE text(taskType) != 'MsTx' AND (contextId = 0 OR contextId = 4294967295 AND NOT EXISTS (
        SELECT 1 FROM TASK s INDEXED BY TaskIndex WHERE s.startNs BETWEEN t.startNs AND t.endNs AND s.contextId = 0
        AND (s.deviceId, s.streamId, s.taskId) = (t.deviceId, t.streamId, t.taskId)))))";

class Exported : public Program {
protected:
    /// Returns the database, with these CSV files imported where they exist.
    const Reader& run(const fs::path& input, const Lines& tables = {}) {
        const Outcome outcome = npupipe({"export", input, "-o", "out", "--format", "csv,sqlite"});
        if (outcome.status != 0) throw std::runtime_error(outcome.err);
        database_.emplace(dir / "out/msprof.db");
        for (const Lines& names : {tables, {"task_time", "op_summary", "api_statistic"}}) {
            for (const std::string& name : names) {
                if (const fs::path csv = dir / "out" / (name + ".csv"); exists(csv)) database_->import(csv);
            }
        }
        return *database_;
    }

    const Reader& simulate(const std::string& scenario, const Lines& tables = {}) {
        write_file(dir / "s.yaml", scenario);
        succeed({"sim", "-o", "in", "--scenario", "s.yaml"});
        return run("in", tables);
    }

    /// Both have the same rows, and some.
    void expect_same(const std::string& sql, const std::string& expected_sql) const {
        const Lines expected = database_->sorted(expected_sql);
        EXPECT_FALSE(expected.empty()) << expected_sql;
        EXPECT_EQ(database_->sorted(sql), expected) << sql;
    }

    void expect_tasks_of_the_csv() const {
        ASSERT_EQ(database_->has("TASK"), exists(dir / "out/task_time.csv"));
        if (!database_->has("TASK")) return;
        expect_same("SELECT count(*), sum(endNs - startNs) FROM " + listed_tasks,
                    "SELECT count(*), sum(ns([task_time(us)])) FROM csv_task_time");
        expect_same(
            "SELECT deviceId, streamId, taskId, startNs, endNs FROM " + listed_tasks,
            "SELECT Device_id, stream_id, task_id, ns([task_start(us)]), ns([task_stop(us)]) FROM csv_task_time");
    }

    void expect_operators_of_the_csv() const {
        ASSERT_EQ(database_->has("COMPUTE_TASK_INFO"), exists(dir / "out/op_summary.csv"));
        if (!database_->has("COMPUTE_TASK_INFO")) return;
        expect_same(R"(
            SELECT startNs, endNs - startNs, modelId, text(name), text(opType), text(c.taskType), blockNum, mixBlockNum,
                text(opState), text(hf32Eligible), text(inputShapes), text(inputDataTypes), text(inputFormats),
                text(outputShapes), text(outputDataTypes), text(outputFormats)
            FROM TASK JOIN COMPUTE_TASK_INFO c USING (globalTaskId))",
                    R"(
            SELECT ns([Task Start Time(us)]), ns([Task Duration(us)]), [Model ID], [Op Name], [OP Type], [Task Type],
                [Block Num], [Mix Block Num], [OP State], [HF32 Eligible], [Input Shapes], [Input Data Types],
                [Input Formats], [Output Shapes], [Output Data Types], [Output Formats]
            FROM csv_op_summary WHERE [Task ID] != 'N/A')");
    }

    void expect_calls_of_the_csv() const {
        expect_same(R"(
            SELECT ifnull(e.name, type), text(a.name), count(*), sum(endNs - startNs)
            FROM CANN_API a LEFT JOIN ENUM_API_TYPE e ON e.id = type GROUP BY 1, 2)",
                    "SELECT Level, [API Name], Count, ns([Time(us)]) FROM csv_api_statistic");
    }

private:
    std::optional<Reader> database_;
};

}  // namespace npupipe::test
