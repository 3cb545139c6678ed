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
    {"Name", "name", Spelling::allocator_name},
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
    {"npu_module_mem", "npu_module_mem.csv", Level::zero, module_columns},
    {"npu_mem", "memory_record.csv", Level::none, sample_columns},
    {"torch_memory_record", "memory_record.csv", Level::none, record_columns, 1},
    {"torch_operator_memory", "operator_memory.csv", Level::none, allocation_columns},
});

struct Source {
    std::size_t column;
    Spelling spelling;
};

std::vector<Source> sources_of(const CopiedTable& copy, Table table) {
    std::vector<Source> sources;
    for (std::size_t i = 0; copy.columns.empty() && i < table.column_count(); ++i)
        sources.push_back({i, Spelling::vendors});
    for (const CopiedColumn& column : copy.columns) {
        const std::optional<std::size_t> found = table.find_id(column.id);
        if (!found) throw std::runtime_error("the table " + std::string{copy.table} + " has no column " + column.id);
        sources.push_back({*found, column.spelling});
    }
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
    const std::optional<std::size_t> component = table.find_id("component");
    const bool has_samples = copy.table == "npu_mem";
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const std::span<const npupipe_cell> row = table.row(i);
        if (has_samples && !is_text(row[sources.front().column], "APP")) continue;
        std::size_t room = 0;
        for (const Source& source : sources) {
            const npupipe_cell& cell = row[source.column];
            room +=
                output::max_real + (cell.type == NPUPIPE_CELL_TEXT ? output::TextWriter::room_for(cell.value.text) : 0);
        }
        char* out = rows.room(room);
        for (const Source& source : sources) {
            const npupipe_cell& cell = row[source.column];
            if (source.spelling == Spelling::allocator_name && component && is_text(row[*component], "GE")) {
                const std::string_view name = cell.type == NPUPIPE_CELL_TEXT ? to_string_view(cell.value.text) : "";
                out = output::write(out, csv::text_cell("cann::" + std::string{name}));
            } else {
                out = write_cell(out, cell, table.raw().declared[source.column], source.spelling);
            }
            *out++ = ',';
        }
        rows.commit(copy.place, output::write(out - 1, "\r\n"));
    }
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
