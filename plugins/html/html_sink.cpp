// The `html` sink: one page that needs no network, with its data inside as JSON.
#include <fmt/core.h>
#include <npupipe/sink.hpp>

#include <cstdint>
#include <string>

#include "html/json.hpp"
#include "html/losses.hpp"
#include "html/overview.hpp"
#include "html/page.hpp"
#include "html/tables.hpp"
#include "output/folder.hpp"

namespace npupipe::html {
namespace {

constexpr std::size_t max_heading_bytes = 6 * max_text_bytes + 2'000;
static_assert(max_page_bytes + max_heading_bytes + std::max(Overview::max_bytes, Tables::max_bytes(true)) +
                  Tables::max_bytes(false) + Losses::max_bytes <
              5'000'000);

/// The rows of task_time.csv, xpu_task_time.csv or core_tasks.csv.
struct TaskTotal {
    std::uint64_t count = 0;
    std::uint64_t ns = 0;

    void add(Duration duration) {
        ++count;
        ns += duration.count();
    }
    std::string json() const { return fmt::format(R"({{"count":{},"time":{}}})", count, ns); }
};

class HtmlSink final : public Sink {
public:
    static constexpr const char* help = "Writes report.html, one page with the findings, a timeline and the tables.";
    static constexpr const char* output_files = "report.html";
    static constexpr Option dir{"dir", required<std::string_view>, "The folder to write to; it is created if need be"};

    explicit HtmlSink(const Options& options) : folder_{options[dir]}, file_{folder_.create("report.html")} {}

    void on_capture(Capture capture) override {
        has_records_ = true;
        const npupipe_capture& raw = capture.raw();
        capture_ =
            fmt::format(R"({{"chip":{},"start":{},"process":{},"rank":{},"level":{},"devices":{},"metrics":{}}})",
                        quote(capture.chip()), raw.start_ns == 0 ? "null" : spell_instant(raw.start_ns),
                        spell_id(raw.process), spell_id(raw.rank), raw.level, raw.device_count, raw.metric_count);
    }

    void on_tasks(Batch<Task> tasks) override {
        has_records_ = true;
        for (const Task task : tasks) {
            overview_.add(task);
            if (task.has(NPUPIPE_TASK_PRIMARY)) (task.has(NPUPIPE_TASK_XPU) ? xpu_tasks_ : tasks_).add(task.duration());
        }
    }

    void on_spans(Batch<Span> /*spans*/) override { has_records_ = true; }
    void on_core_tasks(Batch<CoreTask> tasks) override {
        has_records_ = true;
        for (const CoreTask task : tasks) {
            if (task.has(NPUPIPE_CORE_TASK_TIMED)) core_tasks_.add(task.duration());
        }
    }
    void on_losses(Batch<Loss> losses) override {
        for (const Loss loss : losses) losses_.add(loss);
    }
    void on_table(Table table) override { tables_.add(table); }

    void finish(Ending ending) override {
        file_.append(page_before_data);
        file_.append(fmt::format(R"({{"capture":{},"has_records":{},"cut_short":{},"tasks":{},"xpu_tasks":{})",
                                 capture_, has_records_ || tables_.has_cluster(), ending == Ending::cut_short,
                                 tasks_.json(), xpu_tasks_.json()));
        append_member("core_tasks", core_tasks_.json());
        append_member("losses", losses_.json());
        append_member("tables", tables_.json());
        append_member("overview", tables_.has_cluster() ? Overview{}.finish() : overview_.finish());
        file_.append("}");
        file_.append(page_after_data);
        folder_.close();
    }

private:
    void append_member(std::string_view key, std::string_view json) {
        file_.append(fmt::format(",\n\"{}\":", key));
        // In pieces, so that the file's buffer need not grow to hold it.
        constexpr std::size_t piece = 64 << 10;
        for (std::size_t at = 0; at < json.size(); at += piece) file_.append(json.substr(at, piece));
    }

    output::Folder folder_;
    output::File& file_;
    std::string capture_ = "null";
    /// Losses travel with the other records. A sink that gets only tables cannot tell that there were none.
    bool has_records_ = false;
    TaskTotal tasks_;
    TaskTotal xpu_tasks_;
    TaskTotal core_tasks_;
    Losses losses_;
    Tables tables_;
    Overview overview_;
};

}  // namespace
}  // namespace npupipe::html

NPUPIPE_SINK(npupipe::html::HtmlSink, "html", npupipe::html::HtmlSink::dir)
