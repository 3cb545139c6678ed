// The `csv` sink: the vendor's tables of tasks, and a file for every table record.
#include <npupipe/sink.hpp>

#include <stdexcept>
#include <string>

#include "csv/core_rows.hpp"
#include "csv/row_jobs.hpp"
#include "csv/table_files.hpp"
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

    CsvSink(const Options& options, Threads threads)
        : folder_{options[dir]}, writes_torch_{options[torch]}, task_jobs_{threads}, table_jobs_{threads} {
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
        TaskJob& job = task_jobs_.next();
        job.tasks.emplace(tasks);
        job.waits.clear();
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_PRIMARY)) file_of(task.has(NPUPIPE_TASK_XPU) ? xpu_task_time_ : task_time_);
            if (task.has(NPUPIPE_TASK_OPERATOR)) job.waits.push_back(waits_.next(task));
        }
        if (!job.waits.empty()) file_of(op_summary_);
        if (!job.waits.empty() && writes_torch_) file_of(kernel_details_);
        job.task_time.file = task_time_.file;
        job.xpu_task_time.file = xpu_task_time_.file;
        job.op_summary.file = op_summary_.file;
        job.kernel_details.file = kernel_details_.file;
        job.rows.set_format(format_);
        task_jobs_.start();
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
        if (is_unasked || table.row_count() == 0) return;
        TableJob& job = table_jobs_.next();
        job.table = table.raw();
        job.rows.file = &tables_.file_of(table);
        table_jobs_.start();
    }

    void flush() override {
        task_jobs_.wait();
        folder_.flush();
    }

    void finish(Ending /*ending*/) override {
        task_jobs_.wait();
        folder_.close();
    }

private:
    struct TaskFile {
        TableType type;
        std::string header;
        output::File* file = nullptr;  ///< until its first row
    };

    void set_columns(Capture capture) {
        has_metrics_ = !capture.metrics().empty();
        format_ = TaskRows::Format{capture};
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
    TaskRows::Format format_;
    TaskWaits waits_;
    TaskFile task_time_{task_column::task_time};
    TaskFile xpu_task_time_{task_column::xpu_task_time};
    TaskFile op_summary_{task_column::op_summary};
    TaskFile kernel_details_{task_column::kernel_details};
    TaskFile core_tasks_{task_column::core_tasks};
    // Once a file has its header, only jobs append to it, but for that of core tasks.
    Jobs<TaskJob> task_jobs_;
    Jobs<TableJob> table_jobs_;
};

}  // namespace
}  // namespace npupipe::csv

NPUPIPE_SINK(npupipe::csv::CsvSink, "csv", npupipe::csv::CsvSink::dir, npupipe::csv::CsvSink::torch)
