#include "diff/operator_changes.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <cmath>

namespace npupipe::actors::comparing {
namespace {

using Change = OperatorChange;
using Outcome = OperatorChange::Outcome;
using Figures = std::map<std::string, OperatorFigures>;
using Unpaired = std::map<std::string_view, const OperatorFigures*>;

/// Where the median of another run of the same program may lie. A few calls say little of that: in two real runs of
/// one training step, kernels of a few µs differ by up to 4 µs.
std::pair<double, double> spread_of(const OperatorFigures& figures) {
    constexpr double jitter_ns = 2'500;
    const bool has_few_calls = figures.count < 5 * figures.devices;
    const double least = has_few_calls ? std::max(0.1 * figures.median, jitter_ns) : 0.005 * figures.median;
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

Change vanished(const OperatorFigures& before) { return {before, {}, Outcome::vanished, {}, -before.total}; }
Change added(const OperatorFigures& after) { return {{}, after, Outcome::added, {}, after.total}; }

void rank_by_impact(std::vector<Change>& changes) {
    const auto rank = [](const Change& change) {
        return std::pair{change.outcome == Outcome::within_spread, -std::abs(change.impact)};
    };
    std::stable_sort(changes.begin(), changes.end(),
                     [&](const Change& a, const Change& b) { return rank(a) < rank(b); });
}

std::vector<Change> compare_shapes(const Figures& before, const Figures& after) {
    std::vector<Change> changes;
    for (const auto& [shapes, figures] : before) {
        const auto other = after.find(shapes);
        changes.push_back(other == after.end() ? vanished(figures) : change_between(figures, other->second));
        changes.back().input_shapes = shapes;
    }
    for (const auto& [shapes, figures] : after) {
        if (!before.contains(shapes)) changes.emplace_back(added(figures)).input_shapes = shapes;
    }
    rank_by_impact(changes);
    return changes;
}

/// The median of all calls misses a rare large shape, and it moves when only the mix of shapes does. So this judges
/// the operator by the time that B's calls would have taken in A, at the shapes that both runs have.
void judge_by_shapes(Change& change) {
    OperatorFigures before{.count = change.before->count, .devices = change.before->devices};
    OperatorFigures after{.count = change.after->count, .devices = change.after->devices};
    double shared_ns = 0;
    double shared_mix = 0;
    double clear_impact = 0;
    for (const Change& shape : change.shapes) {
        if (!shape.before || !shape.after) continue;
        for (const auto figure :
             {&OperatorFigures::median, &OperatorFigures::median_low, &OperatorFigures::median_high}) {
            before.*figure += *shape.before.*figure * shape.after->count;
            after.*figure += *shape.after.*figure * shape.after->count;
        }
        shared_ns += shape.after->total;
        shared_mix += std::min(shape.before->count / before.count, shape.after->count / after.count);
        if (shape.outcome != Outcome::within_spread) clear_impact += shape.impact;
    }
    const bool has_same_mix = shared_mix > 0.98;
    if (before.median <= 0 || shared_ns < change.after->total / 20) return;
    const double percent = 100 * (after.median / before.median - 1);
    const bool is_clear =
        std::abs(clear_impact) > std::max(0.01 * before.median, std::abs(after.median - before.median) / 2);
    Outcome outcome = change_between(before, after).outcome;
    if (is_clear) outcome = percent > 0 ? Outcome::slower : Outcome::faster;
    // Shapes with a few calls each say less than all the calls together.
    if (outcome == Outcome::within_spread && has_same_mix && change.outcome != outcome) return;
    change.outcome = outcome;
    change.percent = percent;
    change.impact =
        outcome == Outcome::within_spread ? change.after->total - change.before->total : after.median - before.median;
}

Unpaired operators_of(const RunFigures& run) {
    Unpaired operators;
    for (const auto& [name, figures] : run.operators) operators[name] = &figures;
    return operators;
}

/// A name may itself hold an equals sign.
std::optional<Change> take_pair(std::string_view pair, Unpaired& before, Unpaired& after) {
    for (std::size_t at = pair.find('='); at != std::string_view::npos; at = pair.find('=', at + 1)) {
        const std::string_view x = pair.substr(0, at);
        const std::string_view y = pair.substr(at + 1);
        if (!before.contains(x) || !after.contains(y)) continue;
        return change_between(*before.extract(x).mapped(), *after.extract(y).mapped());
    }
    return std::nullopt;
}

[[noreturn]] void refuse_pair(std::string_view pair, const Unpaired& before) {
    const std::string_view x = pair.substr(0, pair.find('='));
    const bool has_first = before.contains(x);
    throw UsageError{
        fmt::format("--pair {}: {} has no operator '{}', or it is paired already; --json lists the whole names", pair,
                    has_first ? "B" : "A", has_first ? pair.substr(x.size() + 1) : x)};
}

void add_shapes(Change& change, const Run& before, const Run& after) {
    if (!change.before || !change.after) return;
    const auto earlier = before.shapes.find(change.before->name);
    const auto later = after.shapes.find(change.after->name);
    if (earlier == before.shapes.end() || later == after.shapes.end()) return;
    change.shapes = compare_shapes(earlier->second, later->second);
    if (change.shapes.size() > 1) judge_by_shapes(change);
}

}  // namespace

std::vector<Change> compare_operators(const Run& before, const Run& after, const std::vector<std::string>& pairs,
                                      bool skips_absent) {
    Unpaired earlier = operators_of(before.figures);
    Unpaired later = operators_of(after.figures);
    const bool is_only_kernel = earlier.size() == 1 && later.size() == 1;
    std::vector<Change> changes;
    changes.reserve(earlier.size() + later.size());
    for (const std::string& pair : pairs) {
        std::optional<Change> change = take_pair(pair, earlier, later);
        if (!change && !skips_absent) refuse_pair(pair, earlier);
        if (change) changes.push_back(std::move(*change));
    }
    for (const auto& [name, figures] : earlier) {
        const auto partner = later.extract(is_only_kernel ? later.begin()->first : name);
        changes.push_back(partner ? change_between(*figures, *partner.mapped()) : vanished(*figures));
    }
    for (const auto& [name, figures] : later) changes.push_back(added(*figures));

    // Such an operator may be among those that the other run does not list.
    std::erase_if(changes, [&](const Change& change) {
        return (!change.before && before.figures.unlisted_time > 0) ||
               (!change.after && after.figures.unlisted_time > 0);
    });
    for (Change& change : changes) add_shapes(change, before, after);
    rank_by_impact(changes);
    return changes;
}

}  // namespace npupipe::actors::comparing
