#include "support/task_tables.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

namespace npupipe {
namespace {

/// The ids of a task's fields, in the order in which `TaskTable::row` lists their cells.
constexpr auto field_ids = std::to_array<std::string_view>(
    {"step",           "device_id",        "model_id",      "task_id",       "stream_id",
     "name",           "op_type",          "op_state",      "core_type",     "start_ns",
     "duration_ns",    "wait_ns",          "block_num",     "mix_block_num", "hf32_eligible",
     "input_shapes",   "input_data_types", "input_formats", "output_shapes", "output_data_types",
     "output_formats", "context_id",       "kernel_name",   "kernel_type",   "end_ns"});
constexpr auto brief_ids = std::to_array<std::string_view>(
    {"step", "device_id", "name", "op_type", "core_type", "start_ns", "duration_ns", "wait_ns", "block_num"});

npupipe_cell text_cell(const npupipe_text* value) {
    return {value == nullptr ? NPUPIPE_CELL_EMPTY : NPUPIPE_CELL_TEXT, {.text = value}};
}
npupipe_cell id(std::uint32_t value) {
    return value == NPUPIPE_NONE ? npupipe_cell{} : npupipe_cell{NPUPIPE_CELL_INTEGER, {.integer = value}};
}
npupipe_cell duration(std::int64_t ns) { return {NPUPIPE_CELL_DURATION, {.integer = ns}}; }
npupipe_cell instant(std::int64_t ns) { return {NPUPIPE_CELL_INSTANT, {.integer = ns}}; }
npupipe_cell when(bool is_known, npupipe_cell cell) { return is_known ? cell : npupipe_cell{}; }

}  // namespace

TaskTable::TaskTable(const TableType& type, Capture capture)
    : name_{type.name}, has_timeline_{!capture.has(NPUPIPE_CAPTURE_NO_TIMELINE)} {
    const bool is_brief = name_ == "kernel_details" && has_brief_details(capture);
    for (npupipe_column column : type.columns) {
        const std::string_view column_id = column.id;
        if (column_id == "step" && !capture.has(NPUPIPE_CAPTURE_STEPS)) continue;
        if (is_brief && std::find(brief_ids.begin(), brief_ids.end(), column_id) == brief_ids.end()) continue;
        if (is_brief && column_id == "block_num") column.header = "Block Dim";
        columns_.push_back(column);
        fields_.push_back(std::find(field_ids.begin(), field_ids.end(), column_id) - field_ids.begin());
    }
    if (!name_.ends_with("task_time")) add_columns(capture.metrics());
}

TaskTable::TaskTable(CoreTask first)
    : columns_{task_column::core_tasks.columns.begin(), task_column::core_tasks.columns.end()} {
    add_columns(first.metric_columns());
}

void TaskTable::add_columns(Batch<Metric> metrics) {
    const auto keep = [this](std::string_view word) { return words_.emplace_back(word).c_str(); };
    for (const Metric metric : metrics) {
        const auto [name, unit] = split_header(metric.name());
        std::string column_id{name};
        for (char& each : column_id) {
            const auto byte = static_cast<unsigned char>(each);
            each = std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
        }
        const auto declare = metric.raw().style == NPUPIPE_METRIC_COUNT ? column::integer : column::real;
        columns_.push_back(declare(keep(column_id), keep(metric.name()), "A PMU value").in(keep(unit)));
    }
}

std::span<const npupipe_cell> TaskTable::row(Task task) {
    const bool has_row = name_.ends_with("task_time")
                             ? task.has(NPUPIPE_TASK_PRIMARY) && task.has(NPUPIPE_TASK_XPU) == name_.starts_with("xpu")
                             : task.has(NPUPIPE_TASK_OPERATOR);
    if (!has_row) return {};
    texts_.clear();

    std::array<std::string, 6> lists;  // of shapes, data types and formats, for inputs and then for outputs
    for (const Tensor tensor : task.tensors()) {
        const std::span list = std::span{lists}.subspan(tensor.is_output() ? 3 : 0);
        list[0] += fmt::format(";{}", fmt::join(tensor.shape(), ","));
        list[1].append(";").append(tensor.data_type());
        list[2].append(";").append(tensor.format());
    }
    const auto list = [&](std::size_t i) { return lists[i].empty() ? npupipe_cell{} : own(lists[i].substr(1)); };

    const npupipe_task& raw = task.raw();
    const bool is_detailed = task.has(NPUPIPE_TASK_DETAILED);
    const bool is_single = !task.has(NPUPIPE_TASK_COLLECTIVE);
    const std::array<npupipe_cell, field_ids.size()> fields{
        id(task.step().value_or(NPUPIPE_NONE)),
        id(raw.device),
        id(raw.model),
        id(raw.task_id),
        id(raw.stream),
        text_cell(raw.op_name),
        text_cell(raw.op_type),
        when(is_detailed, own(task.has(NPUPIPE_TASK_DYNAMIC) ? "dynamic" : "static")),
        text_cell(raw.core_type),
        when(has_timeline_, instant(raw.start_ns)),
        duration(raw.end_ns - raw.start_ns),
        when(has_timeline_, duration(waits_.next(task).value_or(0))),
        id(raw.block_count),
        when(is_single, id(raw.mix_block_count)),
        when(is_detailed, own(task.has(NPUPIPE_TASK_HF32) ? "YES" : "NO")),
        list(0),
        list(1),
        list(2),
        list(3),
        list(4),
        list(5),
        id(raw.context),
        text_cell(raw.kernel_name),
        text_cell(raw.type),
        when(has_timeline_, instant(raw.end_ns))};
    cells_.clear();
    for (const std::size_t field : fields_) cells_.push_back(fields.at(field));
    add_cells(raw.metrics);
    return cells_;
}

std::span<const npupipe_cell> TaskTable::row(CoreTask task) {
    if (!task.has(NPUPIPE_CORE_TASK_TIMED)) return {};
    texts_.clear();
    const npupipe_core_task& raw = task.raw();
    const bool is_linked = task.has(NPUPIPE_CORE_TASK_LINKED);
    const bool is_critical = task.has(NPUPIPE_CORE_TASK_CRITICAL);
    cells_ = {id(raw.device),
              id(raw.round),
              id(raw.device_task),
              id(raw.task_id),
              id(raw.leaf),
              when(is_linked, own(std::to_string(raw.leaf_hash))),
              id(raw.core),
              own(std::string{task.core_type()}),
              instant(raw.start_ns),
              duration(raw.end_ns - raw.start_ns),
              when(is_linked, duration(raw.schedule_wait_ns)),
              when(is_linked, duration(raw.wait_ns - raw.schedule_wait_ns)),
              duration(raw.wait_ns),
              duration(raw.sync_wait_ns),
              when(is_linked || is_critical, own(is_critical ? "YES" : "NO"))};
    add_cells(raw.metrics);
    return cells_;
}

/// Fills the rest of the row.
void TaskTable::add_cells(const double* metrics) {
    for (std::size_t i = 0; cells_.size() < columns_.size(); ++i) {
        const bool is_whole = columns_[cells_.size()].type == NPUPIPE_CELL_INTEGER;
        npupipe_cell& cell = cells_.emplace_back();
        if (metrics == nullptr || !(std::abs(metrics[i]) < (is_whole ? 0x1p63 : HUGE_VAL))) continue;
        cell = is_whole ? npupipe_cell{NPUPIPE_CELL_INTEGER, {.integer = std::llround(metrics[i])}}
                        : npupipe_cell{NPUPIPE_CELL_REAL, {.real = metrics[i]}};
    }
}

npupipe_cell TaskTable::own(std::string value) {
    auto& [bytes, kept] = texts_.emplace_back(std::move(value), npupipe_text{});
    kept = {bytes.c_str(), static_cast<std::uint32_t>(bytes.size()), 0};
    return text_cell(&kept);
}

}  // namespace npupipe
