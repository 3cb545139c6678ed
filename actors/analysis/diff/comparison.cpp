#include "diff/comparison.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <cmath>

#include "support/layout.hpp"

namespace npupipe::actors {
namespace {

using Change = OperatorChange;
using Outcome = OperatorChange::Outcome;
using Unpaired = std::map<std::string_view, const OperatorFigures*>;

/// Where the median of another run of the same program may lie. A few calls say little of that.
std::pair<double, double> spread_of(const OperatorFigures& figures) {
    const double least = figures.median * (figures.count < 5 ? 0.1 : 0.005);
    return {std::min(figures.median_low, figures.median - least),
            std::max(figures.median_high, figures.median + least)};
}

/// The median of an operator with several shapes can lie anywhere between two of them, but its quartiles seldom do.
std::optional<double> shift_of_quartiles(const OperatorFigures& before, const OperatorFigures& after) {
    constexpr double least_calls = 100;
    constexpr double least_percent = 5;
    if (std::min(before.count, after.count) < least_calls) return std::nullopt;
    if (std::min({before.lower_quartile, before.upper_quartile, after.lower_quartile, after.upper_quartile}) == 0)
        return std::nullopt;
    const double lower = 100 * (after.lower_quartile / before.lower_quartile - 1);
    const double upper = 100 * (after.upper_quartile / before.upper_quartile - 1);
    if (std::min(lower, upper) > least_percent) return std::min(lower, upper);
    if (std::max(lower, upper) < -least_percent) return std::max(lower, upper);
    return std::nullopt;
}

Change change_between(const OperatorFigures& before, const OperatorFigures& after) {
    Change change{before, after, Outcome::within_spread, {}, (after.median - before.median) * after.count};
    if (before.median > 0) change.percent = 100 * (after.median / before.median - 1);
    if (spread_of(after).first > spread_of(before).second) change.outcome = Outcome::slower;
    if (spread_of(after).second < spread_of(before).first) change.outcome = Outcome::faster;
    if (change.outcome != Outcome::within_spread) return change;

    change.impact = after.total - before.total;
    if (const std::optional<double> percent = shift_of_quartiles(before, after)) {
        return {before, after, *percent > 0 ? Outcome::slower : Outcome::faster, percent,
                after.total * *percent / (100 + *percent)};
    }
    return change;
}

Unpaired operators_of(const RunFigures& run) {
    Unpaired operators;
    for (const auto& [name, figures] : run.operators) operators[name] = &figures;
    return operators;
}

/// A name may itself hold an equals sign.
Change take_pair(std::string_view pair, Unpaired& before, Unpaired& after) {
    for (std::size_t at = pair.find('='); at != std::string_view::npos; at = pair.find('=', at + 1)) {
        const std::string_view x = pair.substr(0, at);
        const std::string_view y = pair.substr(at + 1);
        if (!before.contains(x) || !after.contains(y)) continue;
        return change_between(*before.extract(x).mapped(), *after.extract(y).mapped());
    }
    const std::string_view x = pair.substr(0, pair.find('='));
    const bool has_first = before.contains(x);
    throw UsageError{
        fmt::format("--pair {}: {} has no operator '{}', or it is paired already; --json lists the whole names", pair,
                    has_first ? "B" : "A", has_first ? pair.substr(x.size() + 1) : x)};
}

std::vector<std::string> warnings_on(const RunFigures& before, const RunFigures& after) {
    std::vector<std::string> warnings;
    for (const auto& [setting, value] : before.settings) {
        const auto other = after.settings.find(setting);
        if (other == after.settings.end() || other->second == value) continue;
        warnings.push_back(fmt::format("the runs' settings differ, which changes times too: {} {} in A, {} in B",
                                       setting, value, other->second));
    }
    for (const RunFigures* run : {&before, &after}) {
        if (!run->is_complete) warnings.push_back(run->path + " lost records, so its counts and totals are too low");
        if (run->unlisted_time > 0) {
            warnings.push_back(
                fmt::format("{} has too many operators to list; the smallest, with {} in all, are not compared",
                            run->path, text::spell_duration(std::llround(std::min(run->unlisted_time, 0x1p62)))));
        }
        if (run->operators.empty()) warnings.push_back(run->path + " lists no operator");
    }
    return warnings;
}

}  // namespace

Comparison compare_runs(RunFigures before, RunFigures after, const std::vector<std::string>& pairs,
                        std::optional<double> fail_over) {
    Unpaired earlier = operators_of(before);
    Unpaired later = operators_of(after);
    std::vector<Change> changes;
    changes.reserve(earlier.size() + later.size());
    for (const std::string& pair : pairs) changes.push_back(take_pair(pair, earlier, later));
    for (const auto& [name, figures] : earlier) {
        const bool is_only_kernel = before.operators.size() == 1 && after.operators.size() == 1;
        const auto partner = later.extract(is_only_kernel ? later.begin()->first : name);
        changes.push_back(partner ? change_between(*figures, *partner.mapped())
                                  : Change{*figures, {}, Outcome::vanished, {}, -figures->total});
    }
    for (const auto& [name, figures] : later) changes.push_back({{}, *figures, Outcome::added, {}, figures->total});

    // Such an operator may be among those that the other run does not list.
    std::erase_if(changes, [&](const Change& change) {
        return (!change.before && before.unlisted_time > 0) || (!change.after && after.unlisted_time > 0);
    });

    std::vector<std::string> warnings = warnings_on(before, after);
    for (Change& change : changes) {
        if (fail_over && change.outcome == Outcome::within_spread && change.percent > std::max(*fail_over, 10.0)) {
            warnings.push_back(
                fmt::format("the median of {} rose by {:.1f}%, but its calls are too few or too varied to tell",
                            change.after->name, *change.percent));
        }
        change.is_regression =
            fail_over && change.outcome == Outcome::slower && change.percent.value_or(INFINITY) > *fail_over;
    }
    const auto rank = [](const Change& change) {
        return std::pair{change.outcome == Outcome::within_spread, -std::abs(change.impact)};
    };
    std::stable_sort(changes.begin(), changes.end(),
                     [&](const Change& a, const Change& b) { return rank(a) < rank(b); });
    std::vector<std::string> errors;
    const auto is_paired = [](const Change& change) { return change.before && change.after; };
    if (fail_over && std::none_of(changes.begin(), changes.end(), is_paired))
        errors.emplace_back("the runs have no operator in common, so --fail-over checked nothing; use --pair");
    return {std::move(before), std::move(after), fail_over, std::move(changes), std::move(warnings), std::move(errors)};
}

}  // namespace npupipe::actors
