// The jobs of the `csv` sink. Each formats the rows of one batch of tasks or of one table, and then appends them.
#pragma once

#include <npupipe/records.hpp>

#include <optional>
#include <vector>

#include "output/csv_task_rows.hpp"
#include "output/file.hpp"

namespace npupipe::csv {

/// Of each cache of escaped names. A sink has several jobs, so it is less than one writer would keep.
inline constexpr std::size_t kept_by_job = 256 << 10;

/// Rows on their way to a file.
struct PendingRows {
    output::File* file = nullptr;
    output::Buffer text;

    void deliver() {
        if (file != nullptr) file->append(text.text());
        text.clear();
    }
};

struct TaskJob {
    void work();
    void deliver();

    std::optional<Batch<Task>> tasks;
    std::vector<std::optional<std::int64_t>> waits;  ///< one for each row of op_summary
    TaskRows rows{false, kept_by_job};
    PendingRows task_time;
    PendingRows xpu_task_time;
    PendingRows op_summary;
    PendingRows kernel_details;  ///< has a file only if the sink writes it
};

struct TableJob {
    void work();
    void deliver() { rows.deliver(); }

    npupipe_table table{};
    output::TextWriter texts{text_cell, not_available, kept_by_job};
    PendingRows rows;
};

}  // namespace npupipe::csv
