// The tables that have a row for each task: their declarations, and the projection of a task to their cells.
#pragma once

#include <npupipe/records.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/columns.hpp"

namespace npupipe {

/// A column has the same id in every table of tasks, although the vendor's headers differ.
namespace task_column {

using column::device, column::duration, column::instant, column::integer, column::text;

inline constexpr auto step = integer("step", "Step Id", "PyTorch's step").when_empty("");
inline constexpr auto model = integer("model_id", "Model ID", "Its graph").when_empty("4294967295");
inline constexpr auto task_id = integer("task_id", "Task ID", "Its id on its stream. The ids wrap");
inline constexpr auto stream = integer("stream_id", "Stream ID", "The stream that it ran on");
inline constexpr auto op_name = text("name", "Op Name", "The operator's name");
inline constexpr auto op_type = text("op_type", "OP Type", "The operator's type");
inline constexpr auto state = text("op_state", "OP State", "Whether its shapes are `static` or `dynamic`");
inline constexpr auto core_type = text("core_type", "Task Type", "The kind of core that it ran on");
inline constexpr auto start = instant("start_ns", "Task Start Time(us)", "When it started");
inline constexpr auto time = duration("duration_ns", "Task Duration(us)", "How long it ran");
inline constexpr auto wait =
    duration("wait_ns", "Task Wait Time(us)",
             "The time since the end of the device's previous row, on any stream. It is never negative");
inline constexpr auto blocks = integer("block_num", "Block Num", "Its blocks on the main cores");
inline constexpr auto mix_blocks = integer("mix_block_num", "Mix Block Num", "Its blocks on the helping cores");
inline constexpr auto hf32 = text("hf32_eligible", "HF32 Eligible", "`YES` if it may compute in HF32, or else `NO`");
inline constexpr std::array tensors{
    text("input_shapes", "Input Shapes", "Such as `1,2048;1`, with `;` between tensors. A scalar's shape is empty"),
    text("input_data_types", "Input Data Types", "Such as `FLOAT16;INT32`"),
    text("input_formats", "Input Formats", "Such as `ND;ND`"),
    text("output_shapes", "Output Shapes", "The shapes of its outputs"),
    text("output_data_types", "Output Data Types", "The data types of its outputs"),
    text("output_formats", "Output Formats", "The formats of its outputs"),
};
inline constexpr auto context = integer("context_id", "Context ID", "The context of a sub-task");
inline constexpr auto schedule_wait =
    duration("schedule_wait_ns", "Schedule Wait(us)", "The part of the total wait in which it was ready");
inline constexpr auto predecessor_wait =
    duration("predecessor_wait_ns", "Predecessor Wait(us)", "The part in which it waited for other tasks");

constexpr ColumnType headed(ColumnType renamed, const char* header) {
    renamed.raw.header = header;
    return renamed;
}

inline constexpr std::array of_task_time{
    device,
    text("kernel_name", "kernel_name", "The kernel's name, not the operator's"),
    text("kernel_type", "kernel_type", "The operator's core type, else the runtime's task type, else the device's"),
    headed(stream, "stream_id"),
    headed(task_id, "task_id"),
    headed(time, "task_time(us)"),
    headed(start, "task_start(us)"),
    instant("end_ns", "task_stop(us)", "When it ended"),
};

inline constexpr auto task_time = declare_table("task_time",
                                                "A row for each task of an NPU or GPU, with control tasks and events. "
                                                "A mixed or FFTS+ task is its sub-task of context 0.",
                                                of_task_time);
inline constexpr auto xpu_task_time =
    declare_table("xpu_task_time", "A row for each task of an XPU. XPUs are numbered apart from NPUs.", of_task_time);
inline constexpr auto op_summary = declare_table(
    "op_summary",
    "A row for each task that has an operator, and for each run of a communication operator. The PMU columns follow.",
    device, model, task_id, stream, op_name, op_type, state, core_type, start, time, wait, blocks, mix_blocks, hf32,
    tensors, context);
inline constexpr auto kernel_details =
    declare_table("kernel_details",
                  "The rows of op_summary as torch_npu writes them. Without steps it has no step column. At level 0 "
                  "without counters it has only the device, names, times and blocks.",
                  step, device, model, task_id, stream, headed(op_name, "Name"), headed(op_type, "Type"), state,
                  headed(core_type, "Accelerator Core"), headed(start, "Start Time(us)"), headed(time, "Duration(us)"),
                  headed(wait, "Wait Time(us)"), blocks, mix_blocks, hf32, tensors, context);
inline constexpr auto core_tasks = declare_table(
    "core_tasks", "A row for each leaf task of a PyPTO operator that ran on a core. The PMU columns follow.", device,
    integer("round", "Round", "Which launch of the operator, from 0"),
    integer("device_task", "Device Task", "PyPTO's seqNo"),
    integer("task_id", "Task ID", "Its id within the device task"),
    integer("leaf", "Leaf", "The index of its leaf function"),
    text("leaf_hash", "Leaf Hash", "The hash of its leaf function, in digits"),
    integer("core", "Core", "The index of its core"), text("core_type", "Type", "`AIC`, `AIV` or `AI-CPU`"),
    headed(start, "Start(us)"), headed(time, "Duration(us)"), schedule_wait, predecessor_wait,
    duration("total_wait_ns", "Total Wait(us)", "How long its core was idle before it"),
    duration("sync_wait_ns", "Sync Wait At Most(us)", "At most this much of its own time went to waiting for events"),
    text("critical", "Critical", "`YES` if it is on its round's critical path, or else `NO`"));

}  // namespace task_column

inline constexpr std::array<TableType, 5> task_tables{task_column::task_time, task_column::xpu_task_time,
                                                      task_column::op_summary, task_column::kernel_details,
                                                      task_column::core_tasks};

/// Gives the wait column of op_summary.
class TaskWaits {
public:
    /// Takes the rows in their order. Returns nothing for a device's first.
    std::optional<std::int64_t> next(Task task) {
        if (const std::int64_t end_ns = task.raw().previous_end_ns; end_ns != 0) {
            return std::max<std::int64_t>(task.raw().start_ns - end_ns, 0);
        }
        const bool is_xpu = task.has(NPUPIPE_TASK_XPU);
        for (Previous& row : previous_) {
            if (row.device != task.device() || row.is_xpu != is_xpu) continue;
            return std::max<std::int64_t>(task.raw().start_ns - std::exchange(row.end_ns, task.raw().end_ns), 0);
        }
        previous_.push_back({task.device(), is_xpu, task.raw().end_ns});
        return std::nullopt;
    }

private:
    struct Previous {
        std::uint32_t device;
        bool is_xpu;
        std::int64_t end_ns;
    };

    std::vector<Previous> previous_;
};

/// Whether kernel_details has only its few columns of level 0.
inline bool has_brief_details(Capture capture) { return capture.level() == 0 && capture.metrics().empty(); }

/// One of the task tables, as it is for one capture. The `csv` sink has a faster writer of the same rows.
class TaskTable {
public:
    TaskTable(const TableType& type, Capture capture);
    /// The table core_tasks, with the PMU columns of this task.
    explicit TaskTable(CoreTask first);
    TaskTable(const TaskTable&) = delete;
    TaskTable& operator=(const TaskTable&) = delete;
    ~TaskTable() = default;

    std::span<const npupipe_column> columns() const { return columns_; }

    /// Takes the tasks in their order. Returns no cells for one that has no row. They are valid until the next call.
    std::span<const npupipe_cell> row(Task task);
    std::span<const npupipe_cell> row(CoreTask task);

private:
    void add_columns(Batch<Metric> metrics);
    /// Fills the row from this column on.
    void set_metrics(std::size_t first, const double* metrics);
    void spell_tensors(Task task);
    /// A cell for one of `texts_`, without its first bytes.
    npupipe_cell own(std::size_t index, std::size_t skipped = 0);

    std::uint32_t row_mask_ = 0;  ///< a task has a row if these of its flags are `row_flags_`
    std::uint32_t row_flags_ = 0;
    bool has_tensors_ = false;
    std::vector<npupipe_column> columns_;
    std::vector<std::size_t> fields_;  ///< for each column before the PMU columns, its place among a task's fields
    std::deque<std::string> words_;    ///< the ids, headers and units of the PMU columns
    bool has_timeline_ = true;
    TaskWaits waits_;
    std::vector<npupipe_cell> cells_;
    std::array<std::pair<std::string, npupipe_text>, 6> texts_;  ///< that were made for the latest row
};

}  // namespace npupipe
