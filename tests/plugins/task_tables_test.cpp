// The projection of tasks to typed cells. The csv sink's tests compare its rows with the vendor's, so here its files
// are the expected values.
#include "support/task_tables.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <regex>

#include "driver.hpp"
#include "support/files.hpp"

namespace npupipe::test {
namespace {

using Cells = std::vector<std::string>;

/// Without what the vendor adds for spreadsheets: quotes, tabs, and zeros after the point.
Cells plain_cells(const std::string& line) {
    static const std::regex zeros{R"(^(\d+)(\.0*|(\.\d*[1-9])0*)$)"};
    Cells cells{""};
    bool is_quoted = false;
    for (const char each : line) {
        is_quoted ^= each == '"';
        if (each == ',' && !is_quoted) {
            cells.emplace_back();
        } else if (each != '"' && each != '\t') {
            cells.back() += each;
        }
    }
    for (std::string& cell : cells) cell = std::regex_replace(cell, zeros, "$1$3");
    return cells;
}

template <class Record>
void expect_rows_of_file(TaskTable& table, const std::vector<typename Record::Raw>& records,
                         const std::filesystem::path& file) {
    std::vector<Cells> projected(1);
    for (const npupipe_column& column : table.columns()) projected[0].emplace_back(column.header);
    for (const auto& record : records) {
        const std::span<const npupipe_cell> row = table.row(Record{record});
        if (!row.empty()) projected.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const npupipe_column& column = table.columns()[i];
            EXPECT_THAT(row[i].type, testing::AnyOf(column.type, NPUPIPE_CELL_EMPTY)) << column.id;
            std::string cell = column.when_empty != nullptr ? column.when_empty : "N/A";
            if (row[i].type == NPUPIPE_CELL_TEXT) cell = to_string_view(row[i].value.text);
            if (const auto number = Column{column}.in_unit(row[i])) cell = fmt::format("{}", *number);
            projected.back().push_back(cell);
        }
    }
    std::vector<Cells> written;
    std::istringstream lines{read_file(file)};
    for (std::string line; std::getline(lines, line);) written.push_back(plain_cells(line));
    EXPECT_GT(written.size(), 5);
    EXPECT_EQ(projected, written) << file;
}

class TaskTables : public testing::TestWithParam<std::uint32_t> {
protected:
    std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); }
    std::uint32_t any_id() { return below(3) == 0 ? NPUPIPE_NONE : below(100); }
    const npupipe_text* any_name() { return below(3) == 0 ? nullptr : sink.text(fmt::format("n,{}", below(9))); }

    std::mt19937 random{1};
    TempDir dir;
    Driver sink{"csv", dir.path()};
    std::array<npupipe_metric, 2> metrics{
        {{sink.text("aiv_time(us)"), NPUPIPE_METRIC_REAL}, {sink.text("aiv_total_cycles"), NPUPIPE_METRIC_COUNT}}};
    std::array<double, 3> values{2.25, 70, NAN};
};

TEST_P(TaskTables, HaveTheRowsAndHeadersOfTheCsvFiles) {
    const npupipe_text* type = sink.text("FLOAT");
    const std::array<npupipe_tensor, 3> tensors{
        {{type, sink.text("ND"), 0, 2, {4, 8}}, {type, sink.text("NZ"), 0, 0}, {type, sink.text("ND"), 1, 1, {3}}}};
    const npupipe_framework framework{.step = 7};
    const bool has_counters = (GetParam() & NPUPIPE_CAPTURE_NO_COUNTERS) == 0;
    const npupipe_capture capture{
        .metrics = metrics.data(), .metric_count = has_counters ? 2U : 0U, .flags = GetParam() | NPUPIPE_CAPTURE_TORCH};
    std::vector<npupipe_task> tasks;
    for (std::int64_t now = 1; tasks.size() < 100; now += below(9000)) {
        tasks.push_back({.start_ns = now,
                         .end_ns = now + below(9000),
                         .kernel_name = any_name(),
                         .type = type,
                         .op_name = any_name(),
                         .op_type = any_name(),
                         .core_type = any_name(),
                         .tensors = tensors.data(),
                         .metrics = below(2) == 0 ? nullptr : values.data(),
                         .framework = below(2) == 0 ? nullptr : &framework,
                         .flags = below(128),
                         .device = below(2),
                         .stream = below(9),
                         .task_id = below(9),
                         .context = any_id(),
                         .model = any_id(),
                         .block_count = below(9),
                         .mix_block_count = below(9),
                         .tensor_count = below(4)});
    }
    sink.send(capture);
    sink.send_all(tasks);
    sink.finish();
    for (const TableType& declared : std::span{task_tables}.first(4)) {
        TaskTable table{declared, Capture{capture}};
        expect_rows_of_file<Task>(table, tasks, dir / fmt::format("{}.csv", declared.name));
    }
}

INSTANTIATE_TEST_SUITE_P(Captures, TaskTables,
                         testing::Values(0, NPUPIPE_CAPTURE_NO_TIMELINE, NPUPIPE_CAPTURE_STEPS,
                                         NPUPIPE_CAPTURE_STEPS | NPUPIPE_CAPTURE_NO_COUNTERS));

TEST_F(TaskTables, HaveTheRowsOfCoreTasks) {
    std::vector<npupipe_core_task> tasks;
    for (std::int64_t now = 1; tasks.size() < 50; now += below(9000)) {
        tasks.push_back({.start_ns = now,
                         .end_ns = now + below(9000),
                         .wait_ns = 900 + below(900),
                         .schedule_wait_ns = below(900),
                         .sync_wait_ns = below(900),
                         .leaf_hash = UINT64_MAX - below(9),
                         .metric_columns = metrics.data(),
                         .metrics = values.data() + 1,
                         .flags = below(8),
                         .device = below(2),
                         .core = below(9),
                         .core_type = below(3),
                         .round = below(9),
                         .device_task = below(9),
                         .task_id = below(9),
                         .leaf = any_id(),
                         .metric_count = 2});
    }
    sink.send_all(tasks);
    sink.finish();
    TaskTable table{CoreTask{tasks[0]}};
    expect_rows_of_file<CoreTask>(table, tasks, dir / "core_tasks.csv");
    EXPECT_EQ(Column{table.columns()[15]}.id(), "aiv_time");
    EXPECT_EQ(Column{table.columns()[15]}.unit(), "us");
}

}  // namespace
}  // namespace npupipe::test
