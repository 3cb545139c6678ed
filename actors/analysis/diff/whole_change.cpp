#include "diff/whole_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

/// A change is clear if it is larger than this many standard errors, and than this share of the whole.
constexpr double clear_errors = 2.5;
constexpr double least_share = 0.005;
/// However much A varies, noise explains at most this share of the whole, so that it never hides a tenth.
constexpr double most_noise_share = 0.08;
/// Without steps, the stretches of a run may differ because their work does. So there noise explains only a change of
/// idle time, and at most this share of it.
constexpr double most_idle_noise_share = 0.2;

/// For one unit.
struct Both {
    Amount before;
    Amount after;

    void operator+=(const Both& other) {
        before += other.before;
        after += other.after;
    }
};
using PartsOfBoth = std::map<PartKey, Both>;

bool is_idle(const PartKey& key) { return key.grouping == grouping::idle || key.grouping == grouping::between_steps; }

bool has_cause(const Units& units, bool (*matches)(std::string_view)) {
    return std::any_of(units.parts.begin(), units.parts.end(),
                       [&](const auto& part) { return is_idle(part.first) && matches(part.first.name); });
}

/// Profiles in different forms tell the causes of idle time in different detail. They are compared in the lesser one.
PartsOfBoth parts_of(const UnitPair& pair) {
    static constexpr std::string_view late = "host launched late";
    const auto is_late = [](std::string_view cause) { return cause == late; };
    const auto lacks_causes = [](const Units& units) {
        return has_cause(units, [](std::string_view cause) { return cause == "unknown"; }) &&
               !has_cause(units, [](std::string_view cause) { return cause != "unknown"; });
    };
    const bool joins_late = has_cause(pair.before, is_late) || has_cause(pair.after, is_late);
    const bool joins_all = lacks_causes(pair.before) || lacks_causes(pair.after);
    PartsOfBoth parts;
    const auto add = [&](const Units& units, Amount Both::*side) {
        for (const auto& [key, amount] : units.parts) {
            PartKey own = key;
            if (is_idle(key)) own.grouping = grouping::idle;
            if (is_idle(key) && joins_late && key.name.starts_with(late)) own.name = late;
            if (is_idle(key) && joins_all) own.name = "idle time of unknown cause";
            parts[own].*side += {amount.calls / units.count, amount.ns / units.count};
        }
    };
    add(pair.before, &Both::before);
    add(pair.after, &Both::after);
    return parts;
}

/// The change of an operator is split in three: its calls are more, have other shapes, or take longer. Each part
/// begins at the time where the one before it ended.
void add_operator_parts(const std::string& name, const std::vector<Both>& shapes, std::vector<PartChange>& parts) {
    Both all;
    Both shared;
    double at_new_counts = 0;
    for (const Both& shape : shapes) {
        all += shape;
        if (shape.before.calls <= 0 || shape.after.calls <= 0) continue;
        shared += shape;
        at_new_counts += shape.before.ns * shape.after.calls / shape.before.calls;
    }
    if (all.before.calls <= 0 || all.after.calls <= 0) {
        return parts.push_back({all.after.ns > all.before.ns ? "new" : "gone", name, all.before.ns, all.after.ns});
    }
    const double speed = shared.after.ns - at_new_counts;
    const double frequency = all.before.ns * (all.after.calls / all.before.calls - 1);
    const bool has_same_count = std::abs(all.after.calls / all.before.calls - 1) < 1e-9;

    const double rest = all.after.ns - all.before.ns - speed;
    const bool has_same_shapes = shared.before.calls >= all.before.calls && shared.after.calls >= all.after.calls;
    const double counted = has_same_count ? 0 : has_same_shapes ? rest : frequency;
    double ns = all.before.ns;
    const auto add = [&](const char* kind, double change) {
        parts.push_back({kind, name, ns, ns + change});
        ns += change;
    };
    add(all.after.calls > all.before.calls ? "more calls" : "fewer calls", counted);
    add("other shapes", rest - counted);
    add(speed > 0 ? "slower" : "faster", speed);
}

/// If only one run has shapes for an operator, it is compared over all of them.
std::vector<Both> comparable_shapes(const std::map<std::string, Both>& by_shape) {
    std::vector<Both> shapes;
    const auto without = by_shape.find("");
    const bool is_one_sided =
        without != by_shape.end() && (without->second.before.calls <= 0 || without->second.after.calls <= 0);
    for (const auto& [text, both] : by_shape) {
        if (shapes.empty() || !is_one_sided) shapes.emplace_back();
        shapes.back() += both;
    }
    return shapes;
}

void sort_by_change(std::vector<PartChange>::iterator first, std::vector<PartChange>::iterator last) {
    std::stable_sort(first, last,
                     [](const auto& a, const auto& b) { return std::abs(a.change()) > std::abs(b.change()); });
}

std::vector<PartChange> explain(const PartsOfBoth& all) {
    std::vector<PartChange> parts;
    std::map<std::string, std::map<std::string, Both>> operators;
    for (const auto& [key, both] : all) {
        if (key.grouping == grouping::operators) operators[key.name][key.shapes] = both;
        if (key.grouping == grouping::idle || key.grouping == grouping::communication ||
            key.grouping == grouping::other)
            parts.push_back({key.grouping, key.name, both.before.ns, both.after.ns});
    }
    for (const auto& [name, by_shape] : operators) add_operator_parts(name, comparable_shapes(by_shape), parts);
    std::erase_if(parts, [](const PartChange& part) { return std::abs(part.change()) < 1e-3; });
    sort_by_change(parts.begin(), parts.end());
    return parts;
}

/// Only if both runs have that grouping. The last row has the time that is in no group, so that the rows add up.
void add_groups(const PartsOfBoth& all, const char* kind, const char* rest_name, WholeChange& whole) {
    std::vector<PartChange> groups;
    PartChange rest{kind, rest_name, whole.before, whole.after};
    for (const auto& [key, both] : all) {
        if (key.grouping != kind) continue;
        groups.push_back({kind, key.name, both.before.ns, both.after.ns});
        rest.before -= both.before.ns;
        rest.after -= both.after.ns;
    }
    const auto knows = [&](double PartChange::*side) {
        return std::any_of(groups.begin(), groups.end(), [&](const PartChange& group) {
            return group.*side > 0 && group.name != "other" && group.name != "communication";
        });
    };
    if (!knows(&PartChange::before) || !knows(&PartChange::after)) return;
    if (std::abs(rest.before) + std::abs(rest.after) >= 1) groups.push_back(rest);
    sort_by_change(groups.begin(), groups.end());
    whole.groups.insert(whole.groups.end(), groups.begin(), groups.end());
}

/// The same calls at the same shapes, as when a benchmark sends the same requests again.
bool is_same_traffic(const UnitPair& pair) {
    bool has_shapes = false;
    for (const auto& [key, amount] : pair.before.parts) {
        if (key.grouping != grouping::operators) continue;
        const auto other = pair.after.parts.find(key);
        if (other == pair.after.parts.end() || rounded(other->second.calls) != rounded(amount.calls)) return false;
        has_shapes |= !key.shapes.empty();
    }
    return has_shapes;
}

/// If nothing had changed, B would vary as A does. B's own variation may be the very change, so it excuses nothing.
bool is_clear(const UnitPair& pair, const WholeChange& whole) {
    const Units& before = pair.before;
    const double change = whole.after - whole.before;
    double idle_before = 0;
    for (const auto& [key, amount] : before.parts) idle_before += key.grouping == grouping::idle ? amount.ns : 0;
    // The steps of a server differ as much as its requests do.
    const bool serves = is_named_kind(before.kind) && before.count >= 3;
    double most_noise = serves && !is_same_traffic(pair) ? INFINITY : most_noise_share * whole.before;
    if (!pair.is_step()) most_noise = std::min(most_noise, most_idle_noise_share * idle_before / before.count);
    const double busy_variance = pair.is_step() ? before.busy_variance : 0;
    const auto noise = [&](double variance) {
        return std::min(most_noise,
                        clear_errors * std::sqrt(variance * (1 + before.count / pair.after.count)) / before.count);
    };
    if (std::abs(change) <= least_share * whole.before) return false;
    if (std::abs(change) > noise(busy_variance + before.idle_variance)) return true;

    // One half of the time may be steady while the other half is not. And neither another operator nor
    // another speed at the same shapes is noise.
    double idle = 0;
    double other_operators = 0;
    const bool has_shapes = std::any_of(before.parts.begin(), before.parts.end(),
                                        [](const auto& part) { return !part.first.shapes.empty(); });
    double speed = 0;
    for (const PartChange& part : whole.parts) {
        if (part.kind == grouping::idle) idle += part.change();
        if (part.kind == "new" || part.kind == "gone") other_operators += part.change();
        if (serves && has_shapes && (part.kind == "slower" || part.kind == "faster")) speed += part.change();
    }
    const auto explains = [&](double part, double variance) {
        return part / change > 0.5 && std::abs(part) > noise(variance);
    };
    return explains(idle, before.idle_variance) || explains(change - idle, busy_variance) ||
           explains(other_operators, 0) || explains(speed, 0);
}

std::string sentence_on(const WholeChange& whole) {
    const std::string subject = whole.unit == "run" ? "The run" : "A " + text::make_printable(whole.unit, "`");
    const std::string times =
        fmt::format("{} takes {} in A and {} in B", subject, spell_time(whole.before), spell_time(whole.after));
    if (!whole.percent) return times + '.';
    if (whole.outcome == "within spread")
        return fmt::format("{}: {}, which is within the spread.", times, spell_percent(whole.percent));
    return fmt::format("{}: {:.1f}% {}.", times, std::abs(*whole.percent), whole.outcome);
}

}  // namespace

WholeChange compare_whole(const UnitPair& pair, std::optional<double> fail_over) {
    WholeChange whole{pair.unit, pair.before.ns / pair.before.count, pair.after.ns / pair.after.count,
                      pair.before.count, pair.after.count};
    const PartsOfBoth all = parts_of(pair);
    whole.parts = explain(all);
    add_groups(all, grouping::block, "idle", whole);
    add_groups(all, grouping::layer, "outside the layers", whole);
    add_groups(all, grouping::module, "idle, or in no module", whole);
    add_groups(all, grouping::torch, "idle, communication, or in no operator", whole);

    if (whole.before > 0) whole.percent = 100 * (whole.after / whole.before - 1);
    whole.outcome = !is_clear(pair, whole) ? "within spread" : whole.after > whole.before ? "slower" : "faster";
    whole.is_regression = fail_over && whole.outcome == "slower" && whole.percent.value_or(INFINITY) > *fail_over;
    whole.sentence = sentence_on(whole);
    return whole;
}

}  // namespace npupipe::actors::comparing
