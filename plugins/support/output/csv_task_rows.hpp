// Formats a task as a row of task_time.csv, op_summary.csv or kernel_details.csv,
// in the spelling of the vendor's native exporter.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "output/csv_cells.hpp"
#include "output/digits.hpp"
#include "output/text_writer.hpp"
#include "support/task_tables.hpp"

namespace npupipe::csv {

class TaskRows {
public:
    /// A row's text, where it was written.
    struct Written {
        std::string_view whole;
        /// Device; name and type; core type to block count; tensors. With their commas.
        std::array<std::string_view, 4> brief;

        std::size_t room() const { return whole.size() + output::max_integer; }
    };

    /// Which of op_summary's cells kernel_details has.
    enum class Details : std::uint8_t { all, brief, brief_and_tensors };

    /// What a capture decides.
    struct Format {
        Format() = default;
        explicit Format(Capture capture);

        bool has_timeline = true;
        bool has_contexts = true;
        bool has_steps = false;
        Details details = Details::all;
        std::vector<std::uint32_t> metric_styles;
    };

    /// torch_npu ends its lines with CRLF. `max_kept_bytes` is a TextWriter's.
    TaskRows(bool has_crlf, std::size_t max_kept_bytes)
        : cells_{text_cell, not_available, max_kept_bytes},
          items_{list_item, not_available, max_kept_bytes},
          has_crlf_{has_crlf} {}

    void set_format(const Format& format) { format_ = format; }

    static std::size_t task_time_room(const npupipe_task& task);
    /// Returns the end.
    char* write_task_time(char* out, const npupipe_task& task);
    std::size_t op_summary_room(const npupipe_task& task) const;
    /// `wait_ns` is from a TaskWaits.
    Written write_op_summary(char* start, const npupipe_task& task, std::optional<std::int64_t> wait_ns);
    /// Copies the task's row of op_summary.csv, and returns the end. It needs `row.room()` bytes.
    char* write_kernel_details(char* out, Task task, const Written& row) const;

private:
    char* end_row(char* out) const;
    char* write_instant(char* out, std::int64_t ns);
    char* write_wait(char* out, std::optional<std::int64_t> wait_ns) const;
    char* write_tensors(char* out, const npupipe_task& task, bool outputs);
    char* write_metrics(char* out, const double* values) const;

    output::TextWriter cells_;
    output::TextWriter items_;
    output::InstantWriter instants_;
    bool has_crlf_;
    Format format_;
};

}  // namespace npupipe::csv
