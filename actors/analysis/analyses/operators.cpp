// The totals of each operator, by name, by type and by shape.
#include "answers/alone_time.hpp"
#include "answers/operator_table.hpp"
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

class OperatorsAnalysis final : public Analysis {
public:
    explicit OperatorsAnalysis(AnalysisContext& context)
        : context_{context}, results_{context.shared<Results>()}, operators_{context.profile} {}

    [[gnu::flatten]] void on_tasks(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts) override {
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            if ((tasks[i].flags & NPUPIPE_TASK_OPERATOR) != 0)
                facts[i].totals = &operators_.add(tasks[i], facts[i].name);
        }
    }

    void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            if (task.is_kernel()) alone_.of(task.device).add(task);
        }
    }

    void finish() override {
        for (auto& [id, alone] : alone_) alone.finish();
        results_.operators = operators_.ranked(By::name);
    }

    void write(core::Batch& tables, bool is_last) override {
        if (!is_last) return;
        const PipeCounters counters{context_.profile.pipe_counters};
        operator_table(context_.names, By::name, results_.operators, results_.operators, counters).write_to(tables);
        for (const By by : {By::type, By::shape}) {
            operator_table(context_.names, by, operators_.ranked(by), results_.operators, counters).write_to(tables);
        }
    }

private:
    using By = Operators::By;

    AnalysisContext& context_;
    Results& results_;
    Operators operators_;
    PerDevice<AloneTime> alone_;
};

}  // namespace

AnalysisType operators_analysis() {
    return {.name = "operators",
            .tables = {operators_table, operator_types_table, operator_shapes_table},
            .needs = need::tasks | need::tasks_by_start,
            .make = make_analysis<OperatorsAnalysis>};
}

}  // namespace npupipe::actors
