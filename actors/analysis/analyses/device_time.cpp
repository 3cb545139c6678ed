// Splits each device's time into computing, communication, both at once, and neither.
#include "answers/own_work.hpp"
#include "host/analysis.hpp"
#include "roofline/work_sums.hpp"

namespace npupipe::actors {
namespace {

constexpr auto device_time_table = declare_table(
    "device_time", "A row for each device.", column::device, column::integer("tasks", "Tasks", "How many tasks it ran"),
    column::duration("window_ns", "Window(us)", "The time from its first operator, copy or wait to its last"),
    column::duration("busy_ns", "Busy(us)", "The time in which it was computing or communicating"),
    column::duration("idle_ns", "Idle(us)", "The rest of the window"),
    column::duration("computing_ns", "Computing(us)", "The time in which it was computing"),
    column::duration("communication_ns", "Communication(us)",
                     "The time in communication operators, and in operators that wait for other ranks"),
    column::duration("overlapped_ns", "Overlapped(us)", "The time in which it did both at once"),
    column::real("mfu_percent", "MFU(%)", "The share of the window that its arithmetic would take at the peak rate")
        .in("%"),
    column::text("mfu_note", "MFU Note",
                 "Which peak rate that is and what the count leaves out, or why the MFU is unknown"));

class DeviceTime final : public Analysis {
public:
    explicit DeviceTime(AnalysisContext& context) : context_{context} {}

    void on_records(core::Batch& batch) override {
        if (context_.has_timeline()) return;
        for (const StepTotals& step : records_of<StepTotals>(batch)) {
            if (step.at.is_hidden) continue;
            Totals& totals = devices_.of(step.at.device);
            totals.has_listed_steps = true;
            totals.busy_ns += step.computing_ns + step.exposed_ns;
            totals.idle_ns += step.free_ns;
            totals.computing_ns += step.computing_ns;
            totals.communication_ns += step.communication_ns;
        }
    }

    void on_tasks(std::span<const npupipe_task> tasks, std::span<const TaskFacts> facts) override {
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const bool is_primary =
                (tasks[i].flags & (NPUPIPE_TASK_PRIMARY | NPUPIPE_TASK_XPU)) == NPUPIPE_TASK_PRIMARY;
            if (is_primary && facts[i].is_inside()) ++devices_.of(tasks[i].device).tasks;
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        if (!context_.has_timeline()) return;
        for (const OrderedTask& task : tasks) {
            if (task.gap_is_inside) devices_.of(task.device).idle_ns += task.cut.free.ns();
            if (!task.is_kernel()) continue;
            const std::int64_t work_ns = work_.of(task.device).add(task);
            if (!task.is_inside()) continue;
            Totals& totals = devices_.of(task.device);
            totals.busy_ns += task.cut.busy_ns;
            (is_own_work(task) ? totals.computing_ns : totals.communication_ns) += work_ns;
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{context_.names, device_time_table};
        for (const auto& [id, totals] : devices_) {
            std::vector<npupipe_cell> row{cell::integer(id), context_.has(NPUPIPE_CAPTURE_NO_TASKS)
                                                                 ? npupipe_cell{}
                                                                 : cell::integer(totals.tasks)};
            for (const std::int64_t ns :
                 {totals.busy_ns + totals.idle_ns, totals.busy_ns, totals.idle_ns, totals.computing_ns,
                  totals.communication_ns, totals.computing_ns + totals.communication_ns - totals.busy_ns}) {
                row.push_back(
                    duration_if(context_.has_timeline() || totals.has_listed_steps, std::max<std::int64_t>(ns, 0)));
            }
            add_mfu(id, totals.busy_ns + totals.idle_ns, row, table);
            table.add_row(row);
        }
        table.write_to(tables);
    }

private:
    struct Totals {
        bool has_listed_steps = false;  ///< which stand in for a timeline
        std::int64_t tasks = 0;
        std::int64_t busy_ns = 0;
        std::int64_t idle_ns = 0;
        std::int64_t computing_ns = 0;
        std::int64_t communication_ns = 0;
    };

    void add_mfu(std::uint32_t id, std::int64_t window_ns, std::vector<npupipe_cell>& row, core::TableBuilder& table) {
        if (!context_.has_timeline() || !context_.running.contains("operators")) {
            row.insert(row.end(),
                       {npupipe_cell{}, table.own(context_.has_timeline()
                                                      ? "Unknown: it needs the analysis `operators`."
                                                      : "Unknown: the profile does not say when its kernels ran.")});
            return;
        }
        const Rooflines& all = context_.shared<Rooflines>();
        const DeviceRoofline roofline = all.contains(id) ? all.at(id) : DeviceRoofline{};
        const std::optional<double> mfu = roofline.mfu(window_ns);
        const bool has_shapes = context_.capture.level > 0 && !context_.has(NPUPIPE_CAPTURE_NO_SHAPES);
        std::string note = roofline.mfu_note(has_shapes || mfu, context_.has(NPUPIPE_CAPTURE_GPU));
        if (mfu > 100.0)
            note += " No run exceeds 100%, so this peak is too low, or the arithmetic is counted too high.";
        row.insert(row.end(), {mfu ? cell::real(*mfu) : npupipe_cell{}, table.own(note)});
    }

    AnalysisContext& context_;
    PerDevice<Totals> devices_;
    PerDevice<WorkTime> work_;
};

}  // namespace

AnalysisType device_time_analysis() {
    return {.name = "device_time",
            .tables = {device_time_table},
            .needs = need::tasks | need::tasks_by_start | need::records,
            .make = make_analysis<DeviceTime>};
}

}  // namespace npupipe::actors
