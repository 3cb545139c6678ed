// Pairs the ranks of two jobs, or the runs of two trees.
#include <fmt/format.h>
#include <npupipe/errors.hpp>

#include <algorithm>

#include "diff/comparison.hpp"
#include "support/comparison_words.hpp"

namespace npupipe::actors::comparing {
namespace {

using namespace words;

/// The place of a run in a tree, and its rank if it is part of a job.
struct RunKey {
    std::string place;
    std::int64_t rank = -1;
    std::size_t round = 0;  ///< tells apart, in order of time, the runs that are equal in the rest

    auto operator<=>(const RunKey&) const = default;

    std::string name() const {
        std::vector<std::string> words;
        if (!place.empty()) words.push_back(place);
        if (rank >= 0) words.push_back(fmt::format("rank {}", rank));
        if (round > 0 || words.empty()) words.push_back(fmt::format("run {}", round + 1));
        return fmt::format("{}", fmt::join(words, ", "));
    }
};
using KeyedRuns = std::map<RunKey, const Run*>;

bool has_distinct_ranks(const std::vector<PlacedRun>& runs) {
    std::set<std::optional<std::int64_t>> ranks;
    for (const PlacedRun& each : runs) ranks.insert(each.run.rank);
    return ranks.size() == runs.size() && !ranks.contains(std::nullopt);
}

/// A raw capture of level 0 has no rank number, but it has collectives.
bool ran_together(const std::vector<PlacedRun>& runs) {
    constexpr double most_apart_ns = 60e9;
    return std::all_of(runs.begin(), runs.end(), [&](const PlacedRun& each) {
        return !each.run.rank && each.run.has_collectives &&
               std::abs(each.run.start_ns - runs.front().run.start_ns) < most_apart_ns;
    });
}

KeyedRuns keyed(std::vector<PlacedRun>& runs, bool is_by_rank, const std::set<std::string>& shared_places) {
    std::stable_sort(runs.begin(), runs.end(),
                     [](const auto& a, const auto& b) { return a.run.start_ns < b.run.start_ns; });
    KeyedRuns by_key;
    std::map<RunKey, std::size_t> rounds;
    for (const PlacedRun& each : runs) {
        RunKey key{is_by_rank ? "" : each.place};
        if (is_by_rank || shared_places.contains(each.place)) key.rank = each.run.rank.value_or(-1);
        key.round = rounds[key]++;
        by_key[key] = &each.run;
    }
    return by_key;
}

/// Those that hold more than one run, on either side.
std::set<std::string> shared_places(const std::vector<PlacedRun>& before, const std::vector<PlacedRun>& after) {
    std::set<std::string> shared;
    for (const auto* runs : {&before, &after}) {
        std::set<std::string> seen;
        for (const PlacedRun& each : *runs) {
            if (!seen.insert(each.place).second) shared.insert(each.place);
        }
    }
    return shared;
}

void report_unpaired(const KeyedRuns& own, const KeyedRuns& other, char letter, const DiffOptions& options,
                     Comparison& all) {
    constexpr std::size_t most_named = 5;
    std::vector<std::string> names;
    for (const auto& [key, run] : own) {
        if (!other.contains(key)) names.push_back(in_backquotes(key.name()));
    }
    if (names.empty()) return;
    const std::size_t count = names.size();
    names.resize(std::min(count, most_named));
    // A tree gains runs as its project grows, and a new run cannot have become slower.
    const bool is_harmless = letter == 'B' && all.name.empty();
    add_difference(fmt::format("only {} has {}{}", letter, fmt::join(names, ", "),
                               count > most_named ? fmt::format(" and {} more", count - most_named) : ""),
                   is_harmless ? "" : "missing", options, all);
}

void add_member(Comparison member, Comparison& all) {
    const std::string lead = in_backquotes(member.name) + ": ";
    for (const auto list : {&Comparison::warnings, &Comparison::errors, &Comparison::failures}) {
        for (const std::string& sentence : member.*list) (all.*list).push_back(lead + sentence);
    }
    all.members.push_back(std::move(member));
}

/// In a tree, a pair need not apply to every run. But one that applies to none is a mistake.
void check_pairs_were_used(const Comparison& all, const DiffOptions& options) {
    std::set<std::string> unused{options.pairs.begin(), options.pairs.end()};
    for (const Comparison& member : all.members) {
        for (const OperatorChange& change : member.changes) {
            if (change.before && change.after) unused.erase(change.before->name + '=' + change.after->name);
        }
    }
    if (!unused.empty())
        throw UsageError{fmt::format("--pair {}: no two paired runs have these operators", *unused.begin())};
}

}  // namespace

Comparison compare_many(std::vector<PlacedRun> before, std::vector<PlacedRun> after, const DiffOptions& options) {
    const bool is_by_rank = has_distinct_ranks(before) && has_distinct_ranks(after);
    const bool is_job = is_by_rank || (ran_together(before) && ran_together(after));
    const std::set<std::string> shared = shared_places(before, after);
    const KeyedRuns earlier = keyed(before, is_by_rank, shared);
    const KeyedRuns later = keyed(after, is_by_rank, shared);

    std::vector<Comparison> members;
    std::optional<std::pair<Run, Run>> sums;
    for (const auto& [key, run] : earlier) {
        const auto other = later.find(key);
        if (other == later.end()) continue;
        members.push_back(compare_runs(*run, *other->second, options, is_job ? Place::in_job : Place::in_tree));
        members.back().name = key.name();
        if (!sums) {
            sums.emplace(*run, *other->second);
            continue;
        }
        sums->first.add(*run);
        sums->second.add(*other->second);
    }
    if (!sums) {
        throw UsageError{
            fmt::format("no run in {} has the same path or rank as a run in {}: for example, A has '{}' and B has "
                        "'{}'. Give one run on each side",
                        options.before.string(), options.after.string(), earlier.begin()->first.name(),
                        later.begin()->first.name())};
    }
    sums->first.figures.path = options.before;
    sums->second.figures.path = options.after;
    Comparison all{sums->first.figures, sums->second.figures, options.fail_over};
    if (is_job) {
        all = compare_runs(sums->first, sums->second, options, Place::whole_job);
        all.name = "all ranks";
    }
    report_unpaired(earlier, later, 'A', options, all);
    report_unpaired(later, earlier, 'B', options, all);
    for (Comparison& member : members) add_member(std::move(member), all);
    check_pairs_were_used(all, options);
    return all;
}

}  // namespace npupipe::actors::comparing
