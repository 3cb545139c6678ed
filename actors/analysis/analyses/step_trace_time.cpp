// step_trace_time: torch_npu's split of each step's time. An interval counts in full for the step in which it starts.
#include <algorithm>
#include <deque>

#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto step_trace_time_table = declare_table(
    "step_trace_time", "A row for each device and step, as torch_npu splits its time.", column::device,
    column::integer("step", "Step", "The step's number; empty if the profile has no steps").when_empty(""),
    column::duration("computing_ns", "Computing", "The time in which the device was computing"),
    column::duration("communication_not_overlapped_ns", "Communication(Not Overlapped)",
                     "The time in which it was communicating and not computing"),
    column::duration("overlapped_ns", "Overlapped", "The time in which it did both"),
    column::duration("communication_ns", "Communication", "The time in which it was communicating"),
    column::duration("free_ns", "Free", "The time in which it did neither"),
    column::duration("stage_ns", "Stage", "The step's time on the device, less Bubble"),
    column::duration("bubble_ns", "Bubble", "The time of the operators that receive from another rank"),
    column::duration("communication_not_overlapped_and_exclude_receive_ns",
                     "Communication(Not Overlapped and Exclude Receive)",
                     "The communication that is not overlapped, less Bubble"),
    column::duration("preparing_ns", "Preparing", "The time from the step's start on the host to its first kernel"));

struct Step {
    std::uint32_t number;  ///< NPUPIPE_NONE for the whole of a capture without steps
    std::int64_t host_start_ns;
    std::int64_t start_ns;  ///< on the device
    std::int64_t end_ns;

    std::int64_t computing_ns = 0;
    std::int64_t communicating_ns = 0;
    std::int64_t exposed_ns = 0;  ///< communication that no computing overlaps
    std::int64_t free_ns = 0;
    std::int64_t receiving_ns = 0;
    std::int64_t first_work_ns = INT64_MAX;
    std::int64_t first_ns = INT64_MAX;  ///< of its intervals
    std::int64_t last_ns = INT64_MIN;
    bool is_kept = false;
};

/// Shares the pieces of one device's time out among its steps.
class StepTimes {
public:
    /// Earlier ones get no more intervals.
    static constexpr std::size_t open_steps = 16;

    std::deque<Step> steps;

    void add(const OrderedTask& task) {
        if (Step* own = task.is_in_window ? follow_step(task) : nullptr) own->is_kept |= task.is_kept();
        count(task.cut.exposed, &Step::exposed_ns);
        count(task.cut.free, &Step::free_ns);
        if (!task.is_kernel()) return;

        const bool computes = task.role == Role::computing;
        count(task.cut.work, computes ? &Step::computing_ns : &Step::communicating_ns);
        if (Step* step = step_at(task.cut.work.stretch_start_ns))
            step->first_work_ns = std::min(step->first_work_ns, task.start_ns);
        if (computes || !core::view(task.name).starts_with("hcom_receive")) return;
        count({task.start_ns, task.start_ns, task.end_ns}, &Step::receiving_ns);
    }

private:
    /// torch_npu finds a step's bounds on the device by the tasks that its timeline links with the host.
    static bool is_linked_with_host(const TaskFacts& task) {
        return task.is_kernel() || task.role == Role::copy || task.role == Role::event_wait ||
               core::view(task.name).ends_with("EVENT_RECORD");
    }

    /// Returns the task's step, or null.
    Step* follow_step(const TaskFacts& task) {
        if (task.step == NPUPIPE_NONE) {
            // Only a capture without steps gives a start to a task that is in none.
            if (steps.empty() && (!task.has_framework || task.step_start_ns != 0))
                steps.push_back({NPUPIPE_NONE, task.step_start_ns, INT64_MIN, INT64_MAX});
            return !steps.empty() && steps.back().number == NPUPIPE_NONE ? &steps.back() : nullptr;
        }
        auto step = std::find_if(steps.rbegin(), steps.rend(), [&](const Step& s) { return s.number == task.step; });
        if (!is_linked_with_host(task)) return step == steps.rend() ? nullptr : &*step;
        if (step == steps.rend()) {
            steps.push_back({task.step, task.step_start_ns, task.start_ns, task.step_end_ns});
            step = steps.rbegin();
        }
        step->end_ns = std::max(step->end_ns, task.end_ns);
        return &*step;
    }

    Step* step_at(std::int64_t time_ns) {
        for (auto step = steps.size() > open_steps ? steps.end() - open_steps : steps.begin(); step != steps.end();
             ++step) {
            if (step->start_ns <= time_ns && time_ns < step->end_ns) return &*step;
        }
        return nullptr;
    }

    void count(const Overlap::Piece& piece, std::int64_t Step::*total) {
        Step* step = piece.ns() > 0 ? step_at(piece.stretch_start_ns) : nullptr;
        if (step == nullptr) return;
        step->*total += piece.ns();
        step->first_ns = std::min(step->first_ns, piece.start_ns);
        step->last_ns = std::max(step->last_ns, piece.end_ns);
    }
};

class StepTraceTime final : public Analysis {
public:
    explicit StepTraceTime(AnalysisContext& context)
        : rows_{context.names, step_trace_time_table}, uses_tasks_{context.has_timeline()} {}

    /// The vendor's releases have split steps by different rules, so a profile's own rows stand as they are.
    void on_records(core::Batch& batch) override {
        for (const StepTotals& step : records_of<StepTotals>(batch)) {
            uses_tasks_ = false;
            if (!step.at.is_hidden) add_row(step);
        }
    }

    [[gnu::flatten]] void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!uses_tasks_) return;
        for (const OrderedTask& task : tasks) devices_.of(task.device).add(task);
    }

    void write(core::Batch& tables, bool is_last) override {
        for (auto& [id, times] : devices_) {
            for (; times.steps.size() > (is_last ? 0 : StepTimes::open_steps); times.steps.pop_front()) {
                add_row(id, times.steps.front());
            }
        }
        rows_.write(tables, is_last);
    }

private:
    void add_row(std::uint32_t device, const Step& step) {
        if (step.last_ns < step.first_ns || !step.is_kept) return;
        const bool was_prepared = step.host_start_ns != 0 && step.first_work_ns != INT64_MAX;
        add_row({{step.start_ns, device},
                 step.number,
                 step.computing_ns,
                 step.exposed_ns,
                 step.communicating_ns,
                 step.free_ns,
                 step.last_ns - step.first_ns - step.receiving_ns,
                 step.receiving_ns,
                 was_prepared ? step.first_work_ns - step.host_start_ns : 0});
    }

    void add_row(const StepTotals& step) {
        Row& row = rows_.add(step.at.time_ns, step.at.device);
        row << cell::integer(step.at.device) << (step.step == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(step.step));
        for (const std::int64_t ns : {step.computing_ns, step.exposed_ns, step.communication_ns - step.exposed_ns,
                                      step.communication_ns, step.free_ns, step.stage_ns, step.bubble_ns,
                                      std::max<std::int64_t>(step.exposed_ns - step.bubble_ns, 0), step.preparing_ns}) {
            row << cell::duration(ns);
        }
    }

    PerDevice<StepTimes> devices_;
    RowWindow rows_;
    bool uses_tasks_;
};

}  // namespace

AnalysisType step_trace_time_analysis() {
    return {.name = "step_trace_time",
            .tables = {step_trace_time_table},
            .needs = need::tasks_by_start | need::records,
            .make = make_analysis<StepTraceTime>,
            .is_vendors = true};
}

}  // namespace npupipe::actors
