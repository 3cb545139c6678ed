// The `html` sink: one page that needs no network, with its data inside as JSON.
#include <npupipe/sink.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

#include "html/json.hpp"
#include "html/losses.hpp"
#include "html/overview.hpp"
#include "html/page.hpp"
#include "html/tables.hpp"
#include "output/folder.hpp"
#include "output/profile_facts.hpp"

namespace npupipe::html {
namespace {

constexpr std::size_t max_file_bytes = 3'000'000;
constexpr std::size_t max_heading_bytes = max_text_bytes * 5 * 6 + 2'000;

/// The overview gets the room that all the rest leaves.
constexpr bool leaves_room(Subject subject, std::size_t for_overview) {
    return max_page_bytes + max_heading_bytes + Tables::max_bytes(subject) + Losses::max_bytes + for_overview <=
           max_file_bytes;
}
static_assert(leaves_room(Subject::profile, Overview::least_room));
static_assert(leaves_room(Subject::several_profiles, 1'000) && leaves_room(Subject::comparison, 1'000));

/// The rows of task_time.csv, xpu_task_time.csv or core_tasks.csv.
struct TaskTotal {
    std::uint64_t count = 0;
    std::uint64_t ns = 0;

    void add(Duration duration) {
        ++count;
        ns += duration.count();
    }
    void write(PageJson& json, std::string_view key) const {
        json.open(key, '{');
        json.number(R"("count":)", count);
        json.number(R"("time":)", ns);
        json.close('}');
    }
};

class HtmlSink final : public Sink {
public:
    static constexpr const char* help = "Writes report.html, one page with the findings, a timeline and the tables.";
    static constexpr const char* output_files = "report.html";
    static constexpr Option dir{"dir", required<std::string_view>,
                                "The folder to write to; it is created if it does not exist"};
    static constexpr Option parent{"parent", "",
                                   "The path from this report to the report of the whole job, which the page links to"};

    explicit HtmlSink(const Options& options)
        : folder_{options[dir]}, file_{folder_.create("report.html")}, parent_{options[parent]} {}

    void on_capture(Capture capture) override {
        has_records_ = true;
        const npupipe_capture& raw = capture.raw();
        PageJson json;
        json.open("", '{');
        json.words(R"("chip":)", capture.chip());
        json.words(R"("device_name":)", output::device_name(capture));
        raw.start_ns == 0 ? json.literal(R"("start":)", "null") : json.digits(R"("start":)", raw.start_ns);
        json.id_or_null(R"("process":)", raw.process);
        json.id_or_null(R"("rank":)", raw.rank);
        json.number(R"("level":)", raw.level);
        json.number(R"("devices":)", raw.device_count);
        json.number(R"("metrics":)", raw.metric_count);
        const Batch<Metric> metrics = capture.metrics();
        const auto is_of_a_pipe = [](Metric metric) { return metric.name().ends_with("scalar_ratio"); };
        json.flag(R"("pipes":)", std::any_of(metrics.begin(), metrics.end(), is_of_a_pipe));
        json.flag(R"("torch":)", capture.has(NPUPIPE_CAPTURE_TORCH));
        output::write_form(json, capture, quote);
        has_timeline_ = !capture.has(NPUPIPE_CAPTURE_NO_TIMELINE);
        json.close('}');
        capture_ = json.take();
    }

    void on_tasks(Batch<Task> tasks) override {
        has_records_ = true;
        for (const Task task : tasks) {
            if (has_timeline_) overview_.add(task);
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
        const bool is_of_a_profile = tables_.subject() == Subject::profile;
        PageJson json;
        json.open("", '{');
        json.literal(R"("capture":)", capture_);
        json.boolean(R"("has_records":)", has_records_ || !is_of_a_profile);
        json.words(R"("parent":)", parent_);
        json.boolean(R"("cut_short":)", ending == Ending::cut_short);
        tasks_.write(json, R"("tasks":)");
        xpu_tasks_.write(json, R"("xpu_tasks":)");
        core_tasks_.write(json, "\n\"core_tasks\":");
        json.literal("\n\"losses\":", losses_.json());
        json.literal("\n\"tables\":", tables_.json());
        json.literal("\n\"step_groups\":", tables_.step_groups());
        constexpr std::string_view key = "\n\"overview\":";
        const std::size_t used = page_before_data.size() + json.size() + key.size() + 2 + page_after_data.size();
        const std::size_t room = std::max(max_file_bytes - std::min(used, max_file_bytes), Overview::least_room);
        json.literal(key, is_of_a_profile ? overview_.finish(room) : Overview{}.finish(room));
        json.close('}');
        file_.append(page_before_data);
        file_.append(json.take());
        file_.append(page_after_data);
        folder_.close();
    }

private:
    output::Folder folder_;
    output::File& file_;
    std::string parent_;
    std::string capture_ = "null";
    /// Losses travel with the other records. A sink that gets only tables cannot tell that there were none.
    bool has_records_ = false;
    bool has_timeline_ = true;
    TaskTotal tasks_;
    TaskTotal xpu_tasks_;
    TaskTotal core_tasks_;
    Losses losses_;
    Tables tables_;
    Overview overview_;
};

}  // namespace
}  // namespace npupipe::html

NPUPIPE_SINK(npupipe::html::HtmlSink, "html", npupipe::html::HtmlSink::dir, npupipe::html::HtmlSink::parent)
