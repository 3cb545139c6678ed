#include "support/task_tables.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

namespace npupipe {
namespace {

/// The ids of a task's fields. The six of its tensors are in the order in which `spell_tensors` writes them.
constexpr auto field_ids = std::to_array<std::string_view>(
    {"step",           "device_id",        "model_id",      "task_id",       "stream_id",
     "name",           "op_type",          "op_state",      "core_type",     "start_ns",
     "duration_ns",    "wait_ns",          "block_num",     "mix_block_num", "hf32_eligible",
     "input_shapes",   "input_data_types", "input_formats", "output_shapes", "output_data_types",
     "output_formats", "context_id",       "kernel_name",   "kernel_type",   "end_ns"});
constexpr auto brief_ids = std::to_array<std::string_view>(
    {"step", "device_id", "name", "op_type", "core_type", "start_ns", "duration_ns", "wait_ns", "block_num"});

constexpr std::size_t place_of(std::string_view field) {
    return std::find(field_ids.begin(), field_ids.end(), field) - field_ids.begin();
}

npupipe_cell text_cell(const npupipe_text* value) {
    return {value == nullptr ? NPUPIPE_CELL_EMPTY : NPUPIPE_CELL_TEXT, {.text = value}};
}
npupipe_cell id(std::uint32_t value) {
    return value == NPUPIPE_NONE ? npupipe_cell{} : npupipe_cell{NPUPIPE_CELL_INTEGER, {.integer = value}};
}
npupipe_cell duration(std::int64_t ns) { return {NPUPIPE_CELL_DURATION, {.integer = ns}}; }
npupipe_cell instant(std::int64_t ns) { return {NPUPIPE_CELL_INSTANT, {.integer = ns}}; }
npupipe_cell when(bool is_known, npupipe_cell cell) { return is_known ? cell : npupipe_cell{}; }

constexpr npupipe_text fixed_text(std::string_view literal) {
    return {literal.data(), static_cast<std::uint32_t>(literal.size()), 0};
}
constexpr std::array no_or_yes{fixed_text("NO"), fixed_text("YES")};
constexpr std::array static_or_dynamic{fixed_text("static"), fixed_text("dynamic")};
npupipe_cell either(const std::array<npupipe_text, 2>& words, bool is_second) {
    return text_cell(&words[is_second ? 1 : 0]);
}

}  // namespace

TaskTable::TaskTable(const TableType& type, Capture capture)
    : has_timeline_{!capture.has(NPUPIPE_CAPTURE_NO_TIMELINE)} {
    const std::string_view name = type.name;
    const bool is_of_operators = !name.ends_with("task_time");
    row_mask_ = is_of_operators ? int{NPUPIPE_TASK_OPERATOR} : NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU;
    row_flags_ = name == "task_time" ? std::uint32_t{NPUPIPE_TASK_PRIMARY} : row_mask_;
    const bool is_brief = name == "kernel_details" && has_brief_details(capture);
    for (npupipe_column column : type.columns) {
        const std::string_view column_id = column.id;
        if (column_id == "step" && !capture.has(NPUPIPE_CAPTURE_STEPS)) continue;
        const bool is_of_contexts = column_id == "mix_block_num" || column_id == "context_id";
        if (is_of_contexts && capture.has(NPUPIPE_CAPTURE_NO_CONTEXTS)) continue;
        if (is_brief && std::find(brief_ids.begin(), brief_ids.end(), column_id) == brief_ids.end()) continue;
        if (is_brief && column_id == "block_num") column.header = "Block Dim";
        columns_.push_back(column);
        fields_.push_back(place_of(column_id));
        detail::require(fields_.back() < field_ids.size(), "a column of tasks has no field");
    }
    has_tensors_ = is_of_operators && !is_brief;
    if (is_of_operators) add_columns(capture.metrics());
    cells_.resize(columns_.size());
}

TaskTable::TaskTable(CoreTask first)
    : columns_{task_column::core_tasks.columns.begin(), task_column::core_tasks.columns.end()} {
    add_columns(first.metric_columns());
    cells_.resize(columns_.size());
}

void TaskTable::add_columns(Batch<Metric> metrics) {
    const auto keep = [this](std::string_view word) { return words_.emplace_back(word).c_str(); };
    for (const Metric metric : metrics) {
        const auto [name, unit] = split_header(metric.name());
        std::string column_id{name};
        for (char& each : column_id) {
            const auto byte = static_cast<unsigned char>(each);
            each = std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
        }
        const auto declare = metric.raw().style == NPUPIPE_METRIC_COUNT ? column::integer : column::real;
        columns_.push_back(declare(keep(column_id), keep(metric.name()), "A PMU value").in(keep(unit)));
    }
}

/// The shapes, data types and formats of the inputs, and then of the outputs. Each tensor's part begins with ';'.
void TaskTable::spell_tensors(Task task) {
    for (auto& text : texts_) text.first.clear();
    for (const Tensor tensor : task.tensors()) {
        std::array<char, NPUPIPE_MAX_RANK * sizeof "4294967295,"> shape;
        char* end = shape.data();
        for (const std::uint32_t extent : tensor.shape()) {
            *end++ = ',';
            end = std::to_chars(end, shape.data() + shape.size(), extent).ptr;
        }
        shape[0] = ';';
        const std::span list = std::span{texts_}.subspan(tensor.is_output() ? 3 : 0);
        list[0].first.append(shape.data(), std::max<std::size_t>(end - shape.data(), 1));
        (list[1].first += ';') += tensor.data_type();
        (list[2].first += ';') += tensor.format();
    }
}

[[gnu::flatten]] std::span<const npupipe_cell> TaskTable::row(Task task) {
    if ((task.raw().flags & row_mask_) != row_flags_) return {};
    const bool is_spelt = has_tensors_ && !task.tensors().empty();
    if (is_spelt) spell_tensors(task);
    const auto list = [&](std::size_t i) { return is_spelt && !texts_[i].first.empty() ? own(i, 1) : npupipe_cell{}; };

    const npupipe_task& raw = task.raw();
    const bool is_detailed = task.has(NPUPIPE_TASK_DETAILED);
    const bool is_single = !task.has(NPUPIPE_TASK_COLLECTIVE);
    const auto cell_of = [&](std::size_t field) {
        switch (field) {
            case place_of("step"):
                return id(task.step().value_or(NPUPIPE_NONE));
            case place_of("device_id"):
                return id(raw.device);
            case place_of("model_id"):
                return id(raw.model);
            case place_of("task_id"):
                return id(raw.task_id);
            case place_of("stream_id"):
                return id(raw.stream);
            case place_of("name"):
                return text_cell(raw.op_name);
            case place_of("op_type"):
                return text_cell(raw.op_type);
            case place_of("op_state"):
                return when(is_detailed, either(static_or_dynamic, task.has(NPUPIPE_TASK_DYNAMIC)));
            case place_of("core_type"):
                return text_cell(raw.core_type);
            case place_of("start_ns"):
                return when(has_timeline_, instant(raw.start_ns));
            case place_of("duration_ns"):
                return duration(raw.end_ns - raw.start_ns);
            case place_of("wait_ns"):
                return when(has_timeline_, duration(waits_.next(task).value_or(0)));
            case place_of("block_num"):
                return id(raw.block_count);
            case place_of("mix_block_num"):
                return when(is_single, id(raw.mix_block_count));
            case place_of("hf32_eligible"):
                return when(is_detailed, either(no_or_yes, task.has(NPUPIPE_TASK_HF32)));
            case place_of("context_id"):
                return id(raw.context);
            case place_of("kernel_name"):
                return text_cell(raw.kernel_name);
            case place_of("kernel_type"):
                return text_cell(raw.type);
            case place_of("end_ns"):
                return when(has_timeline_, instant(raw.end_ns));
            default:
                return list(field - place_of("input_shapes"));
        }
    };
    npupipe_cell* cell = cells_.data();
    for (const std::size_t field : fields_) *cell++ = cell_of(field);
    set_metrics(fields_.size(), raw.metrics);
    return cells_;
}

std::span<const npupipe_cell> TaskTable::row(CoreTask task) {
    if (!task.has(NPUPIPE_CORE_TASK_TIMED)) return {};
    texts_[0].first = std::to_string(task.raw().leaf_hash);
    texts_[1].first = task.core_type();
    const npupipe_core_task& raw = task.raw();
    const bool is_linked = task.has(NPUPIPE_CORE_TASK_LINKED);
    const bool is_critical = task.has(NPUPIPE_CORE_TASK_CRITICAL);
    const std::array fields{id(raw.device),
                            id(raw.round),
                            id(raw.device_task),
                            id(raw.task_id),
                            id(raw.leaf),
                            when(is_linked, own(0)),
                            id(raw.core),
                            own(1),
                            instant(raw.start_ns),
                            duration(raw.end_ns - raw.start_ns),
                            when(is_linked, duration(raw.schedule_wait_ns)),
                            when(is_linked, duration(raw.wait_ns - raw.schedule_wait_ns)),
                            duration(raw.wait_ns),
                            duration(raw.sync_wait_ns),
                            when(is_linked || is_critical, either(no_or_yes, is_critical))};
    std::copy(fields.begin(), fields.end(), cells_.begin());
    set_metrics(fields.size(), raw.metrics);
    return cells_;
}

void TaskTable::set_metrics(std::size_t first, const double* metrics) {
    for (std::size_t i = first; i < cells_.size(); ++i) {
        const bool is_whole = columns_[i].type == NPUPIPE_CELL_INTEGER;
        const double value = metrics == nullptr ? NAN : metrics[i - first];
        if (!(std::abs(value) < (is_whole ? 0x1p63 : HUGE_VAL))) {
            cells_[i] = {};
        } else {
            cells_[i] = is_whole ? npupipe_cell{NPUPIPE_CELL_INTEGER, {.integer = std::llround(value)}}
                                 : npupipe_cell{NPUPIPE_CELL_REAL, {.real = value}};
        }
    }
}

npupipe_cell TaskTable::own(std::size_t index, std::size_t skipped) {
    auto& [bytes, kept] = texts_[index];
    kept = {bytes.c_str() + skipped, static_cast<std::uint32_t>(bytes.size() - skipped), 0};
    return text_cell(&kept);
}

}  // namespace npupipe
