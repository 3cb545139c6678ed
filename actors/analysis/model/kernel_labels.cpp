#include "model/kernel_labels.hpp"

namespace npupipe::actors {

void KernelLabels::number(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts, std::uint32_t& count) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        if ((tasks[i].flags & NPUPIPE_TASK_OPERATOR) != 0 && facts[i].is_kept()) facts[i].operator_row = ++count;
    }
}

void KernelLabels::add_unordered(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts,
                                 bool has_timeline) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const TaskFacts& task = facts[i];
        if (task.operator_row == 0) continue;
        // Each run of a communication operator has a name of its own there, which the kernel does not keep.
        const core::Name name = tasks[i].op_name != nullptr ? tasks[i].op_name : task.name;
        const bool is_on_xpu = (tasks[i].flags & NPUPIPE_TASK_XPU) != 0;
        // Any other operator that is no kernel carries out a collective.
        const bool communicates = task.role != Role::computing && !is_on_xpu;
        const Label label{.step = task.step, .block = communicates ? Block::communication : Block::other};
        if (!task.is_kernel() || !has_timeline || name != task.name)
            add_row({name, task.operator_row, task.device, label});
    }
}

void KernelLabels::add_row(Row row) {
    if (row.name != nullptr && row.name->id == 0) {
        const std::string_view text = core::view(row.name);
        row.name = nullptr;
        row.own_name_size = static_cast<std::uint32_t>(text.size());
        row.own_name_offset = own_names_.size();
        own_names_.append(text.data(), text.size());
    }
    rows_.add(row);
}

npupipe_cell KernelLabels::name_cell(const Row& row, core::TableBuilder& table) const {
    if (row.own_name_size == 0) return cell::text(row.name);
    std::string text(row.own_name_size, '\0');
    own_names_.read(row.own_name_offset, text.data(), text.size());
    return table.own(text);
}

void KernelLabels::add(std::span<const ModelKernel> kernels, std::uint32_t device) {
    for (const ModelKernel& kernel : kernels) {
        if (kernel.operator_row != 0) rows_.add({kernel.name, kernel.operator_row, device, kernel.label});
    }
}

bool KernelLabels::write_some(core::TableBuilder& table, core::Names& names) {
    constexpr std::size_t rows_in_piece = 4096;
    if (!next_) next_.emplace(rows_.read());
    for (Rows::Cursor& next = *next_; next && table.row_count() < rows_in_piece;) {
        Row row = *next;
        // A row that came twice has its name from the first time, and its label from the second.
        for (next.pop(); next && next->number == row.number; next.pop()) row.label = next->label;
        const Label& label = row.label;
        const bool is_unfused = label.pattern != Pattern::none && !is_repeated_work(label.pattern);
        table.add_row({cell::integer(row.device), name_cell(row, table),
                       label.step == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(label.step),
                       label.is_in_layer() ? cell::integer(label.layer) : npupipe_cell{},
                       cell::text(names.intern(name_of(label.block))),
                       cell::text(is_unfused ? names.intern(facts_of(label.pattern).name) : nullptr)});
    }
    return static_cast<bool>(*next_);
}

}  // namespace npupipe::actors
