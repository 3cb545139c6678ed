// The `csv` sink: the vendor's tables of tasks, and a file for every table record.
#include <npupipe/sink.hpp>

#include <array>
#include <stdexcept>
#include <string>

#include "csv/core_rows.hpp"
#include "csv/kernel_details.hpp"
#include "csv/table_files.hpp"
#include "csv/task_rows.hpp"
#include "output/folder.hpp"

namespace npupipe::csv {
namespace {

class CsvSink final : public Sink {
public:
    static constexpr const char* help = "Writes the vendor's tables, and every other table, as CSV files.";
    static constexpr const char* output_files =
        "task_time.csv|xpu_task_time.csv|op_summary.csv|kernel_details.csv|core_tasks.csv|{table}.csv";
    static constexpr Option dir{"dir", required<std::string_view>, "The folder to write to; it is created if need be"};
    static constexpr Option torch{"torch", false,
                                  "Write torch_npu's tables even of a capture that is not in its folder"};

    explicit CsvSink(const Options& options) : folder_{options[dir]}, writes_torch_{options[torch]} {}

    void on_capture(Capture capture) override {
        rows_.set_metrics(capture.metrics());
        writes_torch_ |= capture.has(NPUPIPE_CAPTURE_TORCH);
        if (kernel_details_.file == nullptr) details_ = KernelDetails{capture};
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_PRIMARY)) {
                TaskFile& table = task.has(NPUPIPE_TASK_XPU) ? xpu_task_time_ : task_time_;
                if (table.file == nullptr) start(table, TaskRows::task_time_header);
                rows_.write_task_time(*table.file, task.raw());
            }
            if (task.has(NPUPIPE_TASK_OPERATOR)) {
                if (op_summary_.file == nullptr) start(op_summary_, rows_.op_summary_header());
                const TaskRows::Written row = rows_.write_op_summary(*op_summary_.file, task.raw());
                if (!writes_torch_) continue;
                if (kernel_details_.file == nullptr) start(kernel_details_, details_.header(rows_.op_summary_header()));
                details_.write(*kernel_details_.file, task, row);
            }
        }
    }

    void on_core_tasks(Batch<CoreTask> tasks) override {
        if (tasks.empty()) return;
        const std::string header = core_tasks_header(tasks[0]);
        if (core_tasks_.file == nullptr) start(core_tasks_, core_header_ = header);
        if (header != core_header_)
            throw std::runtime_error("leaf tasks with different PMU columns would both be written to core_tasks.csv");
        for (const CoreTask task : tasks) {
            if (task.has(NPUPIPE_CORE_TASK_TIMED)) write_core_task(*core_tasks_.file, task);
        }
    }

    void on_table(Table table) override {
        const std::string name = std::string{table.name()} + ".csv";
        for (const TaskFile* taken : task_files()) {
            if (name == taken->name) throw std::runtime_error("a table would overwrite the tasks in " + name);
        }
        // It goes to every sink, but among these files it is one of torch_npu's.
        const bool is_unasked = name == "step_trace_time.csv" && !writes_torch_;
        if (!is_unasked) tables_.write(table);
    }

    void flush() override { folder_.flush(); }
    void finish(Ending /*ending*/) override { folder_.close(); }

private:
    struct TaskFile {
        std::string_view name;
        output::File* file = nullptr;  ///< until its first row
    };

    std::array<const TaskFile*, 5> task_files() const {
        return {&task_time_, &xpu_task_time_, &op_summary_, &kernel_details_, &core_tasks_};
    }

    void start(TaskFile& table, std::string_view header) {
        table.file = &folder_.create(table.name);
        table.file->append(header);
    }

    output::Folder folder_;
    bool writes_torch_;
    TableFiles tables_{folder_};
    TaskRows rows_;
    KernelDetails details_;
    TaskFile task_time_{"task_time.csv"};
    TaskFile xpu_task_time_{"xpu_task_time.csv"};
    TaskFile op_summary_{"op_summary.csv"};
    TaskFile kernel_details_{"kernel_details.csv"};
    TaskFile core_tasks_{"core_tasks.csv"};
    std::string core_header_;
};

}  // namespace
}  // namespace npupipe::csv

NPUPIPE_SINK(npupipe::csv::CsvSink, "csv", npupipe::csv::CsvSink::dir, npupipe::csv::CsvSink::torch)
