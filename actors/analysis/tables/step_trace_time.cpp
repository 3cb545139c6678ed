// step_trace_time: torch_npu's split of each step's time. An interval counts in full for the step in which it starts.
#include <algorithm>
#include <deque>
#include <map>

#include "host/activity.hpp"
#include "host/listings.hpp"

namespace npupipe::actors {
namespace {

namespace cell = core::cell;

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
};

/// Sweeps over one device's tasks in order of start.
class Sweep {
public:
    /// Earlier ones get no more intervals.
    static constexpr std::size_t open_steps = 16;

    std::deque<Step> steps;

    void add(const npupipe_task& task, Activity activity) {
        follow_step(task);
        if (window_end_ns_ == INT64_MIN) busy_until_ns_ = task.start_ns;
        window_end_ns_ = std::max(window_end_ns_, task.end_ns);
        if (activity == Activity::idle) return;

        advance(task.start_ns);
        busy_until_ns_ = std::max(busy_until_ns_, task.end_ns);
        const bool computes = activity == Activity::computing;
        Step* step = extend(computes ? computing_ : communicating_, task.start_ns, task.end_ns);
        if (step != nullptr) step->first_work_ns = std::min(step->first_work_ns, task.start_ns);
        if (computes || !core::view(task.op_name).starts_with("hcom_receive")) return;
        count(step_at(task.start_ns), &Step::receiving_ns, task.start_ns, task.end_ns);
    }

    void finish() { advance(window_end_ns_); }

private:
    /// The latest interval of one kind.
    struct Interval {
        std::int64_t Step::*total;
        std::int64_t start_ns = INT64_MIN;
        std::int64_t end_ns = INT64_MIN;
    };

    void follow_step(const npupipe_task& task) {
        const npupipe_framework* framework = task.framework;
        if (framework == nullptr || framework->step == NPUPIPE_NONE) {
            // Only a capture without steps gives a start to a task that is in none.
            if (!steps.empty() || (framework != nullptr && framework->step_start_ns == 0)) return;
            return steps.push_back(
                {NPUPIPE_NONE, framework != nullptr ? framework->step_start_ns : 0, INT64_MIN, INT64_MAX});
        }
        auto step =
            std::find_if(steps.rbegin(), steps.rend(), [&](const Step& s) { return s.number == framework->step; });
        if (step == steps.rend()) {
            steps.push_back({framework->step, framework->step_start_ns, task.start_ns, framework->step_end_ns});
            step = steps.rbegin();
        }
        step->end_ns = std::max(step->end_ns, task.end_ns);
    }

    Step* step_at(std::int64_t time_ns) {
        for (auto step = steps.size() > open_steps ? steps.end() - open_steps : steps.begin(); step != steps.end();
             ++step) {
            if (step->start_ns <= time_ns && time_ns < step->end_ns) return &*step;
        }
        return nullptr;
    }

    static void count(Step* step, std::int64_t Step::*total, std::int64_t start_ns, std::int64_t end_ns) {
        if (step == nullptr || end_ns <= start_ns) return;
        step->*total += end_ns - start_ns;
        step->first_ns = std::min(step->first_ns, start_ns);
        step->last_ns = std::max(step->last_ns, end_ns);
    }

    /// Returns the step that the interval counts for.
    Step* extend(Interval& interval, std::int64_t start_ns, std::int64_t end_ns) {
        if (start_ns > interval.end_ns) interval.start_ns = interval.end_ns = start_ns;
        Step* step = step_at(interval.start_ns);
        count(step, interval.total, interval.end_ns, end_ns);
        interval.end_ns = std::max(interval.end_ns, end_ns);
        return step;
    }

    /// No more work starts before this time.
    void advance(std::int64_t time_ns) {
        const std::int64_t exposed_from_ns = std::max(now_ns_, computing_.end_ns);
        const std::int64_t exposed_until_ns = std::min(time_ns, communicating_.end_ns);
        if (exposed_from_ns < exposed_until_ns) extend(exposed_, exposed_from_ns, exposed_until_ns);
        if (busy_until_ns_ < time_ns) count(step_at(busy_until_ns_), &Step::free_ns, busy_until_ns_, time_ns);
        now_ns_ = std::max(now_ns_, time_ns);
    }

    Interval computing_{&Step::computing_ns};
    Interval communicating_{&Step::communicating_ns};
    Interval exposed_{&Step::exposed_ns};
    std::int64_t now_ns_ = INT64_MIN;
    std::int64_t busy_until_ns_ = INT64_MIN;
    std::int64_t window_end_ns_ = INT64_MIN;
};

class StepTraceTime final : public Listing {
public:
    explicit StepTraceTime(core::Names& names)
        : activities_{names},
          rows_{names,
                "step_trace_time",
                {"Device_id", "Step", "Computing", "Communication(Not Overlapped)", "Overlapped", "Communication",
                 "Free", "Stage", "Bubble", "Communication(Not Overlapped and Exclude Receive)", "Preparing"}} {}

    [[gnu::flatten]] void on_tasks(std::span<const npupipe_task> tasks) override {
        for (const npupipe_task& task : tasks) {
            if (const Activity activity = activities_.of(task); activity != Activity::outside) {
                devices_[task.device].add(task, activity);
            }
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        for (auto& [id, sweep] : devices_) {
            if (is_last) sweep.finish();
            for (; sweep.steps.size() > (is_last ? 0 : Sweep::open_steps); sweep.steps.pop_front()) {
                add_row(id, sweep.steps.front());
            }
        }
        rows_.write(tables, is_last);
    }

private:
    void add_row(std::uint32_t device, const Step& step) {
        if (step.last_ns < step.first_ns) return;
        const bool was_prepared = step.host_start_ns != 0 && step.first_work_ns != INT64_MAX;
        Row row{step.start_ns, device};
        row << cell::integer(device);
        step.number == NPUPIPE_NONE ? row << "" : row << cell::integer(step.number);
        for (const std::int64_t ns :
             {step.computing_ns, step.exposed_ns, step.communicating_ns - step.exposed_ns, step.communicating_ns,
              step.free_ns, step.last_ns - step.first_ns - step.receiving_ns, step.receiving_ns,
              std::max<std::int64_t>(step.exposed_ns - step.receiving_ns, 0),
              was_prepared ? step.first_work_ns - step.host_start_ns : 0}) {
            row << cell::duration(ns);
        }
        rows_.add(std::move(row));
    }

    Activities activities_;
    std::map<std::uint32_t, Sweep> devices_;
    RowWindow rows_;
};

}  // namespace

std::unique_ptr<Listing> make_step_trace_time(const Listing::Context& context) {
    return std::make_unique<StepTraceTime>(context.names);
}

}  // namespace npupipe::actors
