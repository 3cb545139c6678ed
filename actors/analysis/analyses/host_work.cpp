// What the host was doing while each device waited for late launches.
#include "advice/host_work.hpp"

#include "advice/call_signs.hpp"
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

constexpr auto idle_host_work_table =
    declare_table("idle_host_work", "A row for each of the 100 pieces of host work that kept a device waiting longest.",
                  column::device, column::text("kind", "Kind", "operator, python, range, gc, queue or unknown"),
                  column::text("name", "Name", "The PyTorch operator, Python function or range"),
                  column::integer("count", "Count", "In how many gaps it had a part"),
                  column::duration("time_ns", "Time(us)", "For how long the device waited for it"));

class HostWorkAnalysis final : public Analysis {
public:
    static constexpr std::size_t max_listed = 100;

    explicit HostWorkAnalysis(AnalysisContext& context)
        : context_{context}, calls_{context.profile.devices.size() <= 1}, work_{context.names} {}

    void on_spans(std::span<const npupipe_span> spans, Selections /*selections*/) override {
        // The offset between the clocks may yet rise.
        constexpr std::int64_t margin_ns = 2'000'000;
        std::optional<std::int64_t> needed_ns;
        for (const auto& [id, until_ns] : busy_until_ns_) needed_ns = std::min(until_ns, needed_ns.value_or(until_ns));
        if (needed_ns) calls_.forget_before(*needed_ns - margin_ns);
        calls_.add(spans);
    }

    void on_framework_spans(std::span<const npupipe_span> spans) override { work_.add(spans); }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (!task.is_kernel() || task.repeats_time) continue;
            busy_until_ns_.of(task.device) = task.stretch.end_ns;
            if (task.stretch.late_ns <= 0 || !task.gap_is_inside || task.launch_ns == 0) continue;
            calls_.add_late(task);
            work_.add_late(task);
        }
    }

    void finish() override {
        auto& costs = context_.shared<RuleCosts>();
        calls_.add_costs_to(costs);
        const std::vector<HostWork::Row> rows = work_.finish(costs);
        for (auto first = rows.begin(); first != rows.end();) {
            const auto is_other = [&](const HostWork::Row& row) { return row.device != first->device; };
            const std::span<const HostWork::Row> own{first, std::find_if(first, rows.end(), is_other)};
            context_.shared<Results>().devices.of(first->device).idle.set_host_work(describe_host_work(own));
            const auto listed = own.first(std::min(own.size(), max_listed));
            listed_.insert(listed_.end(), listed.begin(), listed.end());
            first += std::ssize(own);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        core::TableBuilder table{context_.names, idle_host_work_table};
        for (const HostWork::Row& row : listed_) {
            const core::Name kind = context_.names.intern(host_activity_names[static_cast<std::size_t>(row.activity)]);
            table.add_row({cell::integer(row.device), cell::text(kind), cell::text(row.name), cell::integer(row.count),
                           cell::duration(row.ns)});
        }
        table.write_to(tables);
    }

private:
    AnalysisContext& context_;
    CallSigns calls_;
    HostWork work_;
    PerDevice<std::int64_t> busy_until_ns_;
    std::vector<HostWork::Row> listed_;
};

}  // namespace

AnalysisType host_work_analysis() {
    return {.name = "host_work",
            .tables = {idle_host_work_table},
            .needs = need::tasks_by_start | need::spans | need::framework_spans,
            .make = make_analysis<HostWorkAnalysis>,
            .stage = Stage::idle,
            .uses = {"idle"}};
}

}  // namespace npupipe::actors
