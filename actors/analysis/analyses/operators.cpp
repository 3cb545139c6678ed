// The totals of each operator, by name, by type and by shape, and how near it comes to the peak rates.
#include "answers/alone_time.hpp"
#include "answers/operator_table.hpp"
#include "answers/results.hpp"
#include "host/analysis.hpp"
#include "roofline/counted_cores.hpp"

namespace npupipe::actors {
namespace {

constexpr Option chip_option{"chip", "", "The chip whose peak rates the operators are compared with, such as 910B3"};
constexpr auto peak_tflops_option =
    Option{"peak_tflops", 0.0, "The peak rate of FP16 arithmetic in TFLOP/s, or 0 for the chip's"}.between(0, 1e6);
constexpr auto peak_bandwidth_option =
    Option{"peak_gb_per_s", 0.0, "The peak memory bandwidth in GB/s, or 0 for the chip's"}.between(0, 1e6);

std::string configure_peaks(const Options& options, SharedValues& settings) {
    settings.shared<PeakSettings>() = {std::string{options[chip_option]}, options[peak_tflops_option],
                                       options[peak_bandwidth_option]};
    const std::string problem = check_chip(options[chip_option]);
    return problem.empty() ? "" : "chip: " + problem;
}

class OperatorsAnalysis final : public Analysis {
public:
    static constexpr std::size_t rows_in_piece = 256;

    explicit OperatorsAnalysis(AnalysisContext& context)
        : context_{context},
          results_{context.shared<Results>()},
          counters_{context.capture, context.profile},
          operators_{counters_, context.names},
          basis_{counters_, {}, context.has_timeline(), context.shared<Rooflines>()},
          counted_cores_{context.capture} {}

    [[gnu::flatten]] void annotate(std::span<const npupipe_task> tasks, std::span<TaskFacts> facts) override {
        if (context_.has(NPUPIPE_CAPTURE_NO_TASKS)) return;
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            const npupipe_task& task = tasks[i];
            counted_cores_.add(task);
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
        compare_with_peaks();
        context_.shared<OperatorsByShape>().ranked = operators_.ranked(By::shape);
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
            ranked_ = ++table_ == 1 ? results_.operator_types : context_.shared<OperatorsByShape>().ranked;
            if (!has_more()) table_of_peaks(context_.names, basis_.rooflines).write_to(tables);
        }
    }

    bool has_more() const override { return table_ < order.size(); }

private:
    static constexpr std::array order{By::name, By::type, By::shape};

    void compare_with_peaks() {
        auto& rooflines = context_.shared<Rooflines>();
        for (const auto& [id, ns] : basis_.devices_ns) {
            rooflines[id].peak = peak_of(context_.shared<PeakSettings>(), context_.profile.device(id).capacity,
                                         counted_cores_.core_mhz(id));
        }
        operators_.compare_with_peaks(rooflines);
    }

    AnalysisContext& context_;
    Results& results_;
    PipeCounters counters_;
    Operators operators_;
    OperatorBasis basis_;
    CountedCores counted_cores_;
    PerDevice<AloneTime> alone_;

    // The table that is being written.
    std::size_t table_ = 0;
    RankedOperators ranked_;
    std::size_t written_ = 0;
};

}  // namespace

AnalysisType operators_analysis() {
    return {.name = "operators",
            .tables = {operators_table, operator_types_table, operator_shapes_table, peaks_table},
            .needs = need::tasks | need::tasks_by_start,
            .make = make_analysis<OperatorsAnalysis>,
            .stage = Stage::operators,
            .options = {chip_option.raw(), peak_tflops_option.raw(), peak_bandwidth_option.raw()},
            .configure = configure_peaks};
}

}  // namespace npupipe::actors
