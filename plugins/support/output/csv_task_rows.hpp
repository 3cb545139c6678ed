// Formats a task as a row of task_time.csv, op_summary.csv or kernel_details.csv,
// in the spelling of the vendor's native exporter.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "output/csv_cells.hpp"
#include "output/digits.hpp"
#include "output/file.hpp"
#include "output/text_writer.hpp"
#include "support/task_tables.hpp"

namespace npupipe::csv {

class TaskRows {
public:
    /// A row's text, valid until the next is written to its file.
    struct Written {
        std::string_view whole;
        /// Device; name and type; core type to block count; tensors. With their commas.
        std::array<std::string_view, 4> brief;

        std::size_t room() const { return whole.size() + output::max_integer; }
    };

    /// Which of op_summary's cells kernel_details has.
    enum class Details : std::uint8_t { all, brief, brief_and_tensors };

    /// torch_npu ends its lines with CRLF.
    explicit TaskRows(bool has_crlf = false) : has_crlf_{has_crlf} {}

    void set_capture(Capture capture);
    /// After `set_capture`, which chooses by the capture.
    void set_details(Details details) { details_ = details; }

    void write_task_time(output::File& file, const npupipe_task& task);
    Written write_op_summary(output::File& file, const npupipe_task& task);
    /// For a sink that has no op_summary.csv: formats that row in `scratch`.
    Written format_op_summary(std::vector<char>& scratch, const npupipe_task& task);
    /// Copies the task's row of op_summary.csv, and returns the end. It needs `row.room()` bytes.
    char* write_kernel_details(char* out, Task task, const Written& row) const;

private:
    std::size_t op_summary_room(const npupipe_task& task) const;
    Written format_op_summary(char* start, const npupipe_task& task);
    char* end_row(char* out) const;
    char* write_instant(char* out, std::int64_t ns);
    char* write_wait(char* out, const npupipe_task& task);
    char* write_tensors(char* out, const npupipe_task& task, bool outputs);
    char* write_metrics(char* out, const double* values) const;

    output::TextWriter cells_{text_cell, not_available};
    output::TextWriter items_{list_item, not_available};
    output::InstantWriter instants_;
    TaskWaits waits_;
    bool has_timeline_ = true;
    bool has_contexts_ = true;
    bool has_steps_ = false;
    bool has_crlf_;
    Details details_ = Details::all;
    std::vector<std::uint32_t> metric_styles_;
};

}  // namespace npupipe::csv
