#include "timeline/framework_spans.hpp"

#include <algorithm>

#include "timeline/arguments.hpp"

namespace npupipe::timeline {
namespace {

bool is_operator_level(std::string_view level) { return level == "torch" || level == "range" || level == "step"; }

TrackKey framework_track_of(Span span) {
    if (span.level() == "gc") return {&kinds::collections};
    return {.kind = span.level() == "python" ? &kinds::python_thread : &kinds::framework_thread,
            .number = span.thread()};
}

}  // namespace

/// The names are those of torch_npu's timeline, or else of its operator_details.csv.
void FrameworkSpans::describe(const npupipe_framework_detail& detail, std::string_view level) {
    if (level == "queue")
        arguments_.push_back(integer_argument("correlation_id", static_cast<std::int64_t>(detail.id)));
    if (!is_operator_level(level)) return;
    const auto add_text = [&](Text name, Text text) {
        if (!text.empty()) arguments_.push_back(text_argument(name, text));
    };
    add_text("Input Dims", detail.input_shapes);
    add_text("Input type", detail.input_types);
    add_text("Call stack", detail.call_stack);
    add_text("Module Hierarchy", detail.module_hierarchy);
    if (detail.sequence >= 0) arguments_.push_back(integer_argument("Sequence number", detail.sequence));
    if (detail.device_total_ns != 0)
        arguments_.push_back(
            real_argument("Device Total Duration(us)", static_cast<double>(detail.device_total_ns) / 1000));
}

void FrameworkSpans::add(Span span) {
    const npupipe_span& raw = span.raw();
    Arrows leaving;
    if (is_operator_level(span.level())) {
        last_operator_id_ = raw.correlation_id;
        if (const auto found = awaited_.find(raw.correlation_id); found != awaited_.end()) {
            leaving = found->second.arrows;
            awaited_.erase(found);
        }
    }
    arguments_.clear();
    if (raw.detail != nullptr) describe(*raw.detail, span.level());

    const Interval time = Interval::valid(raw.start_ns, raw.end_ns);
    const TrackKey track = framework_track_of(span);
    // Its children are written, so it goes on another lane if one of them starts when it does.
    const Lane lane =
        time.start_ns == time.end_ns ? tracks_.first_lane(track) : tracks_.place_by_end(track, time, 0, 1).lane;
    writer_.write({.lane = lane,
                   .start_ns = time.start_ns,
                   .end_ns = time.end_ns,
                   .category = raw.level,
                   .name = raw.name,
                   .arguments = arguments_,
                   .leaving = leaving});
}

[[gnu::noinline]] std::uint64_t FrameworkSpans::start_arrow(Task task, std::int64_t task_start_ns) {
    const npupipe_framework* const framework = task.raw().framework;
    if (framework == nullptr || framework->op_id == 0) return 0;
    const Awaited lone{{next_arrow_, 1}, std::max<std::int64_t>(framework->call_ns, 0), framework->call_thread};
    if (lone.call_ns >= task_start_ns) return 0;

    if (framework->op_id > last_operator_id_) {
        if (awaited_.size() == max_awaited) write_all();
        const auto [found, is_new] = awaited_.try_emplace(framework->op_id, lone);
        Awaited& awaited = found->second;
        if (is_new) return std::exchange(next_arrow_, next_arrow_ + max_arrows_of_span);
        awaited.call_ns = std::min(awaited.call_ns, lone.call_ns);
        if (awaited.arrows.count < max_arrows_of_span) return awaited.arrows.first + awaited.arrows.count++;
    }
    write_instant(lone);
    return next_arrow_++;
}

void FrameworkSpans::write_all() {
    std::vector<Awaited> all;
    all.reserve(awaited_.size());
    for (const auto& [id, awaited] : awaited_) all.push_back(awaited);
    awaited_.clear();
    std::sort(all.begin(), all.end(),
              [](const Awaited& a, const Awaited& b) { return a.arrows.first < b.arrows.first; });
    for (const Awaited& awaited : all) write_instant(awaited);
}

void FrameworkSpans::write_instant(const Awaited& awaited) {
    writer_.write({.lane = tracks_.first_lane({.kind = &kinds::framework_thread, .number = awaited.thread}),
                   .start_ns = awaited.call_ns,
                   .end_ns = awaited.call_ns,
                   .category = "operator_call",
                   .name = "call",
                   .is_instant = true,
                   .leaving = awaited.arrows});
}

}  // namespace npupipe::timeline
