#include "replay/recorder.hpp"

#include <algorithm>

#include "answers/operators.hpp"
#include "answers/point_to_point.hpp"

namespace npupipe::actors::replay {
namespace {

constexpr std::uint64_t tasks_between_marks = 1 << 9;

bool has_word(core::Name name, std::string_view word) { return core::view(name).find(word) != std::string_view::npos; }

/// The name of a task that is no kernel is looked at only when it is read back.
Work work_by_role(const TaskFacts& facts) {
    if (facts.role == Role::computing) return Work::computing;
    if (facts.role == Role::communicating) return Work::collective;
    if (facts.communication.is_transfer) return Work::transfer;
    if (facts.role == Role::communication_wait || facts.role == Role::event_wait) return Work::wait;
    if (facts.role == Role::copy) return Work::copy;
    return facts.role == Role::graph_start ? Work::graph_start : Work::other;
}

void refine_work(Task& task) {
    if (task.work == Work::collective && is_point_to_point(core::view(task.name))) task.work = Work::point_to_point;
    if (task.work == Work::other && (has_word(task.name, "RECORD") || has_word(task.name, "WRITE_VALUE")))
        task.work = Work::record;
}

}  // namespace

void TaskRecorder::begin_stretch() {
    room_ = stretch_tasks;
    next_stretch_ = 4 * std::max(next_stretch_, stretch_tasks);
}

void TaskRecorder::keep(const TaskFacts& facts) {
    const core::Name type = facts.totals != nullptr ? facts.totals->type : nullptr;
    const Task task{.start_ns = facts.start_ns - facts.offset_ns,
                    .end_ns = std::max(facts.start_ns, facts.end_ns) - facts.offset_ns,
                    .launch_ns = facts.launch_ns,
                    .call_ns = facts.call_ns,
                    .name = facts.name,
                    .type = facts.role == Role::communicating ? facts.communication.group : type,
                    .stream = facts.stream,
                    .thread = facts.thread,
                    .call_thread = facts.call_thread,
                    .speedups = facts.speedups,
                    .work = work_by_role(facts),
                    .is_in_graph = facts.is_replayed,
                    .is_product = facts.known.role == OpRole::product,
                    .is_kept = facts.is_kept()};
    if (!facts.is_inside()) {
        outside_.push_back(task);
        outside_kernels_ += task.is_kernel() ? 1 : 0;
        if (outside_.size() <= max_lead_in) return;
        outside_kernels_ -= outside_.pop_front().is_kernel() ? 1 : 0;
        is_broken_ = true;
        return;
    }
    while (!outside_.empty()) {
        const Task earlier = outside_.pop_front();
        store(earlier, kernels_ - outside_kernels_);
        outside_kernels_ -= earlier.is_kernel() ? 1 : 0;
    }
    store(task, kernels_);
    --room_;
}

void TaskRecorder::store(const Task& task, std::uint64_t kernels_before) {
    const std::uint64_t index = spool_.size();
    if (std::exchange(is_broken_, false)) {
        stretches_.push_back({kernels_before, kernels_before});
        marks_.push_back({index, kernels_before, index});
    } else if (index % tasks_between_marks == 0) {
        marks_.push_back({index, kernels_before, marks_.back().stretch});
    }
    spool_.add(task);
    stretches_.back().end_kernel += task.is_kernel() ? 1 : 0;
}

bool TaskRecorder::holds(const KernelRange& kernels) const {
    const auto stretch = std::partition_point(stretches_.begin(), stretches_.end(),
                                              [&](const Stretch& each) { return each.end_kernel <= kernels.first; });
    if (stretch == stretches_.end() || kernels.size() > max_step_tasks) return false;
    // But for the run's first step, a step begins at the end of the kernel before it.
    const bool has_start = stretch->first_kernel < kernels.first || kernels.first == 0;
    return has_start && stretch->first_kernel <= kernels.first && kernels.last < stretch->end_kernel;
}

TaskRecorder::Window TaskRecorder::read(const KernelRange& kernels, std::size_t lead_in) const {
    const auto mark_after = [&](std::uint64_t kernel) {
        return std::partition_point(marks_.begin(), marks_.end(),
                                    [&](const Mark& each) { return each.kernels <= kernel; });
    };
    // The kernel before the step is always read, however many other tasks follow it.
    const Mark& mark = *(mark_after(kernels.first - std::min<std::uint64_t>(kernels.first, 1)) - 1);
    const auto end_mark = mark_after(kernels.last);
    const std::uint64_t first = mark.index - std::min<std::uint64_t>(lead_in, mark.index - mark.stretch);
    const std::uint64_t end = end_mark == marks_.end() ? spool_.size() : end_mark->index;
    if (end - mark.index > max_step_tasks + 2 * tasks_between_marks) return {};

    const std::vector<Task> tasks = spool_.read(first, end - first);
    const auto count_kernels = [&](std::size_t count) -> std::uint64_t {
        return std::count_if(tasks.begin(), tasks.begin() + static_cast<std::ptrdiff_t>(count),
                             [](const Task& task) { return task.is_kernel(); });
    };
    const std::uint64_t first_ordinal = mark.kernels - count_kernels(mark.index - first);
    std::size_t step_begin = 0;  // just after the kernel before the step
    std::size_t step_end = 0;
    for (std::uint64_t ordinal = first_ordinal; ordinal <= kernels.last; ++step_end) {
        if (tasks[step_end].is_kernel() && ++ordinal == kernels.first) step_begin = step_end + 1;
    }
    // The tasks that carry out the last communication operator start after it.
    const std::int64_t last_end_ns = tasks[step_end - 1].end_ns;
    while (step_end < tasks.size() && !tasks[step_end].is_kernel() && tasks[step_end].start_ns < last_end_ns)
        ++step_end;

    const std::size_t begin = step_begin - std::min(step_begin, lead_in);
    Window window{.first_kernel = first_ordinal + count_kernels(begin)};
    window.tasks.reserve(step_end - begin);
    for (std::size_t i = begin; i < step_end; ++i) {
        window.tasks.push_back({tasks[i], {}, i >= step_begin});
        refine_work(window.tasks.back());
    }
    return window;
}

[[gnu::noinline]] CallRecorder::Kind CallRecorder::classify(core::Name name) {
    Kind kind = Kind::other;
    if (has_word(name, "Synchronize") && !has_word(name, "Set") && !has_word(name, "Get")) kind = Kind::synchronises;
    if (copies_block_ && has_word(name, "Memcpy")) kind = Kind::copies;
    if (name->id >= by_name_id_.size()) by_name_id_.resize(name->id + 1);
    if (name->id != 0) by_name_id_[name->id] = kind;
    return kind;
}

void CallRecorder::add(std::span<const npupipe_span> spans) {
    for (const npupipe_span& span : spans) {
        Kind kind = span.name->id < by_name_id_.size() ? by_name_id_[span.name->id] : Kind::unknown;
        if (kind == Kind::unknown) kind = classify(span.name);
        if (kind == Kind::other) continue;
        if (spool_.size() % calls_in_piece == 0) pieces_.emplace_back(span.start_ns, span.end_ns);
        pieces_.back() = {std::min(pieces_.back().first, span.start_ns), std::max(pieces_.back().second, span.end_ns)};
        spool_.add({span.start_ns, span.end_ns, span.thread, kind == Kind::copies});
    }
}

std::vector<BlockingCall> CallRecorder::between(std::int64_t start_ns, std::int64_t end_ns) const {
    std::vector<BlockingCall> calls;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
        if (pieces_[i].first > end_ns || pieces_[i].second < start_ns) continue;
        for (const BlockingCall& call : spool_.read(i * calls_in_piece, calls_in_piece)) {
            if (call.start_ns <= end_ns && call.end_ns >= start_ns) calls.push_back(call);
        }
    }
    return calls;
}

}  // namespace npupipe::actors::replay
