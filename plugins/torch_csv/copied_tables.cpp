#include "torch_csv/copied_tables.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "output/digits.hpp"

namespace npupipe::torch_csv {
namespace {

constexpr auto module_columns = std::to_array<CopiedColumn>({
    {"Device_id", "device_id", Spelling::plain},
    {"Component", "component", Spelling::plain},
    {"Timestamp(us)", "timestamp_ns", Spelling::plain},
    {"Total Reserved(MB)", "total_reserved_kb", Spelling::mb_of_kb},
    {"Device", "device", Spelling::plain},
});

constexpr auto record_columns = std::to_array<CopiedColumn>({
    {"Component", "component", Spelling::plain},
    {"Timestamp(us)", "timestamp_ns", Spelling::plain},
    {"Total Allocated(MB)", "total_allocated", Spelling::mb_of_bytes},
    {"Total Reserved(MB)", "total_reserved", Spelling::mb_of_bytes},
    {"Total Active(MB)", "total_active", Spelling::mb_of_bytes},
    {"Stream Ptr", "stream_ptr", Spelling::plain},
    {"Device Type", "device_id", Spelling::device_name},
});

/// The samples of the application's memory, as rows of the same file.
constexpr auto sample_columns = std::to_array<CopiedColumn>({
    {"Component", "event", Spelling::plain},
    {"Timestamp(us)", "timestamp_ns", Spelling::plain},
    {"Total Allocated(MB)", "memory_kb", Spelling::blank},
    {"Total Reserved(MB)", "memory_kb", Spelling::mb_of_kb},
    {"Total Active(MB)", "memory_kb", Spelling::blank},
    {"Stream Ptr", "memory_kb", Spelling::blank},
    {"Device Type", "device_id", Spelling::device_name},
});

constexpr auto allocation_columns = std::to_array<CopiedColumn>({
    {"Name", "name", Spelling::plain},
    {"Size(KB)", "size", Spelling::kb_of_bytes},
    {"Allocation Time(us)", "allocation_time_ns", Spelling::plain},
    {"Release Time(us)", "release_time_ns", Spelling::plain},
    {"Active Release Time(us)", "active_release_time_ns", Spelling::plain},
    {"Duration(us)", "duration_ns", Spelling::duration_with_tab},
    {"Active Duration(us)", "active_duration_ns", Spelling::duration_with_tab},
    {"Allocation Total Allocated(MB)", "allocation_total_allocated", Spelling::mb_of_bytes},
    {"Allocation Total Reserved(MB)", "allocation_total_reserved", Spelling::mb_of_bytes},
    {"Allocation Total Active(MB)", "allocation_total_active", Spelling::mb_of_bytes},
    {"Release Total Allocated(MB)", "release_total_allocated", Spelling::mb_of_bytes},
    {"Release Total Reserved(MB)", "release_total_reserved", Spelling::mb_of_bytes},
    {"Release Total Active(MB)", "release_total_active", Spelling::mb_of_bytes},
    {"Stream Ptr", "stream_ptr", Spelling::plain},
    {"Device Type", "device_id", Spelling::device_name},
});

constexpr auto copies = std::to_array<CopiedTable>({
    {"step_trace_time", "step_trace_time.csv", Level::zero},
    {"op_statistic", "op_statistic.csv", Level::one},
    {"api_statistic", "api_statistic.csv", Level::one},
    {"aicpu", "data_preprocess.csv", Level::two},
    {"l2_cache", "l2_cache.csv", Level::none},
    {"nic", "nic.csv", Level::none},
    {"roce", "roce.csv", Level::none},
    {"pcie", "pcie.csv", Level::none},
    {"hccs", "hccs.csv", Level::none},
    {"npu_module_mem", "npu_module_mem.csv", Level::zero, module_columns},
    {"npu_mem", "memory_record.csv", Level::none, sample_columns},
    {"torch_memory_record", "memory_record.csv", Level::none, record_columns, 1},
    {"torch_operator_memory", "operator_memory.csv", Level::none, allocation_columns},
});

struct Source {
    std::size_t column;
    Spelling spelling;
};

std::size_t place_of(Table table, std::string_view id) {
    const std::optional<std::size_t> found = table.find_id(id);
    if (!found)
        throw std::runtime_error("the table " + std::string{table.name()} + " has no column " + std::string{id});
    return *found;
}

std::vector<Source> sources_of(const CopiedTable& copy, Table table) {
    std::vector<Source> sources;
    for (std::size_t i = 0; copy.columns.empty() && i < table.column_count(); ++i)
        sources.push_back({i, Spelling::vendors});
    for (const CopiedColumn& column : copy.columns) sources.push_back({place_of(table, column.id), column.spelling});
    return sources;
}

bool is_text(const npupipe_cell& cell, std::string_view text) {
    return cell.type == NPUPIPE_CELL_TEXT && to_string_view(cell.value.text) == text;
}

}  // namespace

const CopiedTable* find_copy(std::string_view table) {
    const auto* found =
        std::find_if(copies.begin(), copies.end(), [&](const CopiedTable& copy) { return copy.table == table; });
    return found == copies.end() ? nullptr : found;
}

std::string header_of(const CopiedTable& copy, Table table) {
    std::string header = copy.columns.empty() ? csv::header_of({table.raw().declared, table.column_count()}) : "";
    for (const CopiedColumn& column : copy.columns) header.append(column.header).append(",");
    header.pop_back();
    return header;
}

void CopiedRows::add(const CopiedTable& copy, Table table, SortedRows& rows) {
    const std::vector<Source> sources = sources_of(copy, table);
    const bool has_samples = copy.table == "npu_mem";
    const bool has_allocations = copy.table == "torch_operator_memory";
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        std::span<const npupipe_cell> row = table.row(i);
        if (has_samples && !is_text(row[sources.front().column], "APP")) continue;
        if (has_allocations && is_text(row[place_of(table, "component")], "GE")) row = as_engine_row(table, row);
        std::size_t room = sources.size() * output::max_real;
        for (const npupipe_cell& cell : row)
            room += cell.type == NPUPIPE_CELL_TEXT ? output::TextWriter::room_for(cell.value.text) : 0;
        char* out = rows.room(room);
        for (const Source& source : sources) {
            out = write_cell(out, row[source.column], table.raw().declared[source.column], source.spelling);
            *out++ = ',';
        }
        rows.commit(copy.place, output::write(out - 1, "\r\n"));
    }
}

/// torch_npu marks the name of an allocation of the graph engine's. One that was never released lasts 0.
std::span<const npupipe_cell> CopiedRows::as_engine_row(Table table, std::span<const npupipe_cell> row) {
    cells_.assign(row.begin(), row.end());
    const auto cell = [&](std::string_view id) -> npupipe_cell& { return cells_[place_of(table, id)]; };
    name_ = "cann::";
    if (cell("name").type == NPUPIPE_CELL_TEXT) name_ += to_string_view(cell("name").value.text);
    name_text_ = {name_.c_str(), static_cast<std::uint32_t>(name_.size()), 0};
    cell("name") = {NPUPIPE_CELL_TEXT, {.text = &name_text_}};
    if (cell("release_time_ns").type == NPUPIPE_CELL_EMPTY) {
        cell("release_time_ns") = cell("allocation_time_ns");
        cell("duration_ns") = {NPUPIPE_CELL_DURATION, {.integer = 0}};
        cell("release_total_allocated") = cell("release_total_reserved") = {NPUPIPE_CELL_INTEGER, {.integer = 0}};
    }
    return cells_;
}

char* CopiedRows::write_cell(char* out, const npupipe_cell& cell, const npupipe_column& column, Spelling spelling) {
    constexpr double kib = 1024;
    if (spelling != Spelling::vendors && !Column{column}.is_known(cell)) return out;
    switch (spelling) {
        case Spelling::blank:
            return out;
        case Spelling::kb_of_bytes:
            return csv::write_exactly(out, static_cast<double>(cell.value.integer) / kib);
        case Spelling::mb_of_bytes:
            return csv::write_exactly(out, static_cast<double>(cell.value.integer) / kib / kib);
        case Spelling::mb_of_kb:
            return csv::write_exactly(out, cell.value.real / kib);
        case Spelling::duration_with_tab:
            return output::write(output::write_thousandths(out, cell.value.integer), "\t");
        case Spelling::device_name:
            return output::write_signed(output::write(out, "NPU:"), cell.value.integer);
        default:
            return cell.type == NPUPIPE_CELL_TEXT ? texts_.write(out, cell.value.text)
                                                  : csv::write_number(out, cell, column);
    }
}

}  // namespace npupipe::torch_csv
