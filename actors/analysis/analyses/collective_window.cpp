// Splits a device's time between its first and its last communication operator. All ranks are in step at those two, so
// what comes before and after, such as a late start of the profiler, does not count against any.
#include "answers/own_work.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto collective_window_table = declare_table(
    "collective_window", "A row for each device: its time from the end of its first collective to the end of its last.",
    column::device, column::integer("collectives", "Collectives", "How many collectives it ran after the first"),
    column::duration("time_ns", "Time(us)", "The length of that window"),
    column::duration("computing_ns", "Computing(us)", "The time in which it was computing"),
    column::duration("communication_ns", "Communication(us)",
                     "The time in which it was communicating or waiting for other ranks"),
    column::duration("free_ns", "Free(us)", "The time in which it did neither"),
    column::duration("late_launches_ns", "Late Launches(us)",
                     "The part of the free time in which the host launched late"));

class CollectiveWindow final : public Analysis {
public:
    explicit CollectiveWindow(AnalysisContext& context) : context_{context} {}

    void on_records(core::Batch& batch) override {
        if (context_.has_timeline()) return;
        for (const StepTotals& step : records_of<StepTotals>(batch)) {
            Window& window = devices_.of(step.at.device);
            window.is_inside |= !step.at.is_hidden;
            window.listed += {0, 0, step.computing_ns + step.exposed_ns, step.free_ns, 0, step.computing_ns};
            window.listed_communication_ns += step.communication_ns;
        }
    }

    void on_tasks(std::span<const npupipe_task> /*tasks*/, std::span<const TaskFacts> facts) override {
        if (context_.has_timeline()) return;
        for (const TaskFacts& task : facts)
            devices_.of(task.device).listed_collectives += task.role == Role::communicating ? 1 : 0;
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            Window& window = devices_.of(task.device);
            window.is_inside |= task.is_inside();
            if (task.is_kernel()) window.add(task);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{context_.names, collective_window_table};
        for (const auto& [id, window] : devices_) {
            if (!window.is_inside) continue;
            if (const Stretch& listed = window.listed; !context_.has_timeline()) {
                if (listed.busy_ns + listed.idle_ns == 0) continue;
                table.add_row({cell::integer(id),
                               cell::integer(window.listed_collectives),
                               cell::duration(listed.busy_ns + listed.idle_ns),
                               cell::duration(listed.computing_ns),
                               cell::duration(window.listed_communication_ns),
                               cell::duration(listed.idle_ns),
                               {}});
                continue;
            }
            if (window.collectives == 0) continue;
            table.add_row({cell::integer(id), cell::integer(window.collectives),
                           cell::duration(window.end_ns - window.start_ns), cell::duration(window.within.computing_ns),
                           cell::duration(window.communication_ns), cell::duration(window.within.idle_ns),
                           duration_if(!context_.has(NPUPIPE_CAPTURE_NO_LAUNCHES), window.within.late_ns)});
        }
        table.write_to(tables);
    }

private:
    struct Window {
        bool is_inside = false;  ///< a filter only chooses devices here, so that it changes no verdict on a rank
        // Where the profile does not say when kernels ran, its whole steps stand for the window.
        Stretch listed{};
        std::int64_t listed_communication_ns = 0;
        std::int64_t listed_collectives = 0;

        bool is_open = false;
        std::int64_t start_ns = 0;
        std::int64_t end_ns = 0;
        std::int64_t collectives = 0;  ///< after the first
        std::int64_t communication_ns = 0;
        WorkTime work;
        Stretch so_far{};
        Stretch within{};

        void add(const OrderedTask& kernel) {
            const std::int64_t work_ns = work.add(kernel);
            if (is_open) so_far += kernel.stretch;
            if (is_own_work(kernel)) return;
            if (!std::exchange(is_open, true)) {
                start_ns = end_ns = kernel.end_ns;
                return;
            }
            ++collectives;
            communication_ns += work_ns;
            end_ns = std::max(end_ns, kernel.end_ns);
            within = so_far;
        }
    };

    AnalysisContext& context_;
    PerDevice<Window> devices_;
};

}  // namespace

AnalysisType collective_window_analysis() {
    return {.name = "collective_window",
            .tables = {collective_window_table},
            .needs = need::tasks | need::tasks_by_start | need::records,
            .make = make_analysis<CollectiveWindow>,
            .uses = {"idle"}};
}

}  // namespace npupipe::actors
