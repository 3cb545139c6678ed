// Splits each device's time into computing, communication, both at once, and neither.
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto device_time_table = declare_table(
    "device_time", "A row for each device.", column::device, column::integer("tasks", "Tasks", "How many tasks it ran"),
    column::duration("window_ns", "Window(us)", "The time from its first operator, copy or wait to its last"),
    column::duration("busy_ns", "Busy(us)", "The time in which it was computing or communicating"),
    column::duration("idle_ns", "Idle(us)", "The rest of the window"),
    column::duration("computing_ns", "Computing(us)", "The time in which it was computing"),
    column::duration("communication_ns", "Communication(us)", "The time in which a communication operator was running"),
    column::duration("overlapped_ns", "Overlapped(us)", "The time in which it did both at once"));

class DeviceTime final : public Analysis {
public:
    explicit DeviceTime(AnalysisContext& context) : names_{context.names} {}

    void on_tasks(std::span<const npupipe_task> tasks, std::span<TaskFacts> /*facts*/) override {
        for (const npupipe_task& task : tasks) {
            if ((task.flags & (NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU)) == NPUPIPE_TASK_PRIMARY)
                ++devices_.of(task.device).tasks;
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            Totals& totals = devices_.of(task.device);
            totals.busy_ns += task.cut.busy_ns;
            totals.idle_ns += task.cut.free.ns();
            (task.role == Role::computing ? totals.computing_ns : totals.communication_ns) += task.cut.work.ns();
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{names_, device_time_table};
        for (const auto& [id, totals] : devices_) {
            table.add_row({cell::integer(id), cell::integer(totals.tasks),
                           cell::duration(totals.busy_ns + totals.idle_ns), cell::duration(totals.busy_ns),
                           cell::duration(totals.idle_ns), cell::duration(totals.computing_ns),
                           cell::duration(totals.communication_ns),
                           cell::duration(totals.computing_ns + totals.communication_ns - totals.busy_ns)});
        }
        table.write_to(tables);
    }

private:
    struct Totals {
        std::int64_t tasks = 0;
        std::int64_t busy_ns = 0;
        std::int64_t idle_ns = 0;
        std::int64_t computing_ns = 0;
        std::int64_t communication_ns = 0;
    };

    core::Names& names_;
    PerDevice<Totals> devices_;
};

}  // namespace

AnalysisType device_time_analysis() {
    return {.name = "device_time",
            .tables = {device_time_table},
            .needs = need::tasks | need::tasks_by_start,
            .make = make_analysis<DeviceTime>};
}

}  // namespace npupipe::actors
