#include "csv/row_jobs.hpp"

#include <span>

namespace npupipe::csv {

void TaskJob::work() {
    const std::optional<std::int64_t>* wait = waits.data();
    for (const Task task : tasks.value()) {
        const npupipe_task& raw = task.raw();
        if (task.has(NPUPIPE_TASK_PRIMARY)) {
            output::Buffer& text = (task.has(NPUPIPE_TASK_XPU) ? xpu_task_time : task_time).text;
            text.commit(rows.write_task_time(text.room(TaskRows::task_time_room(raw)), raw));
        }
        if (!task.has(NPUPIPE_TASK_OPERATOR)) continue;
        const TaskRows::Written row =
            rows.write_op_summary(op_summary.text.room(rows.op_summary_room(raw)), raw, *wait++);
        op_summary.text.commit(row.whole.data() + row.whole.size());
        if (kernel_details.file == nullptr) continue;
        kernel_details.text.commit(rows.write_kernel_details(kernel_details.text.room(row.room()), task, row));
    }
}

void TaskJob::deliver() {
    for (PendingRows* pending : {&task_time, &xpu_task_time, &op_summary, &kernel_details}) pending->deliver();
}

void TableJob::work() {
    const std::span columns{table.declared, table.column_count};
    for (std::size_t row = 0; row < table.row_count; ++row) {
        const std::span<const npupipe_cell> cells = Table{table}.row(row);
        std::size_t room = 0;
        for (const npupipe_cell& cell : cells)
            room +=
                1 + (cell.type == NPUPIPE_CELL_TEXT ? output::TextWriter::room_for(cell.value.text) : output::max_real);
        char* out = rows.text.room(room);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            out = cells[i].type == NPUPIPE_CELL_TEXT ? texts.write(out, cells[i].value.text)
                                                     : write_number(out, cells[i], columns[i]);
            *out++ = i + 1 < cells.size() ? ',' : '\n';
        }
        rows.text.commit(out);
    }
}

}  // namespace npupipe::csv
