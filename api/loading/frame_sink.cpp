#include "loading/frame_sink.hpp"

#include <stdexcept>

namespace npupipe::api {

void FrameSink::on_capture(Capture capture) {
    rank_ = capture.rank();
    has_torch_tables_ |= capture.has(NPUPIPE_CAPTURE_TORCH);
    if (has_tasks_) throw std::runtime_error("a second capture came after the tasks of the first");
    task_frames_.clear();
    std::vector<TableType> types{task_column::task_time, task_column::xpu_task_time, task_column::op_summary};
    if (has_torch_tables_) types.push_back(task_column::kernel_details);
    for (const TableType& type : types) task_frames_.push_back(std::make_unique<TaskFrame>(type, type, capture));
}

void FrameSink::on_tasks(Batch<Task> tasks) {
    has_tasks_ = true;
    for (const std::unique_ptr<TaskFrame>& frame : task_frames_) frame->add(tasks);
}

void FrameSink::on_core_tasks(Batch<CoreTask> tasks) {
    if (tasks.empty()) return;
    if (!core_tasks_) core_tasks_ = std::make_unique<TaskFrame>(task_column::core_tasks, tasks[0]);
    if (!core_tasks_->builder.has_columns(TaskTable{tasks[0]}.columns()))
        throw std::runtime_error("leaf tasks with different PMU columns would both be in core_tasks");
    core_tasks_->add(tasks);
}

void FrameSink::on_table(Table table) {
    const std::string name{table.name()};
    const std::span columns{table.raw().declared, table.column_count()};
    FrameBuilder& builder = tables_.try_emplace(name, name, std::string{table.help()}, columns).first->second;
    if (table.row_count() > 0 && !builder.has_columns(columns))
        throw std::runtime_error("two tables with different columns would both be " + name);
    for (std::size_t row = 0; row < table.row_count(); ++row) builder.add(table.row(row));
}

Frames FrameSink::take_frames() {
    Frames frames;
    for (auto& [name, builder] : tables_) frames.emplace(name, std::move(builder).finish());
    if (core_tasks_) task_frames_.push_back(std::move(core_tasks_));
    for (const std::unique_ptr<TaskFrame>& task_frame : task_frames_) {
        const Frame frame = std::move(task_frame->builder).finish();
        // Few machines have an XPU.
        if (frame.name != task_column::xpu_task_time.name || frame.row_count() > 0) frames.emplace(frame.name, frame);
    }
    return frames;
}

}  // namespace npupipe::api
