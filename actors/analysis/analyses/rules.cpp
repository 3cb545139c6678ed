// Lists what each rule of advice costs, and hands in a finding for each rule that costs enough.
#include "advice/rules.hpp"

#include <fmt/format.h>

#include "answers/findings.hpp"
#include "answers/results.hpp"
#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

constexpr auto advice_table = declare_table(
    "advice",
    "A row for each device and rule of advice that costs it time, and for each of the rule's largest subjects.",
    column::device, column::text("rule", "Rule", "The rule, which is also the kind of its finding"),
    column::text("subject", "Subject", "The operator or API call that it applies to"),
    column::integer("count", "Count", "How many calls, gaps or transfers it applies to"),
    column::duration("time_ns", "Time(us)", "The time that they cost"));

class RulesAnalysis final : public Analysis {
public:
    /// Of the run. A rule that costs less has rows, but no finding.
    static constexpr double least_percent = 1;
    /// Further subjects of a rule are added up as one.
    static constexpr std::size_t max_subjects = 20;

    explicit RulesAnalysis(AnalysisContext& context)
        : context_{context},
          results_{context.shared<Results>()},
          costs_{context.shared<RuleCosts>()},
          table_{context.names, advice_table} {}

    void finish() override {
        for (const OperatorTotals* row : results_.operators.rows) judge_ai_cpu(*row);
        for (const OperatorTotals* row : context_.shared<OperatorsByShape>().ranked.rows) judge_shape(*row);

        std::map<std::pair<std::uint32_t, std::size_t>, std::vector<Subject>> rules;  // by device and rule
        for (const auto& [key, cost] : costs_.all())
            rules[{std::get<0>(key), std::get<1>(key)}].push_back({std::get<2>(key), cost});
        for (auto& [key, subjects] : rules) {
            std::stable_sort(subjects.begin(), subjects.end(),
                             [](const Subject& a, const Subject& b) { return a.cost.ns > b.cost.ns; });
            list(key.first, advice_rules[key.second], subjects);
            report(key.first, advice_rules[key.second], subjects);
        }
    }

    void write(core::Batch& tables, bool is_last) override {
        if (is_last) table_.write_to(tables);
    }

private:
    struct Subject {
        std::string_view name;
        RuleCosts::Cost cost;
    };

    static RuleCosts::Cost sum_of(std::span<const Subject> subjects) {
        RuleCosts::Cost sum;
        for (const Subject& each : subjects) sum = {sum.count + each.cost.count, saturated_sum(sum.ns, each.cost.ns)};
        return sum;
    }

    /// An operator whose AI CPU tasks serve its own kernel, as PyPTO's do, is meant to run there.
    void judge_ai_cpu(const OperatorTotals& row) {
        constexpr std::size_t rule = rule_with(Sign::on_ai_cpu);
        if (row.ai_cpu_ns == 0 || row.joint_ns > 0 || row.communicates) return;
        if (row.durations.most_ns <= advice_rules[rule].limit) return;
        const std::int64_t ns = context_.has_timeline() ? std::min(row.ai_cpu_ns, row.alone_ns) : row.ai_cpu_ns;
        costs_.add(row.device, rule, core::view(row.name), {row.ai_cpu_calls, ns});
    }

    /// A better shape can gain at most the time beyond what the work takes at the peak.
    void judge_shape(const OperatorTotals& row) {
        if (row.misfit == Misfit::none) return;
        const double beyond_peak = std::max(1 - row.work.get().percent().value_or(0) / 100, 0.0);
        costs_.add(row.device, rule_with(row.misfit == Misfit::matrix ? Sign::misfit_matrix : Sign::misfit_attention),
                   fmt::format("{} {}", row.kind(), row.shapes.substr(0, row.shapes.find_last_not_of(';') + 1)),
                   {row.durations.count, static_cast<std::int64_t>(std::min(
                                             static_cast<double>(row.durations.total_ns) * beyond_peak, 0x1p62))});
    }

    void list(std::uint32_t device, const AdviceRule& rule, std::span<const Subject> subjects) {
        const auto add_row = [&](std::string_view name, const RuleCosts::Cost& cost) {
            table_.add_row({cell::integer(device), table_.own(rule.kind),
                            name.empty() ? npupipe_cell{} : table_.own(name), cell::integer(cost.count),
                            cell::duration(cost.ns)});
        };
        const std::size_t listed = std::min(subjects.size(), max_subjects);
        for (const Subject& subject : subjects.first(listed)) add_row(subject.name, subject.cost);
        if (listed < subjects.size()) add_row("(others)", sum_of(subjects.subspan(listed)));
    }

    void report(std::uint32_t device, const AdviceRule& rule, std::span<const Subject> subjects) {
        const DeviceResults& results = results_.devices.of(device);
        const ByCause& idle = results.idle.times();
        const std::int64_t run_ns =
            context_.has_timeline() ? results.busy_ns + idle.sum() - idle[Cause::before_first] - idle[Cause::after_last]
                                    : results.operators_ns;
        const RuleCosts::Cost sum = sum_of(subjects);
        const double percent = run_ns > 0 ? 100 * static_cast<double>(sum.ns) / static_cast<double>(run_ns) : 0;
        if (percent < least_percent) return;
        const std::string time =
            fmt::format("{} ({} of {})", text::spell_duration(sum.ns), text::spell_percent(percent),
                        context_.has_timeline() ? "the run" : "the operators' time");
        const std::string words =
            fmt::format(fmt::runtime(rule.finding), fmt::arg("time", time),
                        fmt::arg("subject", text::spell_name(subjects.front().name)),
                        fmt::arg("count", text::spell_count(static_cast<std::uint64_t>(sum.count), rule.noun)));
        hand_in(context_, {rule.kind, sum.ns, percent, words, std::string{rule.advice}, nullptr, device});
    }

    AnalysisContext& context_;
    Results& results_;
    RuleCosts& costs_;
    core::TableBuilder table_;
};

}  // namespace

AnalysisType rules_analysis() {
    return {.name = "rules",
            .tables = {advice_table},
            .needs = 0,
            .make = make_analysis<RulesAnalysis>,
            .uses = {"transfers", "operators", "host_work"}};
}

}  // namespace npupipe::actors
