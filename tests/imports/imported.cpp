#include "imports/imported.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cmath>
#include <span>

#include "support/balance.hpp"

namespace npupipe::test {
namespace {

std::string string_of(const npupipe_text* text) { return text == nullptr ? "" : std::string{text->data, text->size}; }

std::string string_of(const npupipe_cell& cell) {
    if (cell.type == NPUPIPE_CELL_EMPTY) return "";
    if (cell.type == NPUPIPE_CELL_TEXT) return string_of(cell.value.text);
    return cell.type == NPUPIPE_CELL_REAL ? fmt::format("{}", cell.value.real) : std::to_string(cell.value.integer);
}

class Keeper final : public Sink {
public:
    explicit Keeper(Imported& seen) : seen_{seen} {}

    void on_capture(Capture capture) override {
        const npupipe_capture& raw = seen_.capture = capture.raw();
        seen_.chip = string_of(raw.chip);
        seen_.devices.assign(raw.devices, raw.devices + raw.device_count);
        for (const npupipe_metric& metric : std::span{raw.metrics, raw.metric_count})
            metrics_.push_back(string_of(metric.name));
    }

    void on_tasks(Batch<Task> tasks) override {
        for (const Task task : tasks) keep(task.raw());
    }

    void on_spans(Batch<Span> spans) override {
        for (const Span span : spans)
            seen_.spans.push_back({span.raw(), string_of(span.raw().level), string_of(span.raw().name)});
    }

    void on_table(Table table) override {
        const npupipe_table& raw = table.raw();
        std::vector<SeenRow>& rows = seen_.tables[string_of(raw.name)];
        for (std::size_t i = 0; i < std::size_t{raw.row_count} * raw.column_count; ++i) {
            if (i % raw.column_count == 0) rows.emplace_back();
            rows.back().cells[raw.declared[i % raw.column_count].id] = string_of(raw.cells[i]);
        }
    }

private:
    void keep(const npupipe_task& raw) {
        SeenTask task{raw, string_of(raw.op_name), string_of(raw.type), string_of(raw.op_type)};
        for (const npupipe_tensor& tensor : std::span{raw.tensors, raw.tensor_count}) {
            task.tensors += fmt::format("{}{}[{}]{} ", tensor.is_output != 0 ? "->" : "", string_of(tensor.data_type),
                                        fmt::join(std::span{tensor.shape, tensor.rank}, ","), string_of(tensor.format));
        }
        if (raw.communication != nullptr) {
            task.collective = string_of(raw.communication->name);
            task.group = string_of(raw.communication->group);
            task.link = string_of(raw.communication->link);
        }
        if (raw.framework != nullptr) {
            task.torch_op = string_of(raw.framework->op_name);
            task.torch_shapes = string_of(raw.framework->input_shapes);
            task.call_stack = string_of(raw.framework->call_stack);
            task.step = raw.framework->step;
        }
        for (std::size_t i = 0; raw.metrics != nullptr && i < metrics_.size(); ++i) {
            if (!std::isnan(raw.metrics[i])) task.metrics[metrics_[i]] = raw.metrics[i];
        }
        seen_.tasks.push_back(std::move(task));
    }

    Imported& seen_;
    std::vector<std::string> metrics_;
};

Imported run_from(Config& config, const std::string& records) {
    Imported seen;
    config.add_transform("totals", "summarize", {records})
        .add_sink("keeper", std::make_shared<Keeper>(seen), {records, "totals"});
    Pipeline pipeline{config, 2};
    pipeline.start();
    seen.report = pipeline.wait();
    if (!seen.report.errors.empty()) throw Error{seen.report.errors.front()};
    EXPECT_TRUE(is_balanced(seen.report));
    return seen;
}

}  // namespace

std::vector<std::string> Imported::lines() const {
    std::vector<std::string> all;
    for (const SeenTask& task : tasks) {
        std::string line = fmt::format("{} {} {} {} {} {} {} {} {} {}", task.name, task.op_type, task.type,
                                       task.raw.device, task.raw.stream, task.raw.start_ns, task.duration_ns(),
                                       task.step, task.raw.flags, task.tensors);
        for (const auto& [name, value] : task.metrics) line += fmt::format(" {}={}", name, value);
        all.push_back(line);
    }
    return all;
}

std::string Imported::warnings() const { return fmt::format("{}", fmt::join(report.warnings, "\n")); }

double Imported::sum(const std::string& table, const std::string& id) const {
    double total = 0;
    for (const SeenRow& row : tables.at(table)) total += row.number(id);
    return total;
}

Imported import_profile(const std::filesystem::path& path) {
    Config config;
    config.add_source("profile", "exported", {{"path", path}}).add_transform("timed", "clock", {"profile"});
    return run_from(config, "timed");
}

Imported decode_capture(const std::filesystem::path& path) {
    Config config;
    config.add_source("host", "task_track", {{"path", path}})
        .add_source("device", "soc_log", {{"path", path}})
        .add_transform("tasks", "correlate", {"host", "device"})
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"});
    return run_from(config, "ops");
}

Imported import_text(std::string_view text, const std::string& name) {
    const TempDir dir;
    return import_profile(write_file(dir / name, text));
}

std::string error_of(const std::filesystem::path& path) try {
    import_profile(path);
    return "no error";
} catch (const Error& error) {
    return error.what();
}

std::string error_of_text(std::string_view text, const std::string& name) {
    const TempDir dir;
    return error_of(write_file(dir / name, text));
}

std::string gzipped(std::string_view text) {
    std::string bytes(text.size() + 1024, '\0');
    std::size_t used = 0;
    const std::unique_ptr<archive, int (*)(archive*)> writer{archive_write_new(), archive_write_free};
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(), archive_entry_free};
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_add_filter_gzip(writer.get());
    archive_write_set_format_raw(writer.get());
    archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used);
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
    archive_write_close(writer.get());
    return bytes.substr(0, used);
}

}  // namespace npupipe::test
