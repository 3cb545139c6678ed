// A comparison as tables, for the page and for CSV files. Unless a column says otherwise, a time is for one unit.
#pragma once

#include <npupipe/diff.hpp>

#include <array>
#include <functional>

#include "table/table_builder.hpp"

namespace npupipe::actors::comparing {

namespace shared_column {
inline constexpr ColumnType pair = column::text("pair", "Pair", "The rank or the path; empty for two single runs");
inline constexpr ColumnType unit =
    column::text("unit", "Unit", "The unit of work, such as a decode step, a call or the run");
inline constexpr ColumnType percent = column::real("change_percent", "Change(%)", "The change from A to B").in("%");
inline constexpr ColumnType regression = column::text("regression", "Regression", "YES if it fails --fail-over");
inline constexpr std::array counts{column::integer("before_count", "Count A", "How many there were in A"),
                                   column::integer("after_count", "Count B", "How many there were in B")};
inline constexpr std::array times{column::duration("before_ns", "Time A(us)", "Its time for one unit in A"),
                                  column::duration("after_ns", "Time B(us)", "Its time for one unit in B"),
                                  column::duration("change_ns", "Change(us)", "B's time less A's")};
}  // namespace shared_column

inline constexpr auto diff_runs_table =
    declare_table("diff_runs", "A row for each run.", shared_column::pair, column::text("side", "Side", "A or B"),
                  column::text("path", "Path", "Where it was read from"),
                  column::text("chip", "Chip", "Its chip, if the profile says"),
                  column::duration("busy_ns", "Busy(us)", "The time in which its devices were busy"),
                  column::duration("idle_ns", "Idle(us)", "The time in which they were idle"));

inline constexpr auto diff_wholes_table = declare_table(
    "diff_wholes", "A row for each unit of work.", shared_column::pair, shared_column::unit, shared_column::counts,
    shared_column::times, shared_column::percent,
    column::text("outcome", "Outcome", "slower, faster, within spread, or unclear"), shared_column::regression);

inline constexpr auto diff_parts_table = declare_table(
    "diff_parts", "A row for each part of a unit's change. Their changes add up to it.", shared_column::pair,
    shared_column::unit,
    column::text("kind", "Kind",
                 "slower, faster, more calls, fewer calls, other shapes, new, gone, idle, communication or other"),
    column::text("name", "Name", "The operator, or the cause of idle time"), shared_column::times);

inline constexpr auto diff_groups_table = declare_table(
    "diff_groups", "A row for each block, layer, class of module and PyTorch operator of a unit.", shared_column::pair,
    shared_column::unit, column::text("grouping", "Grouping", "block, layer, module or PyTorch operator"),
    column::text("name", "Name", "Its name"), shared_column::times);

inline constexpr auto diff_operators_table = declare_table(
    "diff_operators", "A row for each operator, followed by one for each of its shapes if it has several.",
    shared_column::pair, column::text("name", "Name", "The operator's name"),
    column::text("input_shapes", "Input Shapes", "The shapes of its inputs; empty in the row for all shapes"),
    column::text("outcome", "Outcome", "slower, faster, within spread, new or vanished"), shared_column::regression,
    shared_column::counts, column::duration("before_median_ns", "Median A(us)", "The median call in A"),
    column::duration("after_median_ns", "Median B(us)", "The median call in B"), shared_column::percent,
    column::duration("change_ns", "Impact(us)", "What the change adds to B's whole run"));

inline constexpr auto diff_memory_table =
    declare_table("diff_memory", "A row for each component whose memory both runs recorded.", shared_column::pair,
                  column::text("component", "Component", "As in the table memory_peaks"),
                  column::real("before_mb", "Allocated A(MB)", "The peak of allocated memory in A").in("MB"),
                  column::real("after_mb", "Allocated B(MB)", "The peak of allocated memory in B").in("MB"),
                  column::real("before_reserved_mb", "Reserved A(MB)", "The peak of reserved memory in A").in("MB"),
                  column::real("after_reserved_mb", "Reserved B(MB)", "The peak of reserved memory in B").in("MB"));

inline constexpr auto diff_notes_table =
    declare_table("diff_notes", "A row for each sentence about the comparison.", shared_column::pair,
                  column::text("kind", "Kind", "headline, passed, failed, set_apart, note or warning"),
                  column::text("text", "Text", "The sentence"));

inline constexpr std::array<TableType, 7> diff_tables{diff_notes_table, diff_runs_table,   diff_wholes_table,
                                                      diff_parts_table, diff_groups_table, diff_operators_table,
                                                      diff_memory_table};

/// Gives each of those tables to `send`, with the rows of this pair of runs but not those of its members.
void send_tables(const Comparison& comparison, core::Names& names,
                 const std::function<void(core::TableBuilder&)>& send);

}  // namespace npupipe::actors::comparing
