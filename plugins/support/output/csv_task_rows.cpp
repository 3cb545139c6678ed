// Every cell is written with the comma that follows it, and the row's last comma then becomes its line break.
// The two row functions are most of an export's work, so each is flattened into one body without calls.
#include "output/csv_task_rows.hpp"

#include <algorithm>
#include <cmath>
#include <span>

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

char* id_and_comma(char* out, std::uint32_t id) {
    return comma(id == NPUPIPE_NONE ? write(out, not_available) : write_unsigned(out, id));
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

TaskRows::Format::Format(Capture capture)
    : has_timeline{!capture.has(NPUPIPE_CAPTURE_NO_TIMELINE)},
      has_contexts{!capture.has(NPUPIPE_CAPTURE_NO_CONTEXTS)},
      has_steps{capture.has(NPUPIPE_CAPTURE_STEPS)},
      details{has_brief_details(capture) ? Details::brief : Details::all} {
    for (const Metric metric : capture.metrics()) metric_styles.push_back(metric.raw().style);
}

std::size_t TaskRows::task_time_room(const npupipe_task& task) {
    return fixed_room + TextWriter::room_for(task.kernel_name) + TextWriter::room_for(task.type);
}

[[gnu::flatten]] char* TaskRows::write_task_time(char* out, const npupipe_task& task) {
    out = comma(write_unsigned(out, task.device));
    out = comma(cells_.write(out, task.kernel_name));
    out = comma(cells_.write(out, task.type));
    out = id_and_comma(id_and_comma(out, task.stream), task.task_id);
    out = comma(write_thousandths(out, task.end_ns - task.start_ns));
    out = comma(write_instant(out, task.start_ns));
    out = comma(write_instant(out, task.end_ns));
    return end_row(out);
}

std::size_t TaskRows::op_summary_room(const npupipe_task& task) const {
    std::size_t room = fixed_room + format_.metric_styles.size() * output::max_real +
                       TextWriter::room_for(task.op_name) + TextWriter::room_for(task.op_type) +
                       TextWriter::room_for(task.core_type);
    for (const npupipe_tensor& tensor : tensors_of(task)) {
        room += shape_room + TextWriter::room_for(tensor.data_type) + TextWriter::room_for(tensor.format);
    }
    return room;
}

[[gnu::flatten]] TaskRows::Written TaskRows::write_op_summary(char* start, const npupipe_task& task,
                                                              std::optional<std::int64_t> wait_ns) {
    Written row;
    char* out = comma(write_unsigned(start, task.device));
    row.brief[0] = {start, out};
    out = comma(task.model == NPUPIPE_NONE ? write(out, "4294967295") : write_unsigned(out, task.model));
    char* const name = id_and_comma(id_and_comma(out, task.task_id), task.stream);
    out = comma(cells_.write(name, task.op_name));
    out = comma(cells_.write(out, task.op_type));
    row.brief[1] = {name, out};
    char* const core_type = comma(write_state(out, task));
    out = comma(cells_.write(core_type, task.core_type));
    out = comma(write_instant(out, task.start_ns));
    out = comma(write_thousandths(out, task.end_ns - task.start_ns));
    out = comma(write_wait(out, wait_ns));
    out = comma(write_unsigned(out, task.block_count));
    row.brief[2] = {core_type, out};
    if (format_.has_contexts)
        out = id_and_comma(out, has(task, NPUPIPE_TASK_COLLECTIVE) ? NPUPIPE_NONE : task.mix_block_count);
    char* const tensors = comma(write_hf32(out, task));
    out = write_tensors(write_tensors(tensors, task, false), task, true);
    row.brief[3] = {tensors, out};
    if (format_.has_contexts) out = id_and_comma(out, task.context);
    out = write_metrics(out, task.metrics);
    row.whole = {start, end_row(out)};
    return row;
}

char* TaskRows::write_kernel_details(char* out, Task task, const Written& row) const {
    if (const auto step = task.step(); format_.has_steps) out = comma(step ? write_unsigned(out, *step) : out);
    if (format_.details == Details::all) return write(out, row.whole);
    for (const std::string_view cells : std::span{row.brief}.first(format_.details == Details::brief ? 3 : 4))
        out = write(out, cells);
    return end_row(out);
}

char* TaskRows::end_row(char* out) const { return has_crlf_ ? write(out - 1, "\r\n") : write(out - 1, "\n"); }

/// The vendor puts a tab after a timestamp, so that a spreadsheet keeps all its digits.
char* TaskRows::write_instant(char* out, std::int64_t ns) {
    return format_.has_timeline ? write(instants_.microseconds(out, ns), "\t") : write(out, not_available);
}

char* TaskRows::write_wait(char* out, std::optional<std::int64_t> wait_ns) const {
    if (!format_.has_timeline) return write(out, not_available);
    return wait_ns ? write(write_thousandths(out, *wait_ns), "000") : write(out, "0");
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
    const std::span styles{format_.metric_styles};
    for (std::size_t i = 0; i < styles.size(); ++i) {
        const bool present = values != nullptr && std::isfinite(values[i]);
        out = comma(present ? output::write_metric(out, values[i], styles[i]) : write(out, not_available));
    }
    return out;
}

}  // namespace npupipe::csv
