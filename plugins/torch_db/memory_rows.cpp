#include "torch_db/memory_rows.hpp"

#include <array>

#include "cells/cells.hpp"
#include "sqlite/strings.hpp"

namespace npupipe::torch_db {
namespace {

constexpr const char* memory_schema =
    "CREATE TABLE MEMORY_RECORD (component INTEGER, timestamp INTEGER, totalAllocated INTEGER, totalReserved INTEGER, "
    "totalActive INTEGER, streamPtr INTEGER, deviceId INTEGER);"
    "CREATE TABLE OP_MEMORY (name INTEGER, size INTEGER, allocationTime INTEGER, releaseTime INTEGER, "
    "activeReleaseTime INTEGER, duration INTEGER, activeDuration INTEGER, allocationTotalAllocated INTEGER, "
    "allocationTotalReserved INTEGER, allocationTotalActive INTEGER, releaseTotalAllocated INTEGER, "
    "releaseTotalReserved INTEGER, releaseTotalActive INTEGER, streamPtr INTEGER, deviceId INTEGER);"
    "CREATE TEMP TABLE memory_texts (id INTEGER PRIMARY KEY, value TEXT)";

constexpr std::int64_t first_memory_text = 2 << 28;

sqlite::Database& with_memory_tables(sqlite::Database& database) {
    database.execute(memory_schema);
    return database;
}

}  // namespace

MemoryRows::MemoryRows(sqlite::Database& database)
    : database_{with_memory_tables(database)},
      records_{database, "MEMORY_RECORD", 7, {}},
      allocations_{database, "OP_MEMORY", 15, {}},
      add_text_{database, "INSERT INTO memory_texts VALUES (?, ?)"} {}

sqlite::Number MemoryRows::number_of(const npupipe_cell& cell) {
    if (cell.type != NPUPIPE_CELL_TEXT) return cells::is_empty(cell) ? sqlite::Number{} : cell.value.integer;
    const std::string_view text = cells::text_of(cell);
    if (text.empty()) return UINT32_MAX;
    const auto [entry, is_new] = ids_.try_emplace(std::string{text}, first_memory_text + std::ssize(ids_));
    if (is_new) add_text_.run(entry->second, sqlite::storable(text));
    return entry->second;
}

void MemoryRows::add(Table table) {
    const auto add_record = [this](const auto& row) {
        const auto& [component, time, allocated, reserved, active, stream, device] = row;
        records_.add({number_of(component), number_of(time), number_of(allocated), number_of(reserved),
                      cells::is_empty(active) ? 0 : number_of(active), number_of(stream), number_of(device)});
    };
    const auto add_allocation = [this](const auto& row) {
        std::array<sqlite::Number, 15> numbers;
        for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = number_of(row[i]);
        if (cells::is_empty(row[0])) numbers[0] = UINT32_MAX;
        allocations_.add(numbers);
    };
    if (table.name() == "torch_memory_record") {
        cells::for_each_row(table,
                            {"component", "timestamp_ns", "total_allocated", "total_reserved", "total_active",
                             "stream_ptr", "device_id"},
                            add_record);
    } else if (table.name() == "torch_operator_memory") {
        cells::for_each_row(
            table,
            {"name", "size", "allocation_time_ns", "release_time_ns", "active_release_time_ns", "duration_ns",
             "active_duration_ns", "allocation_total_allocated", "allocation_total_reserved", "allocation_total_active",
             "release_total_allocated", "release_total_reserved", "release_total_active", "stream_ptr", "device_id"},
            add_allocation);
    }
}

void MemoryRows::finish() {
    records_.flush();
    allocations_.flush();
    database_.execute("INSERT INTO STRING_IDS SELECT * FROM memory_texts");
    for (const char* table : {"MEMORY_RECORD", "OP_MEMORY"}) database_.drop_if_empty(table);
}

}  // namespace npupipe::torch_db
