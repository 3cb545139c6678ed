// The tables of the model's structure.
#pragma once

#include "support/columns.hpp"

namespace npupipe::actors {

namespace model_column {
inline constexpr ColumnType step = column::integer("step", "Step", "The step's number");
inline constexpr ColumnType step_kind = column::text("step_kind", "Step Kind", "The kind of step");
inline constexpr ColumnType layer = column::integer("layer", "Layer", "The layer's place in the model, from 0");
inline constexpr ColumnType block = column::text(
    "block", "Block", "attention, mlp, moe, norm, rope, embedding, head, optimizer, communication or other");
inline constexpr ColumnType kernels = column::integer("kernels", "Kernels", "How many kernels ran");
inline constexpr ColumnType kernel_time = column::duration("time_ns", "Time(us)", "The sum of the kernels' durations");
inline constexpr ColumnType busy = column::duration("busy_ns", "Busy(us)", "The time in which a kernel was running");
inline constexpr ColumnType start = column::instant("start_ns", "Start(us)", "When it began, on the host's clock");
inline constexpr ColumnType ratio =
    column::real("ratio_percent", "Ratio(%)", "Their share of the time of all the device's kernels").in("%");
inline constexpr std::array means_of_step{
    column::real("kernels", "Kernels", "How many kernels ran in a step, on average"),
    column::duration("time_ns", "Time(us)", "The sum of their durations in a step, on average")};
}  // namespace model_column

inline constexpr auto steps_table = declare_table(
    "steps", "A row for each device and step. The gap before a kernel counts with that kernel.", column::device,
    model_column::step, column::text("source", "Source", "What shows the step: torch, marks or inferred"),
    model_column::start, column::duration("time_ns", "Time(us)", "How long it took on the device"),
    column::integer("kernels", "Kernels", "How many kernels it ran"), model_column::busy,
    column::duration("idle_ns", "Idle(us)", "The time in which none was"),
    column::duration("late_launches_ns", "Late Launches(us)",
                     "The part of the idle time in which the host launched late"),
    column::duration("computing_ns", "Computing(us)", "The time in which the device was computing"),
    column::text("kind", "Kind",
                 "prefill, decode or training. Without such evidence, steps that are alike share a letter"),
    column::text("cut", "Cut", "YES if a window of time, or the end of the profile, cuts the step"));

inline constexpr auto step_kinds_table = declare_table(
    "step_kinds", "A row for each device and kind of step. Steps that are cut do not count.", column::device,
    column::text("kind", "Kind", "The kind, as in the table steps"),
    column::integer("steps", "Steps", "How many steps are of this kind"),
    column::duration("total_time_ns", "Total Time(us)", "The sum of their times"),
    column::duration("median_ns", "Median(us)", "The median of their times"),
    column::duration("p99_ns", "P99(us)", "The time that 99% of them do not exceed"),
    column::duration("max_ns", "Max(us)", "The time of the slowest"),
    column::duration("busy_ns", "Busy(us)", "The median of their busy times"),
    column::duration("idle_ns", "Idle(us)", "The median of their idle times"),
    column::integer("kernels", "Kernels", "The median of their counts of kernels"),
    column::integer("layers", "Layers", "How many layers of the model the typical step runs; empty if none were found"),
    column::integer("typical_step", "Typical Step", "The number of a step whose time is near the median"),
    column::integer("slowest_step", "Slowest Step", "The number of the slowest step"),
    column::text("layer_kinds", "Layer Kinds", "The typical step's layers in words, such as \"3 dense, 58 moe\""));

inline constexpr auto step_outliers_table = declare_table(
    "step_outliers", "A row for each step that is much slower than the others of its kind, up to 16 for each kind.",
    column::device, model_column::step, column::text("kind", "Kind", "The kind of step"),
    column::text("note", "Note", "warm-up if it is one of the first steps of its kind, or else outlier"),
    column::duration("time_ns", "Time(us)", "How long it took"),
    column::duration("median_ns", "Median(us)", "The median of its kind"),
    column::text("cause", "Cause", "Where most of the extra time went"),
    column::duration("cause_ns", "Cause Time(us)", "The extra time that went there"));

inline constexpr auto layers_table = declare_table(
    "layers", "A row for each run of a layer in a step. The gap before a kernel counts with that kernel.",
    column::device, model_column::step, model_column::layer,
    column::text("kind", "Kind", "dense, moe, draft, other, dense backward or moe backward"), model_column::kernels,
    column::duration("time_ns", "Time(us)", "How long it took on the device"), model_column::busy, model_column::start,
    column::integer("pass", "Pass", "Which run through the layers this is in its step, from 0"));

inline constexpr auto blocks_table =
    declare_table("blocks", "A row for each device and part of the model. Every kernel is in one.", column::device,
                  model_column::block, model_column::kernels, model_column::kernel_time, model_column::ratio);

inline constexpr auto layer_blocks_table = declare_table(
    "layer_blocks", "A row for each kind of step, layer and block. Kernels outside the layers have no layer.",
    column::device, model_column::step_kind, model_column::layer,
    column::text("layer_kind", "Layer Kind", "The kind of layer, as in the table layers"), model_column::block,
    model_column::means_of_step);

inline constexpr auto block_operators_table =
    declare_table("block_operators", "A row for each of the 20 largest operators of each kind of step and block.",
                  column::device, model_column::step_kind, model_column::block,
                  column::text("name", "Name", "The operator's name"), model_column::means_of_step);

inline constexpr auto patterns_table = declare_table(
    "patterns", "A row for each device and known pattern of kernels that one fused kernel could replace.",
    column::device,
    column::text("pattern", "Pattern", "rms_norm, layer_norm, rope, swiglu, gelu, attention or optimizer"),
    column::integer("count", "Count", "How often it ran"),
    column::integer("kernels", "Kernels", "How many kernels all those runs had"), model_column::kernel_time,
    column::text("replacement", "Replacement", "The call that does the same in one kernel"));

inline constexpr auto avoidable_work_table = declare_table(
    "avoidable_work", "A row for each device and kind of work that computes nothing new.", column::device,
    column::text("work", "Work", "repeated_mask, repeated_cos_sin, layout or cast"), model_column::kernels,
    model_column::kernel_time, model_column::ratio, column::text("advice", "Advice", "What to try"));

inline constexpr auto modules_table = declare_table(
    "modules", "A row for each PyTorch module or range of the user's that launched kernels. Children follow parents.",
    column::device, column::text("path", "Path", "Its name, after the names of those around it, with '/' between"),
    column::text("name", "Name", "A module's class and number, such as Linear_3, or a range's name"),
    column::text("class", "Class", "That name without its number"),
    column::integer("depth", "Depth", "How many modules and ranges are around it"),
    column::integer("count", "Count", "How many of its calls launched kernels"), model_column::kernels,
    model_column::kernel_time,
    column::duration("self_ns", "Self Time(us)", "The part of that time that is in none of its children"));

inline constexpr auto kernel_labels_table = declare_table(
    "kernel_labels", "A row for each row of op_summary, in the same order. Only the option labels gives it.",
    column::device, column::text("name", "Name", "The operator's name"), model_column::step, model_column::layer,
    model_column::block, column::text("pattern", "Pattern", "The unfused pattern that it is a part of"));

}  // namespace npupipe::actors
