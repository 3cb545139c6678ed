// The tables in which a run leaves its units of work, for `diff`.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors::comparing {

inline constexpr ColumnType work_unit_column = column::text("unit", "Unit", "The unit of work: step or run");
inline constexpr ColumnType work_kind_column = column::text("kind", "Kind", "The kind of step; empty for the run");

inline constexpr auto work_units_table = declare_table(
    "work_units",
    "A row for each device's run, and one for each kind of its steps, without warm-up and one-off pauses. `diff` "
    "compares these.",
    column::device, work_unit_column, work_kind_column,
    column::text("source", "Source", "Whether the steps were marked or inferred"),
    column::integer("count", "Count", "How many units the row adds up"),
    column::duration("time_ns", "Time(us)", "Their total time"),
    column::duration("between_steps_ns", "Between Steps(us)",
                     "The idle time before each step's first kernel, which is a part of the total. It is empty if it "
                     "is unknown, or may be a wait for requests"),
    column::duration("busy_noise_ns", "Busy Noise(us)", "The standard error of their total busy time"),
    column::duration("idle_noise_ns", "Idle Noise(us)", "The standard error of their total idle time"));

inline constexpr auto work_parts_table = declare_table(
    "work_parts", "A row for each part of the time of a row of work_units.", column::device, work_unit_column,
    work_kind_column,
    column::text("grouping", "Grouping",
                 "The rows of operator, communication, idle, between steps and other add up to the time. The rows of "
                 "block, layer and PyTorch operator split the same time in other ways"),
    column::text("name", "Name", "The operator, the cause of idle time, the block or the layer"),
    column::text("input_shapes", "Input Shapes", "The shapes of an operator's inputs"),
    column::integer("calls", "Calls", "How many calls of the operator there were"),
    column::duration("time_ns", "Time(us)",
                     "Its time. Where kernels overlap, the time counts for the one that began first"));

inline constexpr auto set_apart_table = declare_table(
    "set_apart", "A row for each stretch of time that work_units leaves out.", column::device, work_unit_column,
    column::text("what", "What", "A pause, warm-up calls, warm-up steps, a one-off step, cut steps, or outside steps"),
    column::text("name", "Name", "The operator that warmed up, or that ran after the pause"),
    column::integer("count", "Count", "How many calls or steps there were; for outside steps, how many kernels"),
    column::duration("time_ns", "Time(us)", "Their time; for warm-up calls, by how much they exceed the median"));

}  // namespace npupipe::actors::comparing
