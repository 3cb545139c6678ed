#include "diff_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::cli {
namespace {

using Change = OperatorChange;
using Outcome = OperatorChange::Outcome;

/// A pipe's ratio that moved by less is not mentioned in the text.
constexpr double notable_ratio = 0.05;

std::int64_t whole(double value) { return std::llround(std::clamp(value, -0x1p62, 0x1p62)); }
std::string duration(double ns) { return text::spell_duration(whole(ns)); }
std::string count(double number) { return text::spell_count(whole(number)); }

std::string label_of(const Change& change) {
    if (!change.before || !change.after || change.before->name == change.after->name) {
        return text::spell_name((change.before ? change.before : change.after)->name);
    }
    return text::spell_name(change.before->name) + " -> " + text::spell_name(change.after->name);
}

text::Line line_of(const Change& change) {
    text::Line line{{change.is_regression ? "REGRESSION" : name_of(change.outcome),
                     change.percent ? fmt::format("{:+.1f}%", *change.percent) : "-"},
                    label_of(change)};
    const auto add = [&](double OperatorFigures::*figure, std::string (*spell)(double)) {
        for (const std::optional<OperatorFigures>* run : {&change.before, &change.after})
            line.figures.push_back(*run ? spell((**run).*figure) : "-");
    };
    add(&OperatorFigures::median, duration);
    add(&OperatorFigures::count, count);
    add(&OperatorFigures::total, duration);
    const bool has_both = change.before && change.after && change.before->total > 0;
    line.figures.push_back(has_both ? fmt::format("{:+.1f}%", 100 * (change.after->total / change.before->total - 1))
                                    : "-");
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
    parts.insert(parts.begin(), fmt::format("{} -> {} cycles a call", count(before.cycles), count(after.cycles)));
    return text::wrap(text::make_printable(fmt::format("{}: {}", label_of(change), fmt::join(parts, "; "))), "  - ");
}

std::string headline(char letter, const RunFigures& run) {
    return fmt::format("{}: {}\n   {}, busy {}, idle {}{}\n", letter, text::make_printable(run.path),
                       text::spell_count(run.operators.size(), "operator"), run.busy ? duration(*run.busy) : "unknown",
                       run.idle ? duration(*run.idle) : "unknown",
                       run.is_host_bound.value_or(false) ? ", host-bound" : "");
}

std::string conclusion(const Comparison& comparison) {
    std::map<Outcome, std::size_t> counts;
    for (const Change& change : comparison.changes) ++counts[change.outcome];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [outcome, number] : counts) parts.push_back(text::spell_count(number) + ' ' + name_of(outcome));
    const std::string tally = parts.empty() ? "No operators." : fmt::format("Operators: {}.", fmt::join(parts, ", "));
    if (!comparison.fail_over) return tally + '\n';
    return fmt::format("{} {} over {}%.\n", tally, text::spell_count(comparison.regressions(), "regression"),
                       *comparison.fail_over);
}

}  // namespace

std::string as_text(const Comparison& comparison, std::size_t top) {
    std::vector<text::Line> lines{
        {{"Outcome", "Change", "Median A", "Median B", "Calls A", "Calls B", "Total A", "Total B", "Change"}, "Name"}};
    std::string counters;
    for (const Change& change : comparison.changes) {
        if (lines.size() > top && !change.is_regression) continue;
        lines.push_back(line_of(change));
        counters += counters_of(change);
    }
    std::string text = headline('A', comparison.before) + headline('B', comparison.after) + '\n';
    if (lines.size() > 1) text += text::line_up(lines);
    if (const std::size_t more = comparison.changes.size() + 1 - lines.size(); more > 0) {
        text += fmt::format("  and {} more; see --top\n", text::spell_count(more));
    }
    if (!counters.empty()) text += "\nCounters\n" + counters;
    return text + '\n' + conclusion(comparison);
}

}  // namespace npupipe::cli
