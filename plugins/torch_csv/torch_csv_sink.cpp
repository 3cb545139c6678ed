// The `torch_csv` sink: the CSV files of torch_npu's ASCEND_PROFILER_OUTPUT. A table without rows gets no file.
#include <npupipe/sink.hpp>

#include <map>
#include <string>
#include <utility>

#include "output/csv_task_rows.hpp"
#include "output/folder.hpp"
#include "torch_csv/copied_tables.hpp"
#include "torch_csv/operator_rows.hpp"

namespace npupipe::torch_csv {
namespace {

std::string joined_headers(std::span<const npupipe_column> columns) {
    std::string header = csv::header_of(columns);
    header.pop_back();
    return header;
}

class TorchCsvSink final : public Sink {
public:
    static constexpr const char* help = "Writes the CSV files of torch_npu's parser, in its own columns and units.";
    static constexpr const char* output_files =
        "kernel_details.csv|task_time.csv|operator_details.csv|step_trace_time.csv|op_statistic.csv|api_statistic.csv|"
        "data_preprocess.csv|l2_cache.csv|npu_module_mem.csv|memory_record.csv|operator_memory.csv|nic.csv|roce.csv|"
        "pcie.csv|hccs.csv";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr auto level =
        Option{"level", "2", "The profiler's level, which decides the files and the columns"}.among("none|0|1|2");
    static constexpr Option l2_cache{"l2_cache", true, "Write l2_cache.csv, if the capture has its counters"};
    static constexpr auto block_header =
        Option{"block_header", "Block Num", "The header of the column of blocks"}.among("Block Num|Block Dim");
    static constexpr Option shapes{"shapes_at_level_0", true, "Give kernel_details.csv its shapes at level 0 too"};

    explicit TorchCsvSink(const Options& options)
        : path_{std::filesystem::absolute(options[dir])},
          folder_{path_},
          level_{options[level] == "none" ? Level::none : static_cast<Level>(options[level].front() - '0')},
          writes_l2_cache_{options[l2_cache]},
          block_header_{options[block_header]},
          details_{level_ > Level::zero ? Details::all
                   : options[shapes]    ? Details::brief_and_tensors
                                        : Details::brief} {
        set_capture(Capture{npupipe_capture{}});
    }

    void on_capture(Capture capture) override {
        if (std::exchange(has_capture_, true))
            throw std::runtime_error("it takes one capture; give each a sink of its own");
        has_several_devices_ = capture.devices().size() > 1;
        set_capture(capture);
    }

    void on_tasks(Batch<Task> tasks) override {
        if (level_ == Level::none) return;
        for (const Task task : tasks) {
            if (task.has(NPUPIPE_TASK_XPU)) continue;
            if (task.has(NPUPIPE_TASK_PRIMARY)) {
                if (tasks_ == nullptr)
                    tasks_ = &create("task_time.csv", joined_headers(task_column::task_time.columns));
                tasks_->commit(
                    task_rows_.write_task_time(tasks_->room(csv::TaskRows::task_time_room(task.raw())), task.raw()));
            }
            if (task.has(NPUPIPE_TASK_OPERATOR)) add_kernel(task);
        }
    }

    void on_framework_spans(Batch<Span> spans) override {
        SortedRows& rows = rows_of("operator_details.csv", OperatorRows::header);
        for (const Span span : spans) operator_rows_.add(span, rows);
    }

    void on_table(Table table) override {
        const CopiedTable* copy = find_copy(table.name());
        if (copy == nullptr || level_ < copy->least_level || (copy->table == "l2_cache" && !writes_l2_cache_)) return;
        copied_rows_.add(*copy, table, rows_of(copy->file, header_of(*copy, table)));
    }

    void finish(Ending ending) override {
        for (auto& [name, file] : sorted_) {
            if (ending == Ending::ended && !file.rows.empty()) file.rows.write_to(create(name, file.header));
        }
        folder_.close();
    }

private:
    using Details = csv::TaskRows::Details;

    /// A file that is written at the end.
    struct Sorted {
        Sorted(std::string first_line, const std::filesystem::path& folder)
            : header{std::move(first_line)}, rows{folder} {}

        std::string header;
        SortedRows rows;
    };

    void set_capture(Capture capture) {
        csv::TaskRows::Format format{capture};
        format.details = details_;
        task_rows_.set_format(format);
        // The level of the profiler decides on the columns, and not that of the capture.
        npupipe_capture shown = capture.raw();
        shown.level = details_ == Details::all ? 1 : 0;
        if (details_ != Details::all) shown.metric_count = 0;
        const TaskTable table{task_column::kernel_details, Capture{shown}};
        std::vector<npupipe_column> columns{table.columns().begin(), table.columns().end()};
        if (details_ == Details::brief_and_tensors)
            columns.insert(columns.end(), task_column::tensors.begin(), task_column::tensors.end());
        const std::string mix_header = "Mix " + block_header_;
        for (npupipe_column& column : columns) {
            if (Column{column}.id() == "block_num") column.header = block_header_.c_str();
            if (Column{column}.id() == "mix_block_num") column.header = mix_header.c_str();
        }
        kernel_header_ = joined_headers(columns);
    }

    /// The rows come device by device. Those of the only device need not wait for that.
    void add_kernel(Task task) {
        char* const start = scratch_.room(task_rows_.op_summary_room(task.raw()));
        const csv::TaskRows::Written row = task_rows_.write_op_summary(start, task.raw(), waits_.next(task));
        if (has_several_devices_) {
            SortedRows& rows = rows_of("kernel_details.csv", kernel_header_);
            return rows.commit(task.device(), task_rows_.write_kernel_details(rows.room(row.room()), task, row));
        }
        if (kernels_ == nullptr) kernels_ = &create("kernel_details.csv", kernel_header_);
        kernels_->commit(task_rows_.write_kernel_details(kernels_->room(row.room()), task, row));
    }

    output::File& create(std::string_view name, const std::string& header) {
        output::File& file = folder_.create(name);
        file.append(header + "\r\n");
        return file;
    }

    SortedRows& rows_of(std::string_view name, const std::string& header) {
        return sorted_.try_emplace(name, header, path_).first->second.rows;
    }

    std::filesystem::path path_;
    output::Folder folder_;
    Level level_;
    bool writes_l2_cache_;
    std::string block_header_;
    Details details_;
    std::string kernel_header_;
    bool has_capture_ = false;
    bool has_several_devices_ = false;
    csv::TaskRows task_rows_{true, 16 << 20};
    TaskWaits waits_;
    output::Buffer scratch_;
    OperatorRows operator_rows_;
    CopiedRows copied_rows_;
    output::File* tasks_ = nullptr;
    output::File* kernels_ = nullptr;
    std::map<std::string_view, Sorted> sorted_;
};

}  // namespace
}  // namespace npupipe::torch_csv

using npupipe::torch_csv::TorchCsvSink;
NPUPIPE_SINK(TorchCsvSink, "torch_csv", TorchCsvSink::dir, TorchCsvSink::level, TorchCsvSink::l2_cache,
             TorchCsvSink::block_header, TorchCsvSink::shapes)
