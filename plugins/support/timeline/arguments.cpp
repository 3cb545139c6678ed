#include "timeline/arguments.hpp"

#include <cmath>

#include "output/digits.hpp"
#include "support/task_tables.hpp"

namespace npupipe::timeline {

void TaskArguments::adopt(Capture capture) {
    metrics_.clear();
    for (const Metric metric : capture.metrics()) {
        const Text name = metric.raw().name;
        metrics_.push_back({name.is_lasting() ? name : Text{}, std::string{metric.name()},
                            metric.raw().style == NPUPIPE_METRIC_COUNT});
    }
}

std::span<const Argument> TaskArguments::of(Task task, Text name) {
    const npupipe_task& raw = task.raw();
    arguments_.clear();
    add_text(task_column::core_type.raw.header, raw.type);
    add_id("Task Id", raw.task_id);
    add_id("Subtask Id", raw.context);
    add_id("Model Id", raw.model);
    add_count("Replay", raw.replay);
    if (task.kernel_name() != name.bytes()) add_text("Kernel Name", raw.kernel_name);
    add_operator(task);
    add_text("Attributes", raw.attributes);
    add_text("Direction", raw.copy_direction);
    add_count("Size(B)", raw.copy_bytes);
    if (raw.tensor_count != 0) add_tensors(task);
    if (raw.communication != nullptr) add_communication(*raw.communication);
    if (raw.framework != nullptr) {
        add_id(task_column::step.raw.header, raw.framework->step);
        add_text("Torch Operator", raw.framework->op_name);
        add_text("Torch Input Shapes", raw.framework->input_shapes);
        add_text("Call Stack", raw.framework->call_stack);
    }
    if (raw.metrics != nullptr) add_metrics(raw.metrics);
    return arguments_;
}

void TaskArguments::add_text(Text name, Text text) {
    if (!text.empty()) arguments_.push_back(text_argument(name, text));
}

void TaskArguments::add_id(Text name, std::uint32_t id) {
    if (id != NPUPIPE_NONE) arguments_.push_back(integer_argument(name, id));
}

void TaskArguments::add_count(Text name, std::uint64_t count) {
    if (count == 0) return;
    arguments_.push_back(count <= INT64_MAX ? integer_argument(name, static_cast<std::int64_t>(count))
                                            : real_argument(name, static_cast<double>(count)));
}

void TaskArguments::add_operator(Task task) {
    add_text(task_column::op_type.raw.header, task.raw().op_type);
    add_count(task_column::blocks.raw.header, task.raw().block_count);
    add_count(task_column::mix_blocks.raw.header, task.raw().mix_block_count);
    if (!task.has(NPUPIPE_TASK_DETAILED)) return;
    add_text(task_column::state.raw.header, task.has(NPUPIPE_TASK_DYNAMIC) ? Text{"dynamic"} : Text{"static"});
    add_text(task_column::hf32.raw.header, task.has(NPUPIPE_TASK_HF32) ? Text{"YES"} : Text{"NO"});
}

[[gnu::noinline]] void TaskArguments::add_tensors(Task task) {
    for (TensorLists& lists : tensors_) {
        for (std::string* list : {&lists.shapes, &lists.data_types, &lists.formats}) list->clear();
    }
    for (const Tensor tensor : task.tensors()) {
        TensorLists& lists = tensors_[tensor.is_output() ? 1 : 0];
        for (const std::uint32_t extent : tensor.shape()) {
            std::array<char, output::max_integer> digits;
            lists.shapes.append(digits.data(), output::write_unsigned(digits.data(), extent)) += ',';
        }
        if (!tensor.shape().empty()) lists.shapes.pop_back();
        lists.shapes += ';';
        lists.data_types.append(tensor.data_type()) += ';';
        lists.formats.append(tensor.format()) += ';';
    }
    const auto add_list = [this](Text name, std::string_view list) {
        if (!list.empty()) add_text(name, Text::passing(list.substr(0, list.size() - 1)));
    };
    const ColumnType* column = task_column::tensors.data();
    for (const TensorLists& lists : tensors_) {
        for (const std::string* list : {&lists.shapes, &lists.data_types, &lists.formats})
            add_list(column++->raw.header, *list);
    }
}

[[gnu::noinline]] void TaskArguments::add_communication(const npupipe_communication& communication) {
    add_text("Communication", communication.name);
    add_text("Group", communication.group);
    add_text("data_type", communication.data_type);
    add_text("alg_type", communication.algorithm);
    add_count("count", communication.elements);
    add_text("link type", communication.link);
    add_text("transport type", communication.transport);
    add_count("size(Byte)", communication.bytes);
    add_id("src rank", communication.local_rank);
    add_id("dst rank", communication.remote_rank);
    add_id("rank_size", communication.rank_count);
    add_id("Plane", communication.plane);
}

void TaskArguments::add_metrics(const double* values) {
    for (const MetricColumn& column : metrics_) {
        const double value = *values++;
        if (!std::isfinite(value)) continue;
        const Text name = column.lasting_name.empty() ? Text::passing(column.name) : column.lasting_name;
        const bool is_whole = column.is_count && std::abs(value) < 0x1p63;
        arguments_.push_back(is_whole ? integer_argument(name, std::llrint(value)) : real_argument(name, value));
    }
}

}  // namespace npupipe::timeline
