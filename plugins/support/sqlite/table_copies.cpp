#include "sqlite/table_copies.hpp"

#include <array>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "sqlite/enumerations.hpp"
#include "sqlite/rows.hpp"
#include "sqlite/sample_copies.hpp"

namespace npupipe::sqlite {
namespace {

/// Its rows wait in raw_<name>, with times in ns.
struct TableCopy {
    std::string_view name;
    std::initializer_list<std::string_view> ids;
    const char* columns;  ///< of the temporary table, one for each id
    const char* fill;
};

// It only adds the ids of a mark's task to the next.
const TableCopy stream_marks{
    "stream_marks",
    {"device_id", "host_start_ns", "start_ns", "stream_id", "task_id", "model_id"},
    "on_device, on_host, on_stream, stream, task, model",
    "CREATE INDEX temp.stream_marks_by_time ON raw_stream_marks (on_stream, on_host, on_device)",
};

// A mark of the old interface has no domain, and connects to nothing. Any other shares an id with its task, if it has
// one. The table lacks the mark's own id.
const TableCopy marks{
    "msprof_tx",
    {"device_id", "tid", "category", "event_type", "start_time_ns", "end_time_ns", "message", "domain",
     "device_start_time_ns", "device_end_time_ns"},
    "device, thread, category, event, start, stop, message, domain, device_start, device_stop",
    R"(
    INSERT INTO MSTX_EVENTS
    SELECT start, stop, event_id(event), 4294967295, ifnull(category, 4294967295), string_id(message),
        process << 32 | thread, process << 32 | thread, string_id(domain),
        4000000000 + iif(domain IS NULL AND device_start IS NULL, 0, raw_msprof_tx.rowid)
    FROM raw_msprof_tx, facts;

    INSERT INTO TASK
    SELECT device_start, device_stop, device, 4000000000 + raw_msprof_tx.rowid, tasks + row_number() OVER () - 1,
        process, string_id('MsTx'), 4294967295, ifnull(stream, -1), ifnull(task, 4294967295), ifnull(model, 4294967295)
    FROM raw_msprof_tx, facts LEFT JOIN raw_stream_marks ids ON ids.rowid = (
        SELECT rowid FROM raw_stream_marks WHERE on_stream = device_start AND on_host = start AND on_device = device)
    WHERE device_start IS NOT NULL)",
};

const TableCopy device_memory{
    "npu_mem",
    {"device_id", "event", "ddr_kb", "hbm_kb", "timestamp_ns"},
    "device, event, ddr, hbm, time",
    "INSERT INTO NPU_MEM SELECT string_id(lower(event)), ddr * 1024, hbm * 1024, time, device FROM raw_npu_mem",
};

// The vendor has two names for module 74.
const TableCopy module_memory{
    "npu_module_mem",
    {"device_id", "component", "timestamp_ns", "total_reserved_kb"},
    "device, module, time, reserved",
    R"(
    INSERT INTO NPU_MODULE_MEM
    SELECT ifnull(ENUM_MODULE.id, -1), time, reserved * 1024, device
    FROM raw_npu_module_mem LEFT JOIN ENUM_MODULE ON name = iif(module = 'AML', 'AMP', module))",
};

const TableCopy graph_allocations{
    "graph_allocations",
    {"device_id", "timestamp_ns", "name", "address", "bytes", "total_allocated", "total_reserved", "thread"},
    "device, time, name, address, bytes, allocated, reserved, thread",
    R"(
    INSERT INTO NPU_OP_MEM
    SELECT string_id(name), address, string_id(iif(bytes > 0, 'allocate', 'release')), max(bytes, -bytes), time,
        process << 32 | thread, allocated, reserved, string_id('GE'), device
    FROM facts, raw_graph_allocations WHERE has_addresses)",
};

// The table has an allocation and its release in one row, whose number stands in for the address that pairs them.
// One that was never released lasts 0, and has no totals after that. Of a raw capture it also has PyTorch's
// allocations, which do not belong in NPU_OP_MEM.
const TableCopy operator_memory{
    "operator_memory",
    {"device_id", "name", "size_kb", "allocation_time_ns", "duration_ns", "allocation_total_allocated_kb",
     "allocation_total_reserved_kb", "release_total_allocated_kb", "release_total_reserved_kb"},
    "device, name, size, time, duration, allocated, reserved, allocated_after, reserved_after",
    R"(
    DELETE FROM raw_operator_memory WHERE (SELECT has_addresses FROM facts) OR NOT (SELECT is_imported FROM facts)
        AND (time, device) NOT IN (SELECT time, device FROM raw_graph_allocations)
        AND (time + duration, device) NOT IN (SELECT time, device FROM raw_graph_allocations);

    INSERT INTO NPU_OP_MEM
    SELECT string_id(name), address, string_id(type), size * 1024, time, NULL, allocated * 1024, reserved * 1024,
        string_id(iif(is_imported, 'N/A', 'GE')), device
    FROM facts, (
        SELECT name, rowid AS address, 'allocate' AS type, size, time, allocated, reserved, device
        FROM raw_operator_memory
        UNION ALL
        SELECT name, rowid, 'release', size, time + duration, allocated_after, reserved_after, device
        FROM raw_operator_memory WHERE duration != 0 OR reserved_after != 0)
    ORDER BY time)",
};

constexpr std::array copies{&stream_marks,      &marks,          &device_memory, &module_memory,
                            &graph_allocations, &operator_memory};

void bind(Statement& statement, int parameter, const npupipe_cell& cell) {
    switch (cell.type) {
        case NPUPIPE_CELL_TEXT:
            if (cell.value.text == nullptr) break;
            return statement.bind(parameter, to_string_view(cell.value.text));
        case NPUPIPE_CELL_REAL:
            return statement.bind(parameter, cell.value.real);
        case NPUPIPE_CELL_INTEGER:
        case NPUPIPE_CELL_DURATION:
        case NPUPIPE_CELL_INSTANT:
            return statement.bind(parameter, cell.value.integer);
        default:
            break;
    }
    statement.bind_null(parameter);
}

void keep_rows(Table table, const TableCopy& copy, Statement& insert) {
    std::vector<std::size_t> columns;
    for (const std::string_view id : copy.ids) {
        const std::optional<std::size_t> column = table.find_id(id);
        if (!column) {
            throw std::runtime_error("the table " + std::string{copy.name} + " has no column " + std::string{id});
        }
        columns.push_back(*column);
    }
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        int parameter = 0;
        for (const std::size_t column : columns) bind(insert, ++parameter, table.row(row)[column]);
        insert.run();
    }
}

}  // namespace

TableCopies::TableCopies(Database& database, const Session& session) : database_{database}, session_{session} {
    database.define("event_id", [](std::string_view name) { return event_types.find(name).value_or(UINT16_MAX); });
    for (const TableCopy* copy : copies) {
        const std::string table = "raw_" + std::string{copy->name};
        inserts_.emplace_back(database.with_temporary(table + " (" + copy->columns + ')'),
                              "INSERT INTO " + table + " VALUES " + placeholders(copy->ids.size()));
    }
}

void TableCopies::add(Table table) {
    if (table.name() == operator_memory.name && session_.is_raw() && session_.is_strict()) return;  // it is not used
    for (std::size_t i = 0; i < copies.size(); ++i) {
        if (table.name() == copies[i]->name) keep_rows(table, *copies[i], inserts_[i]);
    }
    for (std::size_t i = 0; i < sample_copies.size() && table.row_count() > 0; ++i) {
        if (table.name() == sample_copies[i].source) add_samples(table, i);
    }
}

/// Most profiles have no samples, so these tables are made only when some come.
void TableCopies::add_samples(Table table, std::size_t copy) {
    if (!sample_inserts_.contains(copy)) {
        const std::string raw = std::string{"raw_"} + sample_copies[copy].source;
        std::string columns;
        for (std::size_t i = 0; i < table.column_count(); ++i)
            columns.append(i == 0 ? " (" : ", ").append(table.declared(i).id());
        sample_inserts_.try_emplace(copy, database_.with_temporary(raw + columns + ')'),
                                    "INSERT INTO " + raw + " VALUES " + placeholders(table.column_count()));
    }
    Statement& insert = sample_inserts_.at(copy);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        int parameter = 0;
        for (const npupipe_cell& cell : table.row(row)) bind(insert, ++parameter, cell);
        insert.run();
    }
}

void TableCopies::finish() {
    database_.with_temporary("facts (process, is_imported, has_addresses, tasks)");
    Statement{database_, "INSERT INTO facts SELECT ?, ?, ?, ifnull(max(rowid), 0) FROM TASK"}.run(
        session_.process(), session_.has(NPUPIPE_CAPTURE_IMPORTED), session_.is_raw() && session_.is_strict());
    for (const TableCopy* copy : copies) database_.execute(copy->fill);
    for (const auto& waiting : sample_inserts_) {
        const SampleCopy& copy = sample_copies[waiting.first];
        database_.execute(std::string{"CREATE TABLE "} + copy.table + " (" + copy.columns +
                          "); WITH samples AS (SELECT * FROM raw_" + copy.source + ") INSERT INTO " + copy.table + ' ' +
                          copy.select);
    }
}

}  // namespace npupipe::sqlite
