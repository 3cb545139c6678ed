// The `csv` sink: the vendor's tables of tasks, and a file for every table record.
#include <npupipe/sink.hpp>

#include <stdexcept>
#include <string>

#include "csv/core_rows.hpp"
#include "csv/table_files.hpp"
#include "output/csv_task_rows.hpp"
#include "output/folder.hpp"

namespace npupipe::csv {
namespace {

class CsvSink final : public Sink {
public:
    static constexpr const char* help = "Writes the vendor's tables, and every other table, as CSV files.";
    static constexpr const char* output_files =
        "task_time.csv|xpu_task_time.csv|op_summary.csv|kernel_details.csv|core_tasks.csv|{table}.csv";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr Option torch{"torch", false,
                                  "Write torch_npu's tables even if the capture is not in a *_ascend_pt folder"};

    explicit CsvSink(const Options& options) : folder_{options[dir]}, writes_torch_{options[torch]} {
        set_columns(Capture{npupipe_capture{}});
    }

    void on_capture(Capture capture) override {
        // The first capture that has PMU columns decides them.
        if (op_summary_.file == nullptr && !has_metrics_) set_columns(capture);
        if (!capture.metrics().empty() &&
            header_of(TaskTable{op_summary_.type, capture}.columns()) != op_summary_.header)
            throw std::runtime_error("its inputs have different PMU columns; give each of them a csv sink of its own");
        writes_torch_ |= capture.has(NPUPIPE_CAPTURE_TORCH);
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_PRIMARY))
                rows_.write_task_time(file_of(task.has(NPUPIPE_TASK_XPU) ? xpu_task_time_ : task_time_), task.raw());
            if (!task.has(NPUPIPE_TASK_OPERATOR)) continue;
            const TaskRows::Written row = rows_.write_op_summary(file_of(op_summary_), task.raw());
            if (!writes_torch_) continue;
            output::File& file = file_of(kernel_details_);
            file.commit(rows_.write_kernel_details(file.room(row.room()), task, row));
        }
    }

    void on_core_tasks(Batch<CoreTask> tasks) override {
        if (tasks.empty()) return;
        const std::string header = header_of(TaskTable{tasks[0]}.columns());
        if (core_tasks_.file == nullptr) core_tasks_.header = header;
        if (header != core_tasks_.header)
            throw std::runtime_error("leaf tasks with different PMU columns would both be written to core_tasks.csv");
        output::File& file = file_of(core_tasks_);
        for (const CoreTask task : tasks) {
            if (task.has(NPUPIPE_CORE_TASK_TIMED)) write_core_task(file, task);
        }
    }

    void on_table(Table table) override {
        const std::string name = file_name(table.name());
        for (const TableType& taken : task_tables) {
            if (table.name() == taken.name) throw std::runtime_error("a table would overwrite the tasks in " + name);
        }
        // It goes to every sink, but among these files it is one of torch_npu's.
        const bool is_unasked = name == "step_trace_time.csv" && !writes_torch_;
        if (!is_unasked) tables_.write(table);
    }

    void flush() override { folder_.flush(); }
    void finish(Ending /*ending*/) override { folder_.close(); }

private:
    struct TaskFile {
        TableType type;
        std::string header;
        output::File* file = nullptr;  ///< until its first row
    };

    void set_columns(Capture capture) {
        has_metrics_ = !capture.metrics().empty();
        rows_.set_capture(capture);
        for (TaskFile* table : {&task_time_, &xpu_task_time_, &op_summary_, &kernel_details_})
            table->header = header_of(TaskTable{table->type, capture}.columns());
    }

    output::File& file_of(TaskFile& table) {
        if (table.file == nullptr) {
            table.file = &folder_.create(file_name(table.type.name));
            table.file->append(table.header);
        }
        return *table.file;
    }

    output::Folder folder_;
    bool writes_torch_;
    bool has_metrics_ = false;
    TableFiles tables_{folder_};
    TaskRows rows_;
    TaskFile task_time_{task_column::task_time};
    TaskFile xpu_task_time_{task_column::xpu_task_time};
    TaskFile op_summary_{task_column::op_summary};
    TaskFile kernel_details_{task_column::kernel_details};
    TaskFile core_tasks_{task_column::core_tasks};
};

}  // namespace
}  // namespace npupipe::csv

NPUPIPE_SINK(npupipe::csv::CsvSink, "csv", npupipe::csv::CsvSink::dir, npupipe::csv::CsvSink::torch)
