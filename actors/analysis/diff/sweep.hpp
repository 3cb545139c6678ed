// Sets runs that are no ranks of a job side by side, such as the variants of one kernel.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <vector>

#include "table/table_builder.hpp"

namespace npupipe::actors::comparing {

inline constexpr ColumnType variant_column =
    column::text("variant", "Variant", "The run, named by what tells its path from the others");

inline constexpr auto variants_table = declare_table(
    "variants", "A row for each run of a sweep, and operator.", variant_column,
    column::text("name", "Name", "The operator's name"), column::integer("count", "Count", "How many calls there were"),
    column::duration("median_ns", "Median(us)", "The median duration"),
    column::duration("total_time_ns", "Total Time(us)", "The sum of their durations"),
    column::real("relative", "Relative",
                 "The median, divided by the least median of this operator in any run; empty if only this run has it"));

inline constexpr auto sweep_runs_table = declare_table(
    "sweep_runs", "A row for each run of a sweep.", variant_column,
    column::text("report", "Report", "The run's own report.html, if it lies in a subfolder of this one"),
    column::text("chip", "Chip", "Its chip, if the profile says"),
    column::integer("operators", "Operators", "How many different operators it ran"),
    column::integer("calls", "Calls", "How many calls of operators it made"),
    column::duration("busy_ns", "Busy(us)", "The time in which its devices were busy"),
    column::duration("idle_ns", "Idle(us)", "The time in which they were idle"),
    column::text("unit", "Unit",
                 "Its unit of work: the kind of step with the most time, a call of its only operator, or the run"),
    column::duration("unit_ns", "Unit Time(us)", "The mean time of that unit, without warm-up and one-off pauses"),
    column::duration("unit_busy_ns", "Unit Busy(us)", "The part of that time in which the device was busy"),
    column::integer("lost", "Lost", "How many records and files it lost"));

inline constexpr std::array<TableType, 2> sweep_tables{sweep_runs_table, variants_table};

/// Each summary's folder gives its run's name. A link to a report is made only for a subfolder of `output`.
void send_sweep(const std::vector<std::filesystem::path>& summaries, const std::filesystem::path& output,
                core::Names& names, const std::function<void(core::TableBuilder&)>& send);

}  // namespace npupipe::actors::comparing
