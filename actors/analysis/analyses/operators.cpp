// The totals of each operator, by name, by type and by shape.
#include "answers/alone_time.hpp"
#include "answers/operator_table.hpp"
#include "answers/results.hpp"
#include "host/analysis.hpp"

namespace npupipe::actors {
namespace {

class OperatorsAnalysis final : public Analysis {
public:
    static constexpr std::size_t rows_in_piece = 1024;

    explicit OperatorsAnalysis(AnalysisContext& context)
        : context_{context},
          results_{context.shared<Results>()},
          counters_{context.capture, context.profile},
          operators_{counters_, context.names},
          basis_{counters_, {}, context.has_timeline()} {}

    [[gnu::flatten]] void on_tasks(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts) override {
        if (context_.has(NPUPIPE_CAPTURE_NO_TASKS)) return;
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const npupipe_task& task = tasks[i];
            // The kernel that carries a collective out is a part of it, and the collective has a record of its own.
            const bool is_part = task.communication != nullptr && (task.flags & NPUPIPE_TASK_COLLECTIVE) == 0;
            if ((task.flags & NPUPIPE_TASK_OPERATOR) == 0 || is_part || !facts[i].is_inside()) continue;
            operators_.add(task, facts[i], context_.has_timeline());
        }
    }

    [[gnu::flatten]] void on_tasks_by_start(std::span<OrderedTask> tasks) override {
        for (const OrderedTask& task : tasks) {
            operators_.add_by_start(task);
            if (task.is_kernel()) alone_.of(task.device).add(task);
        }
    }

    void finish() override {
        for (auto& [id, alone] : alone_) alone.finish();
        operators_.finish();
        basis_.devices_ns = operators_.totals_ns();
        for (const auto& [id, ns] : basis_.devices_ns) results_.devices.of(id).operators_ns = ns;
        results_.operator_types = operators_.ranked(By::type);
        ranked_ = results_.operators = operators_.ranked(By::name);
    }

    void write(core::Batch& tables, bool is_last) override {
        while (is_last && has_more()) {
            const std::span rest = std::span{ranked_.rows}.subspan(written_);
            const std::span piece = rest.first(std::min(rest.size(), rows_in_piece));
            operator_table(context_.names, order[table_], piece, basis_).write_to(tables);
            written_ += piece.size();
            if (piece.size() < rest.size()) return;
            written_ = 0;
            if (++table_ < order.size()) ranked_ = operators_.ranked(order[table_]);
        }
    }

    bool has_more() const override { return table_ < order.size(); }

private:
    static constexpr std::array order{By::name, By::type, By::shape};

    AnalysisContext& context_;
    Results& results_;
    PipeCounters counters_;
    Operators operators_;
    OperatorBasis basis_;
    PerDevice<AloneTime> alone_;

    // The table that is being written.
    std::size_t table_ = 0;
    RankedOperators ranked_;
    std::size_t written_ = 0;
};

}  // namespace

AnalysisType operators_analysis() {
    return {.name = "operators",
            .tables = {operators_table, operator_types_table, operator_shapes_table},
            .needs = need::tasks | need::tasks_by_start,
            .make = make_analysis<OperatorsAnalysis>};
}

}  // namespace npupipe::actors
