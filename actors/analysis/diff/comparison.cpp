#include "diff/comparison.hpp"

#include <fmt/format.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <cmath>

#include "diff/differences.hpp"
#include "diff/operator_changes.hpp"
#include "diff/whole_change.hpp"
#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

bool is_allowed(const DiffOptions& options, std::string_view allowance) {
    return std::count(options.allowed.begin(), options.allowed.end(), allowance) > 0;
}

bool is_paired(const OperatorChange& change) { return change.before && change.after; }

/// Gives paired operators one name. Without `has_idle_time`, only the kernels' time is kept.
Breakdown prepared(Breakdown breakdown, const std::map<std::string, std::string>& names, bool has_idle_time) {
    const auto prepare = [&](Units& units) {
        std::map<PartKey, Amount> parts;
        for (const auto& [key, amount] : units.parts) {
            const auto name = key.grouping == grouping::operators ? names.find(key.name) : names.end();
            if (key.grouping == grouping::idle && !has_idle_time) {
                units.ns -= amount.ns;
            } else {
                parts[name == names.end() ? key : PartKey{key.grouping, name->second, key.shapes}] += amount;
            }
        }
        units.parts = std::move(parts);
    };
    prepare(breakdown.run);
    std::for_each(breakdown.steps.begin(), breakdown.steps.end(), prepare);
    return breakdown;
}

std::string spell_set_apart(const SetApart& each) {
    const auto counted = [&](const char* noun) {
        return text::spell_count(static_cast<std::uint64_t>(rounded(each.count)), noun);
    };
    const std::string time = spell_time(each.ns);
    if (each.what == "pause") return fmt::format("a pause of {} before {}", time, quoted_name(each.name));
    if (each.what == "warm-up calls")
        return fmt::format("{} of {} ({} longer than usual)", counted("warm-up call"), quoted_name(each.name), time);
    if (each.what == "warm-up steps") return fmt::format("{} ({})", counted("warm-up step"), time);
    if (each.what == "one-off step") return fmt::format("one step that was much slower than all others ({})", time);
    if (each.what == "cut steps") return fmt::format("{} ({})", counted("incomplete step"), time);
    return fmt::format("{} outside the steps ({})", counted("kernel"), time);
}

class Comparer {
public:
    Comparer(const Run& before, const Run& after, const DiffOptions& options, Place place)
        : before_{before},
          after_{after},
          options_{options},
          place_{place},
          result_{before.figures, after.figures, options.fail_over,
                  compare_operators(before, after, options.pairs, place == Place::in_tree || place == Place::in_job)} {}

    Comparison run() {
        compare_wholes();
        // Each rank says these for itself.
        if (place_ != Place::whole_job) {
            for (const Difference& difference : differences_between(before_, after_))
                add_difference(difference.text, difference.allowance, options_, result_);
            if (is_measured()) {
                name_set_apart('A', before_);
                name_set_apart('B', after_);
            }
        }
        compare_memory();
        if (options_.fail_over) {
            judge_wholes();
            judge_operators();
            if (place_ != Place::in_job) warn_of_doubtful_operators();
            require_shared_operator();
        }
        return std::move(result_);
    }

private:
    /// A mean without pauses cannot be compared with one that may hold some.
    bool is_measured() const { return before_.measured && after_.measured; }

    void compare_wholes() {
        std::map<std::string, std::string> earlier;
        std::map<std::string, std::string> later;
        for (const OperatorChange& change : result_.changes) {
            if (is_paired(change)) earlier[change.before->name] = later[change.after->name] = name_of_operator(change);
        }
        const bool has_idle_time = before_.figures.idle && after_.figures.idle;
        const auto side = [&](const Run& run, const auto& names) {
            return prepared(is_measured() ? *run.measured : run.estimated, names, has_idle_time);
        };
        choice_ = choose_units(side(before_, earlier), side(after_, later), StatedUnit::parse(options_.unit));
        for (const UnitPair& pair : choice_.pairs) result_.wholes.push_back(compare_whole(pair, options_.fail_over));

        const UnitPair& main = choice_.pairs.front();
        if (auto sentence = on_other_work(result_, main.before, main.after)) result_.notes.push_back(*sentence);
        if (choice_.is_open) say_that_unit_is_open();
        result_.notes.insert(result_.notes.end(), choice_.notes.begin(), choice_.notes.end());
        if (!has_idle_time) {
            result_.notes.emplace_back(
                "Idle time is not compared, because a profile does not say when its kernels ran.");
        } else if (!is_measured()) {
            result_.notes.emplace_back(
                "The parts are estimated from totals, because a summary lacks the table work_units. For exact parts, "
                "and "
                "to set pauses apart, export the profile again with its kernels.");
        }
    }

    void say_that_unit_is_open() {
        const WholeChange& call = result_.wholes.back();
        const auto on_one_device = [](double calls, double devices) { return spell_calls(calls / devices); };
        open_unit_ = fmt::format(
            "The unit of work is unclear: the main operator has {} calls in A and {} in B, and no steps show whether "
            "one run is just longer. Give --unit run if both runs did the same work, --unit call if one call is the "
            "same "
            "work, or --unit N:M if A did the work N times and B did it M times.",
            on_one_device(call.count_before, result_.wholes.front().count_before),
            on_one_device(call.count_after, result_.wholes.front().count_after));
        result_.notes.push_back(open_unit_);
        if ((result_.wholes.front().outcome == "slower") == (call.outcome == "slower")) return;
        for (WholeChange& each : result_.wholes) {
            each.outcome = "unclear";
            each.sentence = fmt::format("{} takes {} in A and {} in B ({}), but that may be the wrong unit.",
                                        each.unit == "run" ? "The run" : "A call", spell_time(each.before),
                                        spell_time(each.after), spell_percent(each.percent));
        }
    }

    void name_set_apart(char letter, const Run& run) {
        constexpr std::size_t most_named = 4;
        std::vector<SetApart> all = run.set_apart;
        std::erase_if(all, [&](const SetApart& each) { return each.is_of_steps != choice_.is_by_steps; });
        std::stable_sort(all.begin(), all.end(), [](const SetApart& a, const SetApart& b) {
            return std::pair{a.what != "pause", -a.ns} < std::pair{b.what != "pause", -b.ns};
        });
        std::vector<std::string> phrases;
        for (std::size_t i = 0; i < std::min(all.size(), most_named); ++i) phrases.push_back(spell_set_apart(all[i]));
        if (all.size() > most_named)
            phrases.push_back(fmt::format("and {} more in the table set_apart", all.size() - most_named));
        if (!all.empty())
            result_.notes.push_back(fmt::format("Set apart in {}: {}.", letter, fmt::join(phrases, "; ")));
    }

    void compare_memory() {
        for (const auto& [component, earlier] : before_.memory) {
            const auto later = after_.memory.find(component);
            if (later == after_.memory.end()) continue;
            result_.memory.push_back({component, earlier.allocated_mb, later->second.allocated_mb, earlier.reserved_mb,
                                      later->second.reserved_mb});
        }
    }

    void judge_wholes() {
        std::vector<WholeChange>& wholes = result_.wholes;
        if (choice_.is_open && wholes.front().is_regression != wholes.back().is_regression) {
            wholes.front().is_regression = wholes.back().is_regression = false;
            return result_.failures.push_back(open_unit_);
        }
        for (const WholeChange& each : wholes) {
            if (each.is_regression) result_.failures.push_back(each.sentence);
            if (each.outcome != "within spread" || each.percent <= std::max(*options_.fail_over, 1.0)) continue;
            result_.warnings.push_back(fmt::format(
                "the time of {} rose by {:.1f}%, but A itself varies too much to tell; profile a longer run",
                one_unit(each.unit), *each.percent));
        }
    }

    /// Fewer but longer calls, as after batching or fusing, are no regression if they take less time together.
    std::set<std::string> batched_operators() const {
        if (choice_.is_open) return {};
        std::set<std::string> batched;
        std::set<std::string> others;
        for (const UnitPair& pair : choice_.pairs) {
            const std::map<std::string, Amount> later = pair.after.operators();
            const double scale = pair.before.count / pair.after.count;
            for (const auto& [name, earlier] : pair.before.operators()) {
                const auto other = later.find(name);
                if (other == later.end()) continue;
                const bool is_batched =
                    other->second.calls * scale < 0.9 * earlier.calls && other->second.ns * scale <= earlier.ns;
                (is_batched ? batched : others).insert(name);
            }
        }
        std::erase_if(batched, [&](const std::string& name) { return others.contains(name); });
        return batched;
    }

    /// Among the hundreds of operators that a real step calls once, a few are 30% slower in any other run of it.
    static bool is_stray(const OperatorChange& change, double all_ns) {
        return std::min(change.before->count, change.after->count) < 5 * change.after->devices &&
               change.percent.value_or(INFINITY) < 50 && change.impact < 0.005 * all_ns;
    }

    void judge_operators() {
        const double limit = *options_.fail_over;
        const std::set<std::string> batched = batched_operators();
        double all_ns = 0;
        for (const auto& [name, figures] : after_.figures.operators) all_ns += figures.total;
        std::vector<std::string> named;
        for (OperatorChange& change : result_.changes) {
            if (!is_paired(change)) continue;
            // Which rank waits for which changes from run to run. The sum over all ranks is judged instead.
            const bool is_waiting = place_ == Place::in_job && after_.waiting_operators.contains(change.after->name);
            if (is_waiting || batched.contains(name_of_operator(change)) || is_stray(change, all_ns)) continue;
            mark_regression(change, limit);
            if (change.is_regression) named.push_back(quoted_name(name_of_operator(change)));
        }
        if (named.empty()) return;
        const std::size_t count = named.size();
        named.resize(std::min<std::size_t>(count, 3));
        result_.failures.push_back(
            fmt::format("{} slower by more than {}%: {}{}.",
                        count == 1 ? "1 operator is" : text::spell_count(count) + " operators are", limit,
                        fmt::join(named, ", "), count > named.size() ? " and others" : ""));
    }

    void warn_of_doubtful_operators() {
        std::vector<const OperatorChange*> doubtful;
        for (const OperatorChange& change : result_.changes) {
            if (change.outcome != OperatorChange::Outcome::within_spread) continue;
            // The median of an operator with two sizes jumps between them, while its mean stays.
            const bool has_higher_mean =
                change.after->total * change.before->count > 1.01 * change.before->total * change.after->count;
            if (has_higher_mean && change.percent > std::max(*options_.fail_over, 10.0)) doubtful.push_back(&change);
        }
        if (doubtful.empty()) return;
        result_.warnings.push_back(fmt::format(
            "the median of {} rose by {:.1f}%, but its calls are too few or too varied to tell{}",
            quoted_name(doubtful.front()->after->name), *doubtful.front()->percent,
            doubtful.size() == 1 ? ""
                                 : ". The same holds for " + text::spell_count(doubtful.size() - 1, "other operator")));
    }

    /// One shape is enough, if it has enough calls to be sure of and takes a notable part of the operator's time.
    static void mark_regression(OperatorChange& change, double limit) {
        const auto exceeds = [&](const OperatorChange& each) {
            return each.outcome == OperatorChange::Outcome::slower && each.percent.value_or(INFINITY) > limit;
        };
        const bool of_all_shapes = change.is_regression = exceeds(change);
        for (OperatorChange& shape : change.shapes) {
            if (!exceeds(shape)) continue;
            const bool is_sure = std::min(shape.before->count, shape.after->count) >= 10 * shape.after->devices;
            shape.is_regression = of_all_shapes || (is_sure && shape.impact > 0.01 * change.after->total);
            change.is_regression |= shape.is_regression;
        }
    }

    void require_shared_operator() {
        if (std::any_of(result_.changes.begin(), result_.changes.end(), is_paired)) return;
        const bool has_steps_only =
            choice_.is_by_steps && before_.figures.operators.empty() && after_.figures.operators.empty();
        const bool is_slower = std::any_of(result_.wholes.begin(), result_.wholes.end(),
                                           [](const WholeChange& each) { return each.is_regression; });
        const bool has_operators = !before_.figures.operators.empty() && !after_.figures.operators.empty();
        const bool is_meant = is_allowed(options_, "work") || (has_operators && !options_.unit.empty());
        if (has_steps_only || is_slower || is_meant) return;
        result_.errors.emplace_back(
            "the runs have no operator in common, so --fail-over cannot tell whether they did the same work. Pair "
            "operators with --pair, or add --allow work to judge only the whole");
    }

    const Run& before_;
    const Run& after_;
    const DiffOptions& options_;
    Place place_;
    Comparison result_;
    UnitChoice choice_;
    std::string open_unit_;  ///< says why the unit is unclear
};

}  // namespace

void check_options(const DiffOptions& options) {
    if (options.fail_over && !(std::isfinite(*options.fail_over) && *options.fail_over >= 0))
        throw UsageError{"--fail-over takes a percentage of 0 or more, such as 5"};
    for (const std::string& pair : options.pairs) {
        if (pair.find('=') == std::string::npos) throw UsageError{fmt::format("--pair takes X=Y, not '{}'", pair)};
    }
    for (const std::string& word : options.allowed) {
        if (std::count(allowances.begin(), allowances.end(), word) == 0)
            throw UsageError{
                fmt::format("--allow does not take '{}'; choose from {}", word, fmt::join(allowances, ", "))};
    }
    StatedUnit::parse(options.unit);
}

void add_difference(const std::string& text, std::string_view allowance, const DiffOptions& options,
                    Comparison& comparison) {
    comparison.warnings.push_back(text);
    if (!options.fail_over || allowance.empty() || is_allowed(options, allowance)) return;
    comparison.failures.push_back(fmt::format(
        "The runs cannot be compared, because {}. If you mean to compare them, add --allow {}.", text, allowance));
}

Comparison compare_runs(const Run& before, const Run& after, const DiffOptions& options, Place place) {
    return Comparer{before, after, options, place}.run();
}

}  // namespace npupipe::actors::comparing
