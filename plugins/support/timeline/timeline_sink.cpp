#include "timeline/timeline_sink.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

#include "timeline/table_notes.hpp"

namespace npupipe::timeline {
namespace {

/// Where a task is drawn, and as what.
struct Role {
    TrackKey track;
    Text category;
    Text name;
    bool has_arrow = true;
};

/// A stream's track has exactly the rows of task_time.csv, so that no sum over it counts a task twice.
Role role_of(Task task) {
    const npupipe_task& raw = task.raw();
    const auto on = [&](const TrackKind& kind) { return TrackKey{&kind, raw.device, raw.stream}; };
    // On a GPU a collective is a kernel, and so a row of task_time.csv.
    if (task.has(NPUPIPE_TASK_COLLECTIVE) && !task.has(NPUPIPE_TASK_PRIMARY)) {
        const std::string_view group = raw.communication != nullptr ? to_string_view(raw.communication->group) : "";
        return {{&kinds::collectives, raw.device, NPUPIPE_NONE, group.empty() ? "N/A" : group},
                "collective",
                task.raw_name()};
    }
    if (task.has(NPUPIPE_TASK_XPU)) return {on(kinds::xpu_stream), "xpu_task", task.raw_name()};
    if (task.has(NPUPIPE_TASK_PRIMARY)) return {on(kinds::stream), "task", task.raw_name()};
    if (task.context()) return {on(kinds::subtasks), "subtask", task.raw_name(), task.has(NPUPIPE_TASK_OPERATOR)};
    return {on(kinds::outer_tasks), "outer_task", raw.device_type != nullptr ? raw.device_type : raw.type, false};
}

/// The time of a corrupt record can be years off, and would stretch the timeline that far.
Note note_of(Loss loss, Interval plausible) {
    const auto known = [&](std::int64_t ns) { return ns >= plausible.start_ns && ns <= plausible.end_ns ? ns : 0; };
    const std::int64_t first_ns = known(loss.raw().start_ns);
    const std::int64_t last_ns = known(loss.raw().end_ns);
    const std::int64_t start_ns = first_ns != 0 ? first_ns : last_ns;
    Note note{{.kind = loss.is_lost() ? &kinds::lost : &kinds::doubted,
               .device = loss.raw().device,
               .time = Interval::valid(start_ns, std::max(start_ns, last_ns)),
               .category = "loss"}};
    note.name = std::to_string(loss.count()) + ' ' + std::string{loss.summary()};
    const auto add = [&](Text name, std::string_view text) {
        if (!text.empty()) note.details.push_back({text_argument(name, {}), spell(text, 1 << 10)});
    };
    add("reason", loss.reason());
    add("advice", loss.advice());
    add("detail", loss.detail());
    if (start_ns == 0) add("time", "unknown");
    return note;
}

std::size_t text_size(const Note& note) {
    std::size_t size = note.label.size() + note.name.size();
    for (const Note::Detail& detail : note.details) size += detail.text.size();
    return size;
}

}  // namespace

TimelineSink::TimelineSink(std::unique_ptr<Writer> writer, const Options& options)
    : writer_{std::move(writer)}, tables_{options[dir]} {}

void TimelineSink::on_capture(Capture capture) {
    if (capture.raw().start_ns > 0) earliest_ns_ = std::min(earliest_ns_, capture.raw().start_ns);
    arguments_.adopt(capture);
    writer_->describe(capture);
    if (capture.has(NPUPIPE_CAPTURE_GPU)) tracks_.name_for_gpu();
    if (capture.has(NPUPIPE_CAPTURE_IMPORTED)) spans_.expect_framework();
    has_timeline_ = !capture.has(NPUPIPE_CAPTURE_NO_TIMELINE);
    if (!has_timeline_ || capture.has(NPUPIPE_CAPTURE_NO_TASKS)) {
        losses_.push_back({{.kind = &kinds::doubted, .category = "loss"}});
        losses_.back().name = has_timeline_ ? "This profile has only totals and collectives, so no kernel is drawn"
                                            : "This profile has no usable start times, so no task is drawn";
    }
    if (!capture.has(NPUPIPE_CAPTURE_THINNED) && !capture.has(NPUPIPE_CAPTURE_NO_TASKS) && !overlap_) {
        overlap_.emplace(
            [this](std::uint32_t device, OverlapStretches::Type type, std::int64_t start_ns, std::int64_t end_ns) {
                draw_overlap(device, type, {start_ns, end_ns});
            });
    }

    constexpr std::int64_t margin_ns = 1'000'000'000;
    const npupipe_capture& raw = capture.raw();
    plausible_ = {raw.start_ns - margin_ns, raw.end_ns > raw.start_ns ? raw.end_ns + margin_ns : INT64_MAX};
    has_frequencies_ = raw.frequency_count > 0;
    for (const npupipe_frequency& change : std::span{raw.frequencies, raw.frequency_count}) {
        if (change.time_ns > plausible_.end_ns) continue;
        sample_frequency(change.device, std::max(change.time_ns, raw.start_ns), change.mhz);
    }
}

[[gnu::flatten]] void TimelineSink::on_tasks(Batch<Task> tasks) {
    if (!has_timeline_) return;
    for (const Task task : tasks) draw(task);
}

[[gnu::flatten]] void TimelineSink::on_spans(Batch<Span> spans) {
    for (const Span span : spans) {
        earliest_ns_ = std::min(earliest_ns_, span.raw().start_ns);
        spans_.add(span);
    }
}

void TimelineSink::on_framework_spans(Batch<Span> spans) {
    for (const Span span : spans) {
        earliest_ns_ = std::min(earliest_ns_, span.raw().start_ns);
        framework_.add(span);
    }
}

void TimelineSink::on_core_tasks(Batch<CoreTask> tasks) {
    for (const CoreTask task : tasks) {
        earliest_ns_ = std::min(earliest_ns_, task.raw().start_ns);
        swimlanes_.add(task);
    }
}

void TimelineSink::on_losses(Batch<Loss> losses) {
    for (const Loss loss : losses) {
        losses_.push_back(note_of(loss, plausible_));
        if (losses_.size() == max_sorted_notes) draw_losses();
    }
}

void TimelineSink::on_table(Table table) { note_table(table, tables_); }

void TimelineSink::flush() {
    draw_held();
    writer_->flush();
}

void TimelineSink::finish(Ending ending) {
    if (overlap_) overlap_->finish();
    draw_held();
    writer_->finish(ending);
}

void TimelineSink::draw(Task task) {
    const Interval time =
        Interval::valid(task.host_start().time_since_epoch().count(), task.host_end().time_since_epoch().count());
    earliest_ns_ = std::min(earliest_ns_, time.start_ns);
    const Role role = role_of(task);
    std::array<std::uint64_t, 2> arrows{};
    if (role.has_arrow && task.launch()) arrows[0] = start_arrow(task, time);
    // A collective stands for those of its tasks that are no kernels.
    const bool is_part = task.raw().communication != nullptr && !task.has(NPUPIPE_TASK_OPERATOR);
    if (role.has_arrow && !is_part && task.raw().framework != nullptr) {
        // An imported profile's operators are among its other spans.
        arrows[1] = spans_.start_operator_arrow(task.raw().framework->op_id, time.start_ns);
        if (arrows[1] == 0) arrows[1] = framework_.start_arrow(task, time.start_ns);
    }
    const auto* const last_arrow = std::remove(arrows.data(), arrows.data() + arrows.size(), 0);
    writer_->write({.lane = tracks_.place_by_start(role.track, time),
                    .start_ns = time.start_ns,
                    .end_ns = time.end_ns,
                    .category = role.category,
                    .name = role.name,
                    .arguments = arguments_.of(task, role.name),
                    .arriving = {arrows.data(), last_arrow}});
    if (task.has(NPUPIPE_TASK_XPU)) return;
    clocks_.observe(task);
    if (overlap_) {
        npupipe_task on_host = task.raw();
        on_host.start_ns = time.start_ns;
        on_host.end_ns = time.end_ns;
        overlap_->add(Task{on_host});
    }
    const npupipe_pmu* pmu = task.raw().pmu;
    if (pmu != nullptr && !has_frequencies_) sample_frequency(task.device(), time.end_ns, pmu->frequency_mhz);
}

std::uint64_t TimelineSink::start_arrow(Task task, Interval time) {
    const std::uint64_t arrow = spans_.start_arrow(task, time.start_ns);
    if (arrow != 0) return arrow;
    if (backward_arrows_++ == 0) backward_time_ = time;
    backward_time_ = {std::min(backward_time_.start_ns, time.start_ns), std::max(backward_time_.end_ns, time.end_ns)};
    return 0;
}

void TimelineSink::draw_overlap(std::uint32_t device, OverlapStretches::Type type, Interval time) {
    constexpr std::array<Text, 4> names{"Computing", "Communication", "Communication(Not Overlapped)", "Free"};
    const Text name = names[static_cast<std::size_t>(type)];
    // Stretches of one type never overlap, but the first free one comes last.
    writer_->write({.lane = tracks_.first_lane({.kind = &kinds::overlap, .device = device, .label = name.bytes()}),
                    .start_ns = time.start_ns,
                    .end_ns = time.end_ns,
                    .category = "overlap",
                    .name = name});
}

void TimelineSink::sample_frequency(std::uint32_t device, std::int64_t time_ns, std::uint32_t mhz) {
    if (mhz == 0 || std::exchange(frequencies_mhz_[device], mhz) == mhz) return;
    tracks_.sample({&kinds::frequency, device}, time_ns, mhz);
}

void TimelineSink::draw_held() {
    spans_.write_all();
    framework_.write_all();
    swimlanes_.write_all();
    draw_tables();
    if (backward_arrows_ != 0) {
        losses_.push_back({{.kind = &kinds::doubted, .time = backward_time_, .category = "loss"}});
        losses_.back().name =
            std::to_string(std::exchange(backward_arrows_, 0)) + " tasks start before their launch, and have no arrow";
    }
    draw_losses();
}

/// Keeps the later half of what it has sorted for the next round, so that rows which are nearly in order end up so.
void TimelineSink::draw_tables() {
    std::vector<Note> notes;
    std::size_t bytes = 0;
    while (!tables_.empty()) {
        Note::Fixed& fixed = notes.emplace_back(tables_.take()).fixed;
        if (fixed.is_on_device_clock) {
            const std::int64_t offset_ns = clocks_.offset_at(fixed.device, fixed.time.start_ns);
            fixed.time = Interval::valid(fixed.time.start_ns - offset_ns, fixed.time.end_ns - offset_ns);
        }
        bytes += text_size(notes.back());
        if (!tables_.empty() && notes.size() < max_sorted_notes && bytes < max_sorted_bytes) continue;

        std::stable_sort(notes.begin(), notes.end(), [](const Note& a, const Note& b) {
            return std::tie(a.fixed.time.start_ns, b.fixed.time.end_ns) <
                   std::tie(b.fixed.time.start_ns, a.fixed.time.end_ns);
        });
        const auto kept = notes.end() - static_cast<std::ptrdiff_t>(tables_.empty() ? 0 : notes.size() / 2);
        for (auto note = notes.begin(); note != kept; ++note) {
            bytes -= text_size(*note);
            draw(*note);
        }
        notes.erase(notes.begin(), kept);
    }
}

void TimelineSink::draw_losses() {
    std::sort(losses_.begin(), losses_.end(), [](const Note& a, const Note& b) {
        return std::tie(a.fixed.time.start_ns, a.fixed.time.end_ns, a.fixed.device, a.name) <
               std::tie(b.fixed.time.start_ns, b.fixed.time.end_ns, b.fixed.device, b.name);
    });
    for (Note& loss : losses_) {
        // One of unknown time goes at the start, where it does not stretch the timeline back to 1970.
        Interval& time = loss.fixed.time;
        if (time.start_ns == 0 && earliest_ns_ != INT64_MAX) time = Interval::valid(earliest_ns_, time.end_ns);
        draw(loss);
    }
    losses_.clear();
}

void TimelineSink::draw(const Note& note) {
    const Note::Fixed& fixed = note.fixed;
    const TrackKey track{fixed.kind, fixed.device, fixed.number, note.label};
    if (!fixed.kind->unit.empty())
        return tracks_.sample({fixed.kind, fixed.device, fixed.number, note.label, note.name}, fixed.time.start_ns,
                              fixed.value);

    std::vector<Argument> arguments;
    arguments.reserve(note.details.size());
    for (const Note::Detail& detail : note.details)
        arguments.emplace_back(detail.argument).text = Text::passing(detail.text);
    writer_->write({.lane = tracks_.place_by_start(track, fixed.time),
                    .start_ns = fixed.time.start_ns,
                    .end_ns = fixed.time.end_ns,
                    .category = fixed.category,
                    .name = Text::passing(note.name),
                    .arguments = arguments,
                    .is_instant = fixed.time.start_ns == fixed.time.end_ns});
}

}  // namespace npupipe::timeline
