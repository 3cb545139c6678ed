// The tables operators, operator_types and operator_shapes.
#pragma once

#include <map>
#include <span>

#include "answers/operators.hpp"
#include "table/table_builder.hpp"

namespace npupipe::actors {

inline constexpr std::array operator_columns{
    column::integer("count", "Count", "How many calls there were"),
    column::duration("total_time_ns", "Total Time(us)", "The sum of their durations"),
    column::duration("avg_time_ns", "Avg Time(us)", "The average duration"),
    column::real("ratio_percent", "Ratio(%)", "Their share of the time of all the device's operators").in("%"),
    column::duration("non_overlapped_ns", "Non-overlapped(us)", "The time in which no other kernel ran on the device"),
    column::duration("median_ns", "Median(us)", "The median duration"),
    column::duration("p99_ns", "P99(us)", "The shortest duration that 99% of the calls do not exceed"),
    column::duration("median_low_ns", "Median Low(us)",
                     "The least that the median of another such run is likely to be"),
    column::duration("median_high_ns", "Median High(us)", "The most that it is likely to be"),
    column::duration("p25_ns", "P25(us)", "The 25th percentile of the durations"),
    column::duration("p75_ns", "P75(us)", "The 75th percentile of the durations"),
    column::text("verdict", "Verdict", "What limits the operator, such as memory-bound"),
    column::integer("cycles", "Cycles", "The cycles of a call, summed over its cores"),
    column::real("aic_mac_ratio", "aic_mac_ratio",
                 "The fraction of the cube cores' cycles with work for the cube unit"),
    column::real("aic_vec_ratio", "aic_vec_ratio",
                 "The fraction of the cube cores' cycles with work for the vector unit"),
    column::real("aic_scalar_ratio", "aic_scalar_ratio",
                 "The fraction of the cube cores' cycles with work for the scalar unit"),
    column::real("aic_mte1_ratio", "aic_mte1_ratio",
                 "The fraction of the cube cores' cycles with work for the transfers from L1 to L0"),
    column::real("aic_mte2_ratio", "aic_mte2_ratio",
                 "The fraction of the cube cores' cycles with work for the transfers from global memory"),
    column::real("aic_mte3_ratio", "aic_mte3_ratio",
                 "The fraction of the cube cores' cycles with work for the transfers to global memory"),
    column::real("aic_fixpipe_ratio", "aic_fixpipe_ratio",
                 "The fraction of the cube cores' cycles with work for the transfers of results from L0C"),
    column::real("aiv_vec_ratio", "aiv_vec_ratio",
                 "The fraction of the vector cores' cycles with work for the vector unit"),
    column::real("aiv_scalar_ratio", "aiv_scalar_ratio",
                 "The fraction of the vector cores' cycles with work for the scalar unit"),
    column::real("aiv_mte2_ratio", "aiv_mte2_ratio",
                 "The fraction of the vector cores' cycles with work for the transfers from global memory"),
    column::real("aiv_mte3_ratio", "aiv_mte3_ratio",
                 "The fraction of the vector cores' cycles with work for the transfers to global memory"),
    column::real("block_imbalance_percent", "Block Imbalance(%)",
                 "How much longer the slowest block takes than the average one")
        .in("%"),
    column::real("gb_per_s", "GB/s", "The bytes that it must read and write, over the time").in("GB/s"),
    column::real("tflop_per_s", "TFLOP/s", "The arithmetic of its products, over the time").in("TFLOP/s"),
    column::duration("max_ns", "Max(us)", "The duration of the longest call"),
    column::duration("busy_ns", "Busy(us)",
                     "The time in which any of its tasks ran. It is less than the total if calls overlap"),
    column::integer("tasks", "Tasks", "How many tasks the calls had"),
    column::real("peak_percent", "Peak(%)", "Its rate as a share of the device's peak rate that limits it").in("%"),
    column::text("peak_limit", "Peak Limit", "Which peak that is: arithmetic or memory"),
    column::real("flop_per_byte", "FLOP/Byte", "Its arithmetic for each byte that it must read or write"),
    column::text("upper_bound", "Upper Bound", "Which of its counts are only upper bounds: arithmetic, bytes or both"),
    column::text("peak_note", "Peak Note", "Why its share is above 100%, uncertain or unknown"),
    column::text("verdict_reason", "Verdict Reason", "The figure and the rule that gave the verdict")};

inline constexpr auto peaks_table = declare_table(
    "peaks", "A row for each device whose peak rates are known.", column::device,
    column::text("chip", "Chip", "The chip that was named, or the chips that fit the profile"),
    column::real("tflop_per_s", "TFLOP/s", "The peak rate of dense FP16 or BF16 arithmetic").in("TFLOP/s"),
    column::real("gb_per_s", "GB/s", "The peak bandwidth of its memory").in("GB/s"),
    column::text("source", "Source", "Where these rates come from"));

inline constexpr ColumnType operator_name_column = column::text("name", "Name", "The operator's name");
inline constexpr ColumnType operator_type_column = column::text("op_type", "OP Type", "The operator's type");

inline constexpr auto operators_table =
    declare_table("operators", "A row for each device and name of operator.", column::device, operator_name_column,
                  operator_type_column, operator_columns);

inline constexpr auto operator_types_table =
    declare_table("operator_types", "A row for each device and type of operator.", column::device, operator_type_column,
                  operator_columns);

inline constexpr auto operator_shapes_table =
    declare_table("operator_shapes", "A row for each device, name of operator and shape of its inputs.", column::device,
                  operator_name_column, operator_type_column,
                  column::text("input_shapes", "Input Shapes", "The shapes of its inputs, with semicolons in between"),
                  operator_columns);

/// Nothing unless the profile counted the pipes, and the operator ran on the AI cores without the AI CPU.
std::optional<Verdict> verdict_of(const OperatorTotals& totals, const PipeCounters& counters);

/// What the rows of all three tables are worked out from.
struct OperatorBasis {
    const PipeCounters& counters;
    std::map<std::uint32_t, std::int64_t> devices_ns;  ///< of all operators, also those that a filter passed over
    bool has_timeline;
    const Rooflines& rooflines;  ///< it has each of those devices
};

core::TableBuilder operator_table(core::Names& names, By by, std::span<const OperatorTotals* const> rows,
                                  const OperatorBasis& basis);

core::TableBuilder table_of_peaks(core::Names& names, const Rooflines& rooflines);

}  // namespace npupipe::actors
