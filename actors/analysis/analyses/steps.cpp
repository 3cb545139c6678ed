// Each step's kernels, and its busy and idle time.
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto steps_table =
    declare_table("steps", "A row for each device and step. The gap before a kernel counts with that kernel.",
                  column::device, column::integer("step", "Step", "The step's number"),
                  column::text("source", "Source", "What shows the step: torch, marks or inferred"),
                  column::instant("start_ns", "Start(us)", "When it began, on the host's clock"),
                  column::duration("time_ns", "Time(us)", "How long it took on the device"),
                  column::integer("kernels", "Kernels", "How many kernels it ran"),
                  column::duration("busy_ns", "Busy(us)", "The time in which a kernel was running"),
                  column::duration("idle_ns", "Idle(us)", "The time in which none was"),
                  column::duration("late_launches_ns", "Late Launches(us)",
                                   "The part of the idle time in which the host launched late"),
                  column::duration("computing_ns", "Computing(us)", "The time in which the device was computing"));

class StepsAnalysis final : public Analysis {
public:
    explicit StepsAnalysis(AnalysisContext& context) : context_{context}, table_{context.names, steps_table} {}

    void on_records(core::Batch& batch) override {
        for (const DeviceMark& mark : records_of<DeviceMark>(batch)) steps_of(mark.at.device).add(mark);
        if (context_.has_timeline()) return;
        for (const StepTotals& step : records_of<StepTotals>(batch)) {
            if (step.at.is_hidden || step.step == NPUPIPE_NONE) continue;
            const std::int64_t busy_ns = step.computing_ns + step.exposed_ns;
            table_.add_row({cell::integer(step.at.device),
                            cell::integer(step.step),
                            cell::text(context_.names.intern("torch")),
                            {},
                            cell::duration(busy_ns + step.free_ns),
                            {},
                            cell::duration(busy_ns),
                            cell::duration(step.free_ns),
                            {},
                            cell::duration(step.computing_ns)});
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel()) steps_of(task.device).add(task, task.stretch);
        }
    }

    void finish() override {
        for (auto& [id, steps] : devices_) {
            steps.finish();
            context_.shared<Results>().devices.of(id).steps = steps.summary();
        }
    }

    void write(core::Batch& tables, bool is_last) override { table_.move_to(tables, is_last); }

private:
    Steps& steps_of(std::uint32_t id) { return devices_.of(id, id, context_, table_); }

    AnalysisContext& context_;
    core::TableBuilder table_;
    PerDevice<Steps> devices_;
};

}  // namespace

AnalysisType steps_analysis() {
    return {.name = "steps",
            .tables = {steps_table},
            .needs = need::tasks_by_start | need::records,
            .make = make_analysis<StepsAnalysis>,
            .uses = {"idle"}};
}

}  // namespace npupipe::actors
