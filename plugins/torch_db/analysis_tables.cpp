#include "torch_db/analysis_tables.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cells/cells.hpp"
#include "sqlite/rows.hpp"
#include "sqlite/strings.hpp"

namespace npupipe::torch_db {
namespace {

constexpr const char* analysis_schema =
    "CREATE TABLE CommAnalyzerBandwidth (hccl_op_name TEXT, group_name TEXT, transport_type TEXT, "
    "transit_size NUMERIC, transit_time NUMERIC, bandwidth NUMERIC, large_packet_ratio NUMERIC, package_size NUMERIC, "
    "count NUMERIC, total_duration NUMERIC, step TEXT, type TEXT);"
    "CREATE TABLE CommAnalyzerMatrix (hccl_op_name TEXT, group_name TEXT, src_rank TEXT, dst_rank TEXT, "
    "transport_type TEXT, transit_size NUMERIC, transit_time NUMERIC, bandwidth NUMERIC, step TEXT, type TEXT, "
    "op_name TEXT);"
    "CREATE TABLE CommAnalyzerTime (hccl_op_name TEXT, group_name TEXT, start_timestamp NUMERIC, elapse_time NUMERIC, "
    "transit_time NUMERIC, wait_time NUMERIC, synchronization_time NUMERIC, idle_time NUMERIC, step TEXT, type TEXT);"
    "CREATE TABLE StepTraceTime (deviceId INTEGER, step TEXT, computing NUMERIC, communication_not_overlapped NUMERIC, "
    "overlapped NUMERIC, communication NUMERIC, free NUMERIC, stage NUMERIC, bubble NUMERIC, "
    "communication_not_overlapped_and_exclude_receive NUMERIC, preparing NUMERIC)";

sqlite::Database with_analysis_tables(sqlite::Database database) {
    database.execute(analysis_schema);
    return database;
}

/// The whole µs are split off first, so that an instant is rounded only once.
double microseconds(std::int64_t ns) {
    const std::int64_t whole = ns / 1000;
    const bool fits = ns < 1LL << 53;
    return fits ? static_cast<double>(ns) / 1e3 : static_cast<double>(whole) + static_cast<double>(ns % 1000) / 1e3;
}

/// Bytes as MB, or ns as ms. An empty cell is 0.
double in_millions(const npupipe_cell& cell) { return static_cast<double>(cell.value.integer) / 1e6; }

std::string stored(const npupipe_cell& cell) { return sqlite::storable(cells::text_of(cell)); }

std::string step_name(const npupipe_cell& step) {
    return cells::is_empty(step) ? "step" : "step" + std::to_string(step.value.integer);
}

}  // namespace

AnalysisTables::OperatorTable::OperatorTable(sqlite::Database& database, const std::string& name, std::size_t width)
    : insert{database, "INSERT INTO " + name + " VALUES " + sqlite::placeholders(width)},
      remove_group{database, "DELETE FROM " + name + " WHERE group_name = ?"} {}

bool AnalysisTables::OperatorTable::takes(const npupipe_cell& device, const std::string& group) {
    std::int64_t& first = devices.try_emplace(group, device.value.integer).first->second;
    if (device.value.integer < first) {
        first = device.value.integer;
        remove_group.run(group);
    }
    return device.value.integer == first;
}

AnalysisTables::AnalysisTables(sqlite::Database opened)
    : database_{with_analysis_tables(std::move(opened))},
      add_step_{database_, "INSERT INTO StepTraceTime VALUES " + sqlite::placeholders(11)},
      times_{database_, "CommAnalyzerTime", 10},
      bandwidth_{database_, "CommAnalyzerBandwidth", 12},
      add_route_{database_, "INSERT INTO CommAnalyzerMatrix VALUES " + sqlite::placeholders(11)} {}

void AnalysisTables::add(Table table) {
    if (table.name() == "collective_times") add_times(table);
    if (table.name() == "collective_bandwidth") add_bandwidth(table);
    if (table.name() == "communication_matrix") add_matrix(table);
}

void AnalysisTables::add_times(Table table) {
    const auto add_row = [this](const auto& row) {
        const auto& [device, step, kind, group_cell, name, start, time, transit, wait, synchronization, idle] = row;
        const std::string group = stored(group_cell);
        if (!times_.takes(device, group)) return;
        times_.insert.run(stored(name), group, microseconds(start.value.integer), in_millions(time),
                          in_millions(transit), in_millions(wait), in_millions(synchronization), in_millions(idle),
                          step_name(step), cells::text_of(kind));
    };
    cells::for_each_row(table,
                        {"device_id", "step", "kind", "group_id", "name", "start_ns", "time_ns", "transit_ns",
                         "wait_ns", "synchronization_ns", "idle_ns"},
                        add_row);
}

void AnalysisTables::add_bandwidth(Table table) {
    const auto add_row = [this](const auto& row) {
        const auto& [device, step, kind, group_cell, name, link, bytes, ns, speed, large, size, count, packets_ns] =
            row;
        const std::string group = stored(group_cell);
        if (!bandwidth_.takes(device, group)) return;
        bandwidth_.insert.run(stored(name), group, cells::text_of(link), in_millions(bytes), in_millions(ns),
                              speed.value.real, large.value.real, in_millions(size), count.value.integer,
                              in_millions(packets_ns), step_name(step), cells::text_of(kind));
    };
    cells::for_each_row(table,
                        {"device_id", "step", "kind", "group_id", "name", "link", "bytes", "transit_ns", "gb_per_s",
                         "large_share", "packet_bytes", "packets", "packets_ns"},
                        add_row);
}

void AnalysisTables::add_matrix(Table table) {
    const auto add_row = [this](const auto& row) {
        const auto& [step, kind, group, type, source, target, place, name, link, bytes, ns, speed] = row;
        add_route_.run(stored(type).append("-").append(cells::text_of(place)), stored(group), source.value.integer,
                       target.value.integer, cells::is_empty(link) ? std::nullopt : std::optional{cells::text_of(link)},
                       in_millions(bytes), in_millions(ns), speed.value.real, step_name(step), cells::text_of(kind),
                       stored(name));
    };
    cells::for_each_row(table,
                        {"step", "kind", "group_id", "type", "source_rank", "target_rank", "place", "name", "link",
                         "bytes", "transit_ns", "gb_per_s"},
                        add_row);
}

void AnalysisTables::add(const StepSplit& split) {
    has_steps_ |= split.step.has_value();
    add_step_.run(split.device, split.step, microseconds(split.computing_ns), microseconds(split.exposed_ns),
                  microseconds(split.communicating_ns - split.exposed_ns), microseconds(split.communicating_ns),
                  microseconds(split.free_ns), microseconds(split.whole_ns - split.receiving_ns),
                  microseconds(split.receiving_ns),
                  microseconds(std::max<std::int64_t>(split.exposed_ns - split.receiving_ns, 0)),
                  microseconds(split.preparing_ns));
}

// Like torch_npu, it leaves out operators that are in none of the steps. Without any operator it has no tables of them.
void AnalysisTables::commit() {
    for (const std::string table : {"CommAnalyzerBandwidth", "CommAnalyzerMatrix", "CommAnalyzerTime"}) {
        if (has_steps_) database_.execute("DELETE FROM " + table + " WHERE step = 'step'");
        if (times_.devices.empty()) database_.execute("DROP TABLE " + table);
    }
    database_.execute("COMMIT");
}

}  // namespace npupipe::torch_db
