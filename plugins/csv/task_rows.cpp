// Every cell is written with the comma that follows it, and the row's last comma then becomes its line break.
// The two row functions are most of an export's work, so each is flattened into one body without calls.
#include "csv/task_rows.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "output/metric.hpp"

namespace npupipe::csv {
namespace {

using output::TextWriter;
using output::write;
using output::write_thousandths;
using output::write_unsigned;

/// Room for a row's numbers, fixed words and commas. op_summary.csv has 21 cells before its metrics.
constexpr std::size_t fixed_room = 21 * output::max_integer;
constexpr std::size_t shape_room = NPUPIPE_MAX_RANK * sizeof "4294967295,";

char* comma(char* out) {
    *out = ',';
    return out + 1;
}

/// The vendor puts a tab after a timestamp, so that a spreadsheet keeps all its digits.
char* tab_and_comma(char* out) { return write(out, "\t,"); }

char* end_row(char* out) {
    out[-1] = '\n';
    return out;
}

bool has(const npupipe_task& task, npupipe_task_flag flag) { return Task{task}.has(flag); }

std::span<const npupipe_tensor> tensors_of(const npupipe_task& task) { return {task.tensors, task.tensor_count}; }

char* write_state(char* out, const npupipe_task& task) {
    if (!has(task, NPUPIPE_TASK_DETAILED)) return write(out, not_available);
    return has(task, NPUPIPE_TASK_DYNAMIC) ? write(out, "dynamic") : write(out, "static");
}

char* write_hf32(char* out, const npupipe_task& task) {
    if (!has(task, NPUPIPE_TASK_DETAILED)) return write(out, not_available);
    return has(task, NPUPIPE_TASK_HF32) ? write(out, "YES") : write(out, "NO");
}

char* write_shape(char* out, const npupipe_tensor& tensor) {
    const auto shape = Tensor{tensor}.shape();
    for (const std::uint32_t extent : shape) out = comma(write_unsigned(out, extent));
    return shape.empty() ? out : out - 1;
}

/// Writes something of each tensor of one direction, with ';' in between. There must be one at least.
template <class Write>
char* join(char* out, const npupipe_task& task, bool outputs, Write write_one) {
    for (const npupipe_tensor& tensor : tensors_of(task)) {
        if (Tensor{tensor}.is_output() != outputs) continue;
        out = write_one(out, tensor);
        *out++ = ';';
    }
    return out - 1;
}

}  // namespace

void TaskRows::set_metrics(Batch<Metric> metrics) {
    std::string headers;
    std::vector<std::uint32_t> styles;
    for (const Metric metric : metrics) {
        headers += ',' + text_cell(metric.name());
        styles.push_back(metric.raw().style);
    }
    if (headers.empty() || headers == metric_headers_) return;
    if (!metric_headers_.empty() || !previous_rows_.empty()) {
        throw std::runtime_error("its inputs have different PMU columns; give each of them a csv sink of its own");
    }
    metric_headers_ = std::move(headers);
    metric_styles_ = std::move(styles);
}

std::string TaskRows::op_summary_header() const {
    return "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
           "Task Duration(us),Task Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Input Shapes,Input Data Types,"
           "Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID" +
           metric_headers_ + '\n';
}

[[gnu::flatten]] void TaskRows::write_task_time(output::File& file, const npupipe_task& task) {
    char* out = file.room(fixed_room + TextWriter::room_for(task.kernel_name) + TextWriter::room_for(task.type));
    out = comma(write_unsigned(out, task.device));
    out = comma(cells_.write(out, task.kernel_name));
    out = comma(cells_.write(out, task.type));
    out = comma(write_unsigned(out, task.stream));
    out = comma(write_unsigned(out, task.task_id));
    out = comma(write_thousandths(out, task.end_ns - task.start_ns));
    out = tab_and_comma(instants_.microseconds(out, task.start_ns));
    out = tab_and_comma(instants_.microseconds(out, task.end_ns));
    file.commit(end_row(out));
}

[[gnu::flatten]] TaskRows::Written TaskRows::write_op_summary(output::File& file, const npupipe_task& task) {
    std::size_t room = fixed_room + metric_styles_.size() * output::max_real + TextWriter::room_for(task.op_name) +
                       TextWriter::room_for(task.op_type) + TextWriter::room_for(task.core_type);
    for (const npupipe_tensor& tensor : tensors_of(task)) {
        room += shape_room + TextWriter::room_for(tensor.data_type) + TextWriter::room_for(tensor.format);
    }

    const bool is_collective = has(task, NPUPIPE_TASK_COLLECTIVE);
    const auto unless_collective = [&](char* at, std::uint32_t number) {
        return comma(is_collective ? write(at, not_available) : write_unsigned(at, number));
    };
    Written row;
    char* const start = file.room(room);
    char* out = comma(write_unsigned(start, task.device));
    row.brief[0] = {start, out};
    out = comma(task.model == NPUPIPE_NONE ? write(out, "4294967295") : write_unsigned(out, task.model));
    char* const name = unless_collective(unless_collective(out, task.task_id), task.stream);
    out = comma(cells_.write(name, task.op_name));
    out = comma(cells_.write(out, task.op_type));
    row.brief[1] = {name, out};
    char* const core_type = comma(write_state(out, task));
    out = comma(cells_.write(core_type, task.core_type));
    out = tab_and_comma(instants_.microseconds(out, task.start_ns));
    out = comma(write_thousandths(out, task.end_ns - task.start_ns));
    out = comma(write_wait(out, task));
    out = comma(write_unsigned(out, task.block_count));
    row.brief[2] = {core_type, out};
    out = unless_collective(out, task.mix_block_count);
    out = comma(write_hf32(out, task));
    out = write_tensors(out, task, false);
    out = write_tensors(out, task, true);
    out = comma(task.context == NPUPIPE_NONE ? write(out, not_available) : write_unsigned(out, task.context));
    out = write_metrics(out, task.metrics);
    row.whole = {start, end_row(out)};
    file.commit(out);
    return row;
}

char* TaskRows::write_wait(char* out, const npupipe_task& task) {
    const bool xpu = has(task, NPUPIPE_TASK_XPU);
    for (PreviousRow& previous : previous_rows_) {
        if (previous.device != task.device || previous.xpu != xpu) continue;
        const std::int64_t wait_ns = task.start_ns - std::exchange(previous.end_ns, task.end_ns);
        return write(write_thousandths(out, std::max<std::int64_t>(wait_ns, 0)), "000");
    }
    previous_rows_.push_back({task.device, xpu, task.end_ns});
    return write(out, "0");
}

char* TaskRows::write_tensors(char* out, const npupipe_task& task, bool outputs) {
    bool any = false;
    for (const npupipe_tensor& tensor : tensors_of(task)) any |= Tensor{tensor}.is_output() == outputs;
    if (!any) return write(out, "N/A,N/A,N/A,");

    // The vendor's value has quotes of its own, which CSV doubles and quotes again.
    constexpr std::string_view quotes = R"(""")";
    const auto shape = [](char* at, const npupipe_tensor& tensor) { return write_shape(at, tensor); };
    const auto type = [this](char* at, const npupipe_tensor& tensor) { return items_.write(at, tensor.data_type); };
    const auto format = [this](char* at, const npupipe_tensor& tensor) { return items_.write(at, tensor.format); };
    out = comma(write(join(write(out, quotes), task, outputs, shape), quotes));
    out = comma(join(out, task, outputs, type));
    return comma(join(out, task, outputs, format));
}

char* TaskRows::write_metrics(char* out, const double* values) const {
    const std::span styles{metric_styles_};
    for (std::size_t i = 0; i < styles.size(); ++i) {
        const bool present = values != nullptr && std::isfinite(values[i]);
        out = comma(present ? output::write_metric(out, values[i], styles[i]) : write(out, not_available));
    }
    return out;
}

}  // namespace npupipe::csv
