#include "diff/unit_choice.hpp"

#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>
#include <utility>

#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

using Kind = StatedUnit::Kind;

/// An operator that both sides have, for one unit.
struct SharedOperator {
    double calls_before;
    double calls_after;
    double ns;  ///< in the first run

    double ratio() const { return calls_after / calls_before; }
};

/// The one with the most time comes first.
std::vector<SharedOperator> shared_operators(const Units& before, const Units& after) {
    const std::map<std::string, Amount> later = after.operators();
    std::vector<SharedOperator> shared;
    for (const auto& [name, amount] : before.operators()) {
        const auto other = later.find(name);
        if (other == later.end() || amount.calls <= 0 || other->second.calls <= 0) continue;
        shared.push_back({amount.calls / before.count, other->second.calls / after.count, amount.ns / before.count});
    }
    std::stable_sort(shared.begin(), shared.end(), [](const auto& a, const auto& b) { return a.ns > b.ns; });
    return shared;
}

bool is_near(double ratio, double other) { return std::abs(ratio / other - 1) < 0.08; }

/// Steps that were inferred can be one layer in one run, and two layers or the whole model in the other. Then no
/// operator is called equally often in both. That is also so if every kernel was split, but then the runs still have
/// equally many steps, or equally many layers in a step.
bool are_same_steps(const UnitPair& pair) {
    if (!pair.before.is_inferred && !pair.after.is_inferred) return true;
    if (pair.before.count > 1 && rounded(pair.before.count) == rounded(pair.after.count)) return true;
    if (pair.before.layers() > 1 && pair.before.layers() == pair.after.layers()) return true;
    const std::vector<SharedOperator> shared = shared_operators(pair.before, pair.after);
    const auto is_as_frequent = [](const SharedOperator& each) {
        return each.calls_before > 0.5 && std::abs(each.ratio() - 1) < 0.01;
    };
    return shared.empty() || std::any_of(shared.begin(), shared.end(), is_as_frequent);
}

bool is_named(const Units& steps) { return is_named_kind(steps.kind); }

/// From 0 to 2: by how much the calls of a step differ, plus by how much its time does.
double distance_between(const Units& a, const Units& b) {
    std::map<std::string, std::pair<double, double>> calls;
    for (const auto& [name, amount] : a.operators()) calls[name].first = amount.calls / a.count;
    for (const auto& [name, amount] : b.operators()) calls[name].second = amount.calls / b.count;
    double different = 0;
    double all = 1;
    for (const auto& [name, both] : calls) {
        different += std::abs(both.first - both.second);
        all += both.first + both.second;
    }
    const double time_a = a.ns / a.count;
    const double time_b = b.ns / b.count;
    return different / all + std::abs(time_a - time_b) / (time_a + time_b + 1);
}

Units all_steps(const std::vector<Units>& kinds) {
    Units all;
    for (const Units& steps : kinds) all.add(steps);
    return all;
}

void pair_named_kinds(std::vector<Units>& before, std::vector<Units>& after, UnitChoice& choice) {
    for (auto earlier = before.begin(); earlier != before.end();) {
        const auto later = std::find_if(after.begin(), after.end(), [&](const Units& steps) {
            return is_named(steps) && steps.kind == earlier->kind;
        });
        if (later == after.end()) {
            ++earlier;
            continue;
        }
        choice.pairs.push_back({step_unit(later->kind, false), *earlier, *later});
        earlier = before.erase(earlier);
        after.erase(later);
    }
}

void pair_nearest_kinds(std::vector<Units>& before, std::vector<Units>& after, UnitChoice& choice) {
    const bool is_only_kind = choice.pairs.empty() && (before.size() == 1 || after.size() == 1);
    while (!before.empty() && !after.empty()) {
        std::tuple<double, std::ptrdiff_t, std::ptrdiff_t> best{INFINITY, 0, 0};
        for (auto a = before.begin(); a != before.end(); ++a) {
            for (auto b = after.begin(); b != after.end(); ++b) {
                // A kind of one step is seldom the partner of a kind of many.
                const double rarity = (a->count < 2) != (b->count < 2) ? 0.25 : 0;
                best = std::min(best, {distance_between(*a, *b) + rarity, a - before.begin(), b - after.begin()});
            }
        }
        const auto a = before.begin() + std::get<1>(best);
        const auto b = after.begin() + std::get<2>(best);
        const std::string& kind = is_named(*b) ? b->kind : a->kind;
        choice.pairs.push_back({step_unit(kind, is_only_kind), *a, *b});
        before.erase(a);
        after.erase(b);
    }
}

/// A change can make some steps a kind of their own, so those count with the kind that is most like them.
void place_unpaired(const std::vector<Units>& kinds, Units UnitPair::*side, char letter, UnitChoice& choice) {
    for (const Units& steps : kinds) {
        if (is_named(steps) || steps.count < 2) {
            choice.notes.push_back(fmt::format(
                "Only {} has steps of the kind {}, so they are not compared: {} of {}.", letter,
                quoted_name(steps.kind), text::spell_count(static_cast<std::uint64_t>(rounded(steps.count)), "step"),
                spell_time(steps.ns / steps.count)));
            continue;
        }
        const auto is_nearer = [&](const UnitPair& a, const UnitPair& b) {
            return distance_between(a.*side, steps) < distance_between(b.*side, steps);
        };
        ((*std::min_element(choice.pairs.begin(), choice.pairs.end(), is_nearer)).*side).add(steps);
    }
}

/// Without it in one run, the other run's steps would seem longer.
void drop_time_between(UnitPair& pair) {
    if (pair.before.has_time_between && pair.after.has_time_between) return;
    for (Units* units : {&pair.before, &pair.after}) {
        for (auto& [key, amount] : units->parts) {
            if (key.grouping == grouping::between_steps) units->ns -= std::exchange(amount.ns, 0);
        }
    }
}

UnitChoice by_steps(std::vector<Units> before, std::vector<Units> after) {
    UnitChoice choice{.is_by_steps = true};
    const auto has_named = [](const std::vector<Units>& kinds) {
        return std::any_of(kinds.begin(), kinds.end(), is_named);
    };
    const auto is_one_mixed_kind = [&](const std::vector<Units>& own, const std::vector<Units>& other) {
        return own.size() == 1 && !has_named(own) && own.front().count > 1 && other.size() > 1 && has_named(other);
    };
    if (is_one_mixed_kind(before, after) || is_one_mixed_kind(after, before)) {
        choice.pairs.push_back({"step", all_steps(before), all_steps(after)});
    } else {
        pair_named_kinds(before, after, choice);
        pair_nearest_kinds(before, after, choice);
        place_unpaired(before, &UnitPair::before, 'A', choice);
        place_unpaired(after, &UnitPair::after, 'B', choice);
    }
    for (UnitPair& pair : choice.pairs) drop_time_between(pair);
    std::stable_sort(choice.pairs.begin(), choice.pairs.end(),
                     [](const UnitPair& a, const UnitPair& b) { return a.after.ns > b.after.ns; });
    return choice;
}

UnitPair by_calls(UnitPair runs, double calls_before, double calls_after) {
    runs.unit = "call";
    runs.before.count *= calls_before;
    runs.after.count *= calls_after;
    return runs;
}

/// Of the operator with the most time, on one device.
double main_calls(const Units& run) {
    Amount main{run.count, -1};
    for (const auto& [name, amount] : run.operators()) {
        if (amount.ns > main.ns && amount.calls > 0) main = amount;
    }
    return main.calls / run.count;
}

/// If several operators all became more frequent by the same factor, the same loop ran for longer.
bool is_same_loop(const std::vector<SharedOperator>& shared) {
    double ns = 0;
    double alike_ns = 0;
    std::size_t alike = 0;
    for (const SharedOperator& each : shared) {
        ns += each.ns;
        if (!is_near(each.ratio(), shared.front().ratio())) continue;
        alike_ns += each.ns;
        ++alike;
    }
    return alike > 1 && alike_ns > 0.9 * ns;
}

/// With `has_other_loop`, the loops are known to differ, so more calls do not prove a longer run.
UnitChoice without_steps(const UnitPair& runs, Kind stated, bool has_other_loop) {
    const std::vector<SharedOperator> shared = shared_operators(runs.before, runs.after);
    const SharedOperator main =
        shared.empty() ? SharedOperator{main_calls(runs.before), main_calls(runs.after), 0} : shared.front();
    const UnitPair calls = by_calls(runs, main.calls_before, main.calls_after);
    const bool is_as_long = rounded(main.calls_before) == rounded(main.calls_after);
    const bool is_one_kernel = runs.before.operators().size() == 1 && main.calls_before > 1;
    if (stated == Kind::call || (is_as_long ? is_one_kernel : !has_other_loop && is_same_loop(shared)))
        return {{calls}};
    if (is_as_long) return {{runs}};
    return {.pairs = {runs, calls}, .is_open = true};
}

std::optional<double> count_in(std::string_view text) {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc{} || end != text.data() + text.size() || count == 0) return std::nullopt;
    return static_cast<double>(count);
}

}  // namespace

StatedUnit StatedUnit::parse(std::string_view text) {
    if (text.empty()) return {};
    if (text == "step") return {Kind::step};
    if (text == "call") return {Kind::call};
    if (text == "run") return {Kind::run};
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
        const std::optional<double> before = count_in(text.substr(0, colon));
        const std::optional<double> after = count_in(text.substr(colon + 1));
        if (before && after) return {Kind::counted_calls, *before, *after};
    }
    throw UsageError{fmt::format(
        "--unit takes step, call, run, or the number of calls that each run made, such as 700:2100; not '{}'", text)};
}

UnitChoice choose_units(const Breakdown& before, const Breakdown& after, const StatedUnit& stated) {
    const bool has_steps = !before.steps.empty() && !after.steps.empty();
    if (stated.kind == Kind::step && !has_steps)
        throw UsageError{fmt::format("--unit step: {} has no steps; try --unit call or --unit run",
                                     before.steps.empty() ? 'A' : 'B')};
    bool has_other_loop = false;
    if (has_steps && (stated.kind == Kind::none || stated.kind == Kind::step)) {
        UnitChoice choice = by_steps(before.steps, after.steps);
        if (stated.kind == Kind::step || std::all_of(choice.pairs.begin(), choice.pairs.end(), are_same_steps))
            return choice;
        // Only layers show that the step of one run is a part of the other's.
        has_other_loop = before.run.layers() == 0 && after.run.layers() == 0;
    }
    const UnitPair runs{"run", before.run, after.run};
    if (stated.kind == Kind::run) return {{runs}};
    if (stated.kind == Kind::counted_calls) return {{by_calls(runs, stated.calls_before, stated.calls_after)}};
    return without_steps(runs, stated.kind, has_other_loop);
}

}  // namespace npupipe::actors::comparing
