// The tables of the predictions and of the critical path.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors::replay {

inline constexpr ColumnType step_kind_column = column::text(
    "step_kind", "Step Kind", "The kind of step. If it is empty, there are no steps and the row is of the whole run");

inline constexpr auto what_if_table = declare_table(
    "what_if", "A row for each device, kind of step and change. The times are those of the median step.",
    column::device, column::text("change", "Change", "none, or the change as --what-if spells it"),
    column::duration("measured_ns", "Measured(us)", "How long the step took"),
    column::duration("predicted_ns", "Predicted(us)", "How long it would take; empty without launch times"),
    column::duration("low_ns", "Low(us)", "The low end of the range. Without launch times it is a bound"),
    column::duration("high_ns", "High(us)", "The high end of the range. Without launch times it is a bound"),
    step_kind_column, column::text("title", "Title", "The change in words"),
    column::text("assumption", "Assumption", "What the prediction assumes"),
    column::duration("unexplained_ns", "Unexplained(us)",
                     "The stalls on the critical path that no dependency explains. They are kept as measured"));

inline constexpr auto step_path_shares_table = declare_table(
    "step_path_shares",
    "A row for each resource, each block and each of the 100 largest operators on the critical path of a kind of step.",
    column::device, step_kind_column, column::text("part", "Part", "resource, block or operator"),
    column::text("name", "Name", "Which one it is"),
    column::duration("time_ns", "Time(us)", "Its time on the critical path of the median step"),
    column::real("share_percent", "Share(%)", "That time's share of the path").in("%"),
    column::duration("kernel_time_ns", "Kernel Time(us)", "The time of all its kernels in a step, on the path or not"));

inline constexpr auto step_path_table = declare_table(
    "step_path", "A row for each of the first 8,192 pieces of the critical path of a typical step of each kind.",
    column::device, step_kind_column,
    column::duration("offset_ns", "Offset(us)", "When it begins in the replay, from the start of the step"),
    column::duration("time_ns", "Time(us)", "How long it takes"),
    column::text("resource", "Resource", "computing, communication, host, dispatch, copy, other task or unexplained"),
    column::text("name", "Name", "The task that runs, or that the time leads up to"),
    column::integer("stream", "Stream", "That task's stream"));

}  // namespace npupipe::actors::replay
