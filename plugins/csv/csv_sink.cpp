// The `csv` sink: the vendor's tables of tasks, and a file for every table record.
#include <npupipe/sink.hpp>

#include <array>
#include <stdexcept>
#include <string>

#include "csv/table_files.hpp"
#include "csv/task_rows.hpp"
#include "output/folder.hpp"

namespace npupipe::csv {
namespace {

class CsvSink final : public Sink {
public:
    static constexpr const char* help = "Writes the vendor's tables, and every other table, as CSV files";
    static constexpr Option dir{"dir", required<std::string_view>, "The folder to write to; it is created if need be"};

    explicit CsvSink(const Options& options) : folder_{options[dir]} {
        for (const TaskFile* table : task_files()) folder_.remove(table->name);
    }

    void on_capture(Capture capture) override { rows_.set_metrics(capture.metrics()); }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_PRIMARY)) {
                TaskFile& table = task.has(NPUPIPE_TASK_XPU) ? xpu_task_time_ : task_time_;
                if (table.file == nullptr) start(table, TaskRows::task_time_header);
                rows_.write_task_time(*table.file, task.raw());
            }
            if (task.has(NPUPIPE_TASK_OPERATOR)) {
                if (op_summary_.file == nullptr) start(op_summary_, rows_.op_summary_header());
                rows_.write_op_summary(*op_summary_.file, task.raw());
            }
        }
    }

    void on_table(Table table) override {
        const std::string name = std::string{table.name()} + ".csv";
        for (const TaskFile* taken : task_files()) {
            if (name == taken->name) throw std::runtime_error("a table would overwrite the tasks in " + name);
        }
        tables_.write(table);
    }

    void flush() override { folder_.flush(); }
    void finish(Ending ending) override { folder_.finish(ending); }

private:
    struct TaskFile {
        std::string_view name;
        output::File* file = nullptr;  ///< until its first row
    };

    std::array<const TaskFile*, 3> task_files() const { return {&task_time_, &xpu_task_time_, &op_summary_}; }

    void start(TaskFile& table, std::string_view header) {
        table.file = &folder_.create(table.name);
        table.file->append(header);
    }

    output::Folder folder_;
    TableFiles tables_{folder_};
    TaskRows rows_;
    TaskFile task_time_{"task_time.csv"};
    TaskFile xpu_task_time_{"xpu_task_time.csv"};
    TaskFile op_summary_{"op_summary.csv"};
};

}  // namespace
}  // namespace npupipe::csv

NPUPIPE_SINK(npupipe::csv::CsvSink, "csv", npupipe::csv::CsvSink::dir)
