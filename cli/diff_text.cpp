#include "diff_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/change_tables.hpp"
#include "support/comparison_words.hpp"

namespace npupipe::cli {
namespace {

using namespace words;
using Change = OperatorChange;
using Outcome = OperatorChange::Outcome;

/// A pipe's ratio that moved by less is not mentioned in the text.
constexpr double notable_ratio = 0.05;

std::string label_of(const Change& change) {
    if (!change.before || !change.after || change.before->name == change.after->name) {
        return text::spell_name((change.before ? change.before : change.after)->name);
    }
    return text::spell_name(change.before->name) + " -> " + text::spell_name(change.after->name);
}

text::Line line_of(const Change& change) {
    text::Line line{{change.is_regression ? "REGRESSION" : name_of(change.outcome), spell_percent(change.percent)},
                    change.input_shapes.empty() ? label_of(change) : "  at " + text::spell_name(change.input_shapes)};
    const auto add = [&](double OperatorFigures::*figure, std::string (*spell)(double)) {
        for (const std::optional<OperatorFigures>* run : {&change.before, &change.after})
            line.figures.push_back(*run ? spell((**run).*figure) : "-");
    };
    add(&OperatorFigures::median, spell_time);
    add(&OperatorFigures::count, spell_calls);
    add(&OperatorFigures::total, spell_time);
    const bool has_both = change.before && change.after && change.before->total > 0;
    line.figures.push_back(has_both ? spell_percent(100 * (change.after->total / change.before->total - 1)) : "-");
    return line;
}

std::string counters_of(const Change& change) {
    if (!change.before || !change.after || change.before->cycles * change.after->cycles == 0) return "";
    const OperatorFigures& before = *change.before;
    const OperatorFigures& after = *change.after;
    std::vector<std::string> parts;
    for (const auto& [pipe, ratio] : before.pipes) {
        const auto other = after.pipes.find(pipe);
        if (other == after.pipes.end() || std::abs(other->second - ratio) < notable_ratio) continue;
        parts.push_back(fmt::format("{} {:.2f} -> {:.2f}", pipe, ratio, other->second));
    }
    if (before.verdict != after.verdict && !before.verdict.empty() && !after.verdict.empty()) {
        parts.push_back(before.verdict + " -> " + after.verdict);
    }
    if (parts.empty() && change.outcome == Outcome::within_spread) return "";
    parts.insert(parts.begin(),
                 fmt::format("{} -> {} cycles a call", spell_calls(before.cycles), spell_calls(after.cycles)));
    return text::wrap(text::make_printable(fmt::format("{}: {}", label_of(change), fmt::join(parts, "; "))), "  - ");
}

std::string headline(char letter, const RunFigures& run) {
    return fmt::format("{}: {}\n   {}, busy {}, idle {}{}\n", letter, text::make_printable(run.path),
                       text::spell_count(run.operators.size(), "operator"),
                       run.busy ? spell_time(*run.busy) : "unknown", run.idle ? spell_time(*run.idle) : "unknown",
                       run.is_host_bound.value_or(false) ? ", host-bound" : "");
}

std::string conclusion(const Comparison& comparison) {
    std::map<Outcome, std::size_t> counts;
    for (const Change& change : comparison.changes) ++counts[change.outcome];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [outcome, number] : counts) parts.push_back(text::spell_count(number) + ' ' + name_of(outcome));
    const std::string tally = !parts.empty()               ? fmt::format("Operators: {}.", fmt::join(parts, ", "))
                              : comparison.members.empty() ? "No operators."
                                                           : "Operators:";
    if (!comparison.fail_over) return tally.ends_with(':') ? "" : tally + '\n';
    return fmt::format("{} {} over {}%.\nThe gate {}.\n", tally,
                       text::spell_count(comparison.regressions(), "regression"), *comparison.fail_over,
                       comparison.passed() ? "passes" : "fails");
}

std::string table_text(const ChangeTable& table) {
    std::vector<text::Line> lines{table.header};
    lines.insert(lines.end(), table.rows.begin(), table.rows.end());
    for (text::Line& line : lines) line.label = text::spell_name(line.label);
    return '\n' + text::make_printable(table.title) + '\n' + text::line_up(lines);
}

std::string operators_text(const Comparison& comparison, std::size_t top) {
    std::vector<text::Line> lines{
        {{"Outcome", "Change", "Median A", "Median B", "Calls A", "Calls B", "Total A", "Total B", "Change"}, "Name"}};
    std::string counters;
    std::size_t listed = 0;
    for (const Change& change : comparison.changes) {
        if (listed >= top && !change.is_regression) continue;
        ++listed;
        lines.push_back(line_of(change));
        for (const Change* shape : notable_shapes(change)) lines.push_back(line_of(*shape));
        counters += counters_of(change);
    }
    if (listed == 0) return "";
    std::string text = "\nOperators, by the median of a call\n" + text::line_up(lines);
    if (const std::size_t more = comparison.changes.size() - listed; more > 0)
        text += fmt::format("  and {} more; see --top\n", text::spell_count(more));
    return counters.empty() ? text : text + "\nCounters\n" + counters;
}

std::string details_of(const Comparison& comparison, std::size_t top) {
    std::string text;
    for (const WholeChange& whole : comparison.wholes) text += text::wrap(text::make_printable(whole.sentence), "");
    for (const std::string& note : comparison.notes) text += text::wrap(text::make_printable(note), "  - ");
    for (const ChangeTable& table : change_tables(comparison, top)) text += table_text(table);
    return text + operators_text(comparison, top);
}

}  // namespace

std::string as_text(const Comparison& comparison, std::size_t top) {
    std::string text = headline('A', comparison.before) + headline('B', comparison.after);
    if (!comparison.wholes.empty()) text += comparison.name.empty() ? "\n" : "\nOver " + comparison.name + ":\n";
    text += details_of(comparison, top);
    for (const Comparison* member : notable_members(comparison))
        text += "\n== " + text::make_printable(member->name) + " ==\n" + details_of(*member, top);
    return text + '\n' + conclusion(comparison);
}

}  // namespace npupipe::cli
