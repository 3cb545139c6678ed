// The `jsonl` sink: every record as one JSON object on a line of its own.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "output/folder.hpp"
#include "output/json_writer.hpp"
#include "output/profile_facts.hpp"
#include "support/columns.hpp"

namespace npupipe::jsonl {
namespace {

using output::key_of;

/// The keys of a table's columns are their headers. Times are ns here, whatever unit their column has in a CSV file.
std::vector<std::string> keys_of(Table table) {
    std::vector<std::string> keys;
    keys.reserve(table.column_count());
    std::map<std::string_view, int> uses;
    for (std::size_t i = 0; i < table.column_count(); ++i) {
        const Column column = table.declared(i);
        const auto [name, unit] = split_header(column.header());
        // An object cannot repeat a key, as step_trace does its last two columns.
        const int use = ++uses[column.header()];
        const std::string count = use == 1 ? "" : std::to_string(use) + ". ";
        const bool names_its_unit = column.is_time() && unit == column.unit();
        keys.push_back(key_of(count + (names_its_unit ? std::string{name} + "(ns)" : std::string{column.header()})));
    }
    return keys;
}

class JsonlSink final : public Sink {
public:
    static constexpr const char* help = "Writes every record to records.jsonl, as one JSON object a line.";
    static constexpr const char* output_files = "records.jsonl";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};

    explicit JsonlSink(const Options& options) : folder_{options[dir]}, file_{folder_.create("records.jsonl")} {}

    void on_capture(Capture capture) override {
        const npupipe_capture& raw = capture.raw();
        begin_line(R"("capture")");
        json_.text(R"("chip":)", raw.chip);
        if (raw.start_ns != 0) json_.instant(R"("start_ns":)", raw.start_ns);
        json_.id(R"("process":)", raw.process);
        json_.id(R"("rank":)", raw.rank);
        json_.number(R"("level":)", raw.level);
        json_.numbers(R"("devices":)", capture.devices());
        write_events(R"("cube_events":)", raw.cube_events);
        write_events(R"("vector_events":)", raw.vector_events);
        if (!capture.metrics().empty()) adopt_metrics(capture.metrics());
        output::write_form(json_, capture);
        has_timeline_ = !capture.has(NPUPIPE_CAPTURE_NO_TIMELINE);
        end_line();
    }

    // Flattened, so that the length of each key is a constant.
    [[gnu::flatten]] void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) {
            begin_line(R"("task")");
            write_identity(task);
            write_launch(task);
            write_operator(task);
            if (task.raw().communication != nullptr) write_communication(*task.raw().communication);
            if (task.raw().framework != nullptr) write_framework(*task.raw().framework);
            if (task.raw().metrics != nullptr) write_metrics(task.raw().metrics);
            if (task.raw().pmu != nullptr) write_pmu(*task.raw().pmu);
            end_line();
        }
    }

    [[gnu::flatten]] void on_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            begin_line(R"("span")");
            write_span(span.raw());
            end_line();
        }
    }

    void on_framework_spans(Batch<Span> spans) override {
        for (const Span span : spans) {
            begin_line(R"("framework_span")");
            write_span(span.raw());
            if (span.raw().detail != nullptr) write_detail(*span.raw().detail, span.level());
            end_line();
        }
    }

    void on_core_tasks(Batch<CoreTask> tasks) override {
        for (const CoreTask task : tasks) {
            begin_line(R"("core_task")");
            write_core_task(task);
            if (task.has(NPUPIPE_CORE_TASK_LINKED)) write_links(task);
            if (task.has(NPUPIPE_CORE_TASK_TIMED)) write_core_run(task);
            end_line();
        }
    }

    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) {
            const npupipe_loss& raw = loss.raw();
            begin_line(R"("loss")");
            json_.text(R"("reason":)", raw.reason);
            json_.literal(R"("severity":)", loss.is_lost() ? R"("lost")" : R"("doubted")");
            json_.number(R"("count":)", raw.count);
            json_.id(R"("device":)", raw.device);
            if (raw.start_ns != 0) write_times(raw.start_ns, raw.end_ns);
            json_.text(R"("summary":)", raw.summary);
            json_.text(R"("advice":)", raw.advice);
            json_.text(R"("detail":)", raw.detail);
            end_line();
        }
    }

    void on_table(Table table) override {
        const std::vector<std::string> keys = keys_of(table);
        for (std::size_t row = 0; row < table.row_count(); ++row) {
            begin_line(R"("table")");
            json_.text(R"("table":)", table.raw().name);
            json_.open(R"("row":)", '{');
            for (std::size_t i = 0; i < keys.size(); ++i) write_cell(keys[i], table.declared(i), table.row(row)[i]);
            json_.close('}');
            end_line();
        }
    }

    void flush() override { folder_.flush(); }
    void finish(Ending /*ending*/) override { folder_.close(); }

private:
    struct MetricColumn {
        std::string key;
        std::uint32_t style;
    };

    void begin_line(std::string_view kind) {
        json_.open("", '{');
        json_.literal(R"("kind":)", kind);
    }

    void end_line() {
        json_.close('}');
        file_.append(json_.take());
        file_.append("\n");
    }

    void write_times(std::int64_t start_ns, std::int64_t end_ns) {
        json_.instant(R"("start_ns":)", start_ns);
        json_.instant(R"("end_ns":)", end_ns);
    }

    void write_events(std::string_view key, std::span<const std::uint16_t> events) {
        const bool any = std::any_of(events.begin(), events.end(), [](std::uint16_t event) { return event != 0; });
        if (any) json_.numbers(key, events);
    }

    void adopt_metrics(Batch<Metric> metrics) {
        metrics_.clear();
        json_.open(R"("metrics":)", '[');
        for (const Metric metric : metrics) {
            json_.text("", metric.raw().name);
            metrics_.push_back({key_of(metric.name()), metric.raw().style});
        }
        json_.close(']');
    }

    void write_identity(Task task) {
        const npupipe_task& raw = task.raw();
        json_.text(R"("name":)", task.raw_name());
        json_.text(R"("type":)", raw.type);
        has_timeline_ ? write_times(raw.start_ns, raw.end_ns)
                      : json_.integer(R"("duration_ns":)", task.duration().count());
        json_.number(R"("device":)", raw.device);
        json_.id(R"("stream":)", raw.stream);
        json_.id(R"("task_id":)", raw.task_id);
        json_.id(R"("context":)", raw.context);
        json_.flag(R"("primary":)", task.has(NPUPIPE_TASK_PRIMARY));
        json_.flag(R"("operator":)", task.has(NPUPIPE_TASK_OPERATOR));
        json_.flag(R"("xpu":)", task.has(NPUPIPE_TASK_XPU));
        json_.flag(R"("collective":)", task.has(NPUPIPE_TASK_COLLECTIVE));
        json_.flag(R"("counters_doubted":)", task.has(NPUPIPE_TASK_COUNTERS_DOUBTED));
        json_.text(R"("device_type":)", raw.device_type);
    }

    void write_launch(Task task) {
        const npupipe_task& raw = task.raw();
        json_.text(R"("host_type":)", raw.host_type);
        json_.text(R"("kernel_name":)", raw.kernel_name);
        // A launch may be far from its task's start, and would only displace the digits that `instant` remembers.
        if (raw.launch_ns != 0) json_.integer(R"("launch_ns":)", raw.launch_ns);
        if (raw.clock_offset_ns != 0) json_.integer(R"("clock_offset_ns":)", raw.clock_offset_ns);
        if (raw.correlation_id != 0) json_.number(R"("correlation_id":)", raw.correlation_id);
        json_.id(R"("thread":)", raw.thread);
        json_.id(R"("model":)", raw.model);
        if (raw.replay != 0) json_.number(R"("replay":)", raw.replay);
        if (raw.copy_direction == nullptr) return;
        json_.number(R"("copy_bytes":)", raw.copy_bytes);
        json_.text(R"("copy_direction":)", raw.copy_direction);
    }

    void write_operator(Task task) {
        const npupipe_task& raw = task.raw();
        json_.text(R"("op_name":)", raw.op_name);
        json_.text(R"("op_type":)", raw.op_type);
        json_.text(R"("core_type":)", raw.core_type);
        if (raw.block_count != 0) json_.number(R"("block_count":)", raw.block_count);
        if (raw.mix_block_count != 0) json_.number(R"("mix_block_count":)", raw.mix_block_count);
        if (task.has(NPUPIPE_TASK_DETAILED)) {
            json_.boolean(R"("dynamic":)", task.has(NPUPIPE_TASK_DYNAMIC));
            json_.boolean(R"("hf32":)", task.has(NPUPIPE_TASK_HF32));
        }
        json_.text(R"("attributes":)", raw.attributes);
        write_tensors(R"("inputs":)", task.tensors(), false);
        write_tensors(R"("outputs":)", task.tensors(), true);
    }

    void write_communication(const npupipe_communication& raw) {
        json_.open(R"("communication":)", '{');
        json_.text(R"("name":)", raw.name);
        json_.text(R"("group":)", raw.group);
        json_.text(R"("data_type":)", raw.data_type);
        json_.text(R"("algorithm":)", raw.algorithm);
        if (raw.elements != 0) json_.number(R"("elements":)", raw.elements);
        json_.text(R"("link":)", raw.link);
        json_.text(R"("transport":)", raw.transport);
        if (raw.bytes != 0) json_.number(R"("bytes":)", raw.bytes);
        json_.id(R"("local_rank":)", raw.local_rank);
        json_.id(R"("remote_rank":)", raw.remote_rank);
        json_.id(R"("rank_count":)", raw.rank_count);
        json_.id(R"("plane":)", raw.plane);
        json_.flag(R"("master":)", raw.is_master != 0);
        json_.close('}');
    }

    void write_span(const npupipe_span& raw) {
        json_.text(R"("name":)", raw.name);
        json_.text(R"("level":)", raw.level);
        json_.text(R"("item":)", raw.item);
        write_times(raw.start_ns, raw.end_ns);
        json_.id(R"("thread":)", raw.thread);
        json_.id(R"("model":)", raw.model);
        json_.number(R"("correlation_id":)", raw.correlation_id);
    }

    void write_detail(const npupipe_framework_detail& raw, std::string_view level) {
        if (level == "queue" || level == "python") json_.number(R"("id":)", raw.id);
        if (level == "python") json_.number(R"("parent_id":)", raw.parent_id);
        if (level == "queue" || level == "python" || level == "gc") return;
        json_.text(R"("input_types":)", raw.input_types);
        json_.text(R"("input_shapes":)", raw.input_shapes);
        json_.text(R"("call_stack":)", raw.call_stack);
        json_.text(R"("module_hierarchy":)", raw.module_hierarchy);
        if (raw.sequence >= 0) json_.integer(R"("sequence":)", raw.sequence);
    }

    void write_framework(const npupipe_framework& raw) {
        json_.id(R"("step":)", raw.step);
        if (raw.op_name == nullptr) return;
        json_.open(R"("framework":)", '{');
        json_.text(R"("op_name":)", raw.op_name);
        if (raw.op_id != 0) json_.number(R"("op_id":)", raw.op_id);
        json_.text(R"("input_shapes":)", raw.input_shapes);
        json_.text(R"("call_stack":)", raw.call_stack);
        json_.close('}');
    }

    void write_tensors(std::string_view key, Batch<Tensor> tensors, bool outputs) {
        const auto wanted = [outputs](Tensor tensor) { return tensor.is_output() == outputs; };
        if (std::none_of(tensors.begin(), tensors.end(), wanted)) return;
        json_.open(key, '[');
        for (const Tensor tensor : tensors) {
            if (!wanted(tensor)) continue;
            json_.open("", '{');
            json_.numbers(R"("shape":)", tensor.shape());
            json_.text(R"("data_type":)", tensor.raw().data_type);
            json_.text(R"("format":)", tensor.raw().format);
            json_.close('}');
        }
        json_.close(']');
    }

    void write_metrics(const double* values) {
        json_.open(R"("metrics":)", '{');
        for (const MetricColumn& column : metrics_) json_.metric(column.key, *values++, column.style);
        json_.close('}');
    }

    void write_pmu(const npupipe_pmu& pmu) {
        json_.open(R"("pmu":)", '{');
        if (pmu.frequency_mhz != 0) json_.number(R"("frequency_mhz":)", pmu.frequency_mhz);
        json_.flag(R"("overflowed":)", pmu.overflowed != 0);
        write_counters(R"("cube":)", pmu.cube);
        write_counters(R"("vector":)", pmu.vector);
        write_blocks(R"("cube_blocks":)", pmu.cube_blocks);
        write_blocks(R"("vector_blocks":)", pmu.vector_blocks);
        json_.close('}');
    }

    void write_blocks(std::string_view key, const npupipe_blocks& blocks) {
        if (blocks.count == 0) return;
        json_.open(key, '{');
        json_.number(R"("count":)", blocks.count);
        json_.number(R"("cycles":)", blocks.cycles);
        json_.number(R"("most_cycles":)", blocks.most_cycles);
        json_.close('}');
    }

    void write_counters(std::string_view key, const npupipe_counters& counters) {
        if (counters.records == 0) return;
        json_.open(key, '{');
        json_.number(R"("cycles":)", counters.cycles);
        json_.numbers<std::uint64_t>(R"("values":)", counters.values);
        json_.integer(R"("elapsed_ns":)", counters.elapsed_ns);
        json_.number(R"("records":)", counters.records);
        json_.flag(R"("main":)", counters.is_main != 0);
        json_.close('}');
    }

    void write_core_task(CoreTask task) {
        const npupipe_core_task& raw = task.raw();
        json_.number(R"("id":)", raw.id);
        json_.string(R"("core_type":)", task.core_type());
        write_times(raw.start_ns, raw.end_ns);
        json_.flag(R"("anchored":)", task.has(NPUPIPE_CORE_TASK_ANCHORED));
        json_.number(R"("device":)", raw.device);
        json_.id(R"("core":)", raw.core);
        json_.number(R"("round":)", raw.round);
        json_.number(R"("device_task":)", raw.device_task);
        json_.number(R"("task_id":)", raw.task_id);
        json_.id(R"("leaf":)", raw.leaf);
        json_.flag(R"("critical":)", task.has(NPUPIPE_CORE_TASK_CRITICAL));
    }

    void write_links(CoreTask task) {
        json_.number(R"("leaf_hash":)", task.raw().leaf_hash);
        json_.id(R"("wrap":)", task.raw().wrap);
        json_.integer(R"("ready_ns":)", task.raw().ready_ns);
        json_.integer(R"("schedule_wait_ns":)", task.raw().schedule_wait_ns);
        json_.numbers(R"("successors":)", task.successors());
    }

    void write_core_run(CoreTask task) {
        const npupipe_core_task& raw = task.raw();
        json_.integer(R"("wait_ns":)", raw.wait_ns);
        if (!task.syncs().empty()) {
            json_.integer(R"("sync_wait_ns":)", raw.sync_wait_ns);
            json_.open(R"("syncs":)", '[');
            for (const npupipe_sync& sync : task.syncs()) {
                json_.open("", '{');
                json_.literal(R"("type":)", sync.is_wait != 0 ? R"("wait")" : R"("set")");
                json_.number(R"("index":)", sync.index);
                json_.instant(R"("time_ns":)", sync.time_ns);
                json_.close('}');
            }
            json_.close(']');
        }
        if (raw.counters != nullptr) write_counters(R"("counters":)", *raw.counters);
        if (raw.metrics == nullptr) return;
        json_.open(R"("metrics":)", '{');
        const double* value = raw.metrics;
        for (const Metric column : task.metric_columns())
            json_.metric(key_of(column.name()), *value++, column.raw().style);
        json_.close('}');
    }

    void write_cell(std::string_view key, Column column, const npupipe_cell& cell) {
        const char* word = cell.type == NPUPIPE_CELL_EMPTY ? column.raw().when_empty : nullptr;
        word != nullptr ? json_.string(key, word) : json_.cell(key, cell);
    }

    output::Folder folder_;
    output::File& file_;
    output::JsonWriter json_;
    std::vector<MetricColumn> metrics_;
    bool has_timeline_ = true;
};

}  // namespace
}  // namespace npupipe::jsonl

NPUPIPE_SINK(npupipe::jsonl::JsonlSink, "jsonl", npupipe::jsonl::JsonlSink::dir)
