// Puts what the merge found into a few sentences, each with what to try.
#include <fmt/format.h>

#include <set>

#include "ranks/columns.hpp"
#include "ranks/merged.hpp"
#include "ranks/peers.hpp"
#include "ranks/verdicts.hpp"
#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::ranks {
namespace {

namespace cell = core::cell;
using text::spell_count;
using text::spell_duration;
using text::spell_name;
using text::spell_percent;

constexpr std::size_t max_slow_findings = 10;
constexpr double notable_difference = 0.05;  ///< of the run

struct Finding {
    std::string_view kind;
    std::string text;
    std::string_view advice;
    double ns = 0;  ///< at stake; 0 for a remark
    double share = 0;
};

std::string spell_rank(const Rank& rank) {
    const std::string host = rank.host.empty() ? "" : spell_name(rank.host) + ", ";
    return fmt::format("Rank {} ({}device {})", rank.number, host, rank.device);
}

std::string spell_ns(double ns) { return spell_duration(static_cast<std::int64_t>(std::min(ns, 0x1p62))); }

Finding slow_link(const Link& link) {
    const std::string remote =
        link.remote == nullptr ? "ranks without a summary" : fmt::format("rank {}", link.remote->number);
    return {"slow_link",
            fmt::format("{} has a slow link. {} from rank {} to {} moves {:.2f} GB/s, where its kind moves {:.2f}.",
                        spell_rank(*link.blamed), spell_name(link.kind), link.rank->number, remote,
                        link.bytes / link.ns, link.bytes / link.typical_ns),
            "Check that port, its cable and its switch for errors and congestion.", link.ns - link.typical_ns,
            link.excess()};
}

Finding slow_rank(const Rank& rank, const Explanation* largest) {
    const bool computes = rank.cause == Cause::compute;
    const std::string_view how = computes                    ? "computes for longer"
                                 : rank.cause == Cause::host ? "waits for its host for longer"
                                                             : "is idle for longer";
    std::string text = fmt::format("{} holds the others up: it {}, by {} of the run.", spell_rank(rank), how,
                                   spell_percent(100 * *rank.excess));
    if (rank.arrivals > 0) {
        text += fmt::format(" It comes last to {} of {}.", spell_count(rank.last_arrivals),
                            spell_count(rank.arrivals, "sampled collective"));
    }
    if (largest != nullptr) {
        text += fmt::format(" {} largest part is {}{}, with {} more than on the others.",
                            rank.filter.empty() ? "The" : "Of what the filter kept, the",
                            computes ? "" : "the gaps before ", spell_name(core::view(largest->name)),
                            spell_ns(largest->ns - largest->typical_ns));
    }
    return {
        "slow_rank", text,
        computes
            ? "If all its operators are slower, check its frequency and temperature. If a few are, check its share "
              "of the data."
            : "Look at its own report's idle gaps, and at its host's data loading, garbage collection and CPU binding.",
        *rank.excess * static_cast<double>(rank.shared.window_ns), *rank.excess};
}

std::vector<Finding> slow_findings(const Merged& merged) {
    std::map<const Rank*, const Explanation*> explanations;
    for (const Explanation& each : merged.explanations) explanations.emplace(each.rank, &each);
    std::map<const Rank*, const Link*> worst_links;
    for (const Link& link : merged.links) {
        const Link*& worst = worst_links[link.blamed];
        if (worst == nullptr || link.excess() > worst->excess()) worst = &link;
    }
    std::vector<Finding> findings;
    for (const Rank& rank : merged.cluster.ranks) {
        if (rank.cause != Cause::none && rank.cause != Cause::link)
            findings.push_back(slow_rank(rank, explanations[&rank]));
        if (worst_links.contains(&rank)) findings.push_back(slow_link(*worst_links[&rank]));
    }
    std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) { return a.ns > b.ns; });
    if (findings.size() > max_slow_findings) {
        const std::string more = spell_count(findings.size() - max_slow_findings);
        findings.resize(max_slow_findings);
        findings.push_back({"more", fmt::format("Further ranks or links are slow: {}.", more),
                            "ranks.csv and links.csv have them all."});
    }
    return findings;
}

template <class Predicate>
std::vector<std::int64_t> numbers_of(const Cluster& cluster, Predicate holds) {
    std::vector<std::int64_t> numbers;
    for (const Rank& rank : cluster.ranks) {
        if (holds(rank)) numbers.push_back(rank.number);
    }
    return numbers;
}

bool has_any(const Cluster& cluster, bool Rank::*property) {
    return std::any_of(cluster.ranks.begin(), cluster.ranks.end(), std::mem_fn(property));
}

/// For a job in which no single rank or link stands out. It is healthy only if all its ranks were compared, and are
/// alike.
std::optional<Finding> verdict_on_all(const Cluster& cluster) {
    std::vector<double> excesses;
    std::set<std::size_t> jobs;
    for (const Rank& rank : cluster.ranks) {
        if (!rank.excess) continue;
        jobs.insert(rank.job);
        if (!rank.is_idle) excesses.push_back(*rank.excess);
    }
    if (excesses.empty()) return std::nullopt;
    std::sort(excesses.begin(), excesses.end());
    const std::size_t tenth = excesses.size() / 10;
    const double least = excesses[tenth];
    const double most = excesses[excesses.size() - 1 - tenth];
    if (most - least >= notable_difference) {
        const auto is_busier = [&](const Rank& rank) {
            return rank.excess && !rank.is_idle && *rank.excess > (least + most) / 2;
        };
        return Finding{
            "uneven",
            fmt::format(
                "No single rank stands out, but the ranks are not alike. These spend more time computing or idle: {}.",
                spell_numbers(numbers_of(cluster, is_busier))),
            "Compare Computing(us) and Free(us) in ranks.csv. Stages of a pipeline differ by design."};
    }
    const std::size_t judged = numbers_of(cluster, [](const Rank& rank) { return rank.excess.has_value(); }).size();
    if (judged < cluster.ranks.size() || !cluster.missing.empty() || jobs.size() > 1) {
        return Finding{
            "inconclusive",
            fmt::format(
                "None of {} is slower than those that it was compared with, but not all ranks could be compared.",
                spell_count(judged, "rank")),
            "Profile every rank, over steps in which they all communicate."};
    }
    const bool knows_links = !numbers_of(cluster, [](const Rank& rank) { return !rank.transfers.empty(); }).empty();
    const char* const about_links = has_any(cluster, &Rank::is_imported)
                                        ? "Links were not judged. That needs the raw captures of an NPU job."
                                    : has_any(cluster, &Rank::needs_level_1)
                                        ? "Links were not judged. That needs level 1, and transfers of 64 KiB."
                                        : "Links were not judged, because no transfer between ranks had 64 KiB.";
    return Finding{"healthy", fmt::format("None of {} holds the others up.", spell_count(judged, "rank")),
                   knows_links ? "" : about_links};
}

/// Ranks with too few collectives for a verdict may still differ plainly, as the stages of a pipeline do.
std::optional<Finding> uneven_computing(const Cluster& cluster) {
    std::vector<const Rank*> ranks;
    for (const Rank& rank : cluster.ranks) {
        if (!rank.groups.empty() && !rank.is_idle && rank.whole.window_ns > 0) ranks.push_back(&rank);
    }
    if (std::all_of(ranks.begin(), ranks.end(), [](const Rank* rank) { return rank->excess.has_value(); }))
        return std::nullopt;
    const auto range_of = [&](std::int64_t Times::*part) {
        const auto [least, most] = std::minmax_element(
            ranks.begin(), ranks.end(), [&](const Rank* a, const Rank* b) { return a->whole.*part < b->whole.*part; });
        return std::pair{static_cast<double>((*least)->whole.*part), static_cast<double>((*most)->whole.*part)};
    };
    const auto [shortest_ns, longest_ns] = range_of(&Times::window_ns);
    const auto [least_ns, most_ns] = range_of(&Times::computing_ns);
    // A profile that is longer than the others has more of everything.
    if (most_ns - least_ns - (longest_ns - shortest_ns) < notable_difference * longest_ns) return std::nullopt;

    std::vector<std::int64_t> busier;
    std::vector<double> more;
    std::vector<double> less;
    for (const Rank* rank : ranks) {
        const auto ns = static_cast<double>(rank->whole.computing_ns);
        const bool is_busier = ns > (least_ns + most_ns) / 2;
        if (is_busier) busier.push_back(rank->number);
        (is_busier ? more : less).push_back(ns);
    }
    const double more_ns = Peers{more}.median();
    const double less_ns = Peers{less}.median();
    return Finding{
        "uneven",
        fmt::format("The ranks are not alike. Computing takes {} on rank{} {}, and {} on the rest.", spell_ns(more_ns),
                    busier.size() > 1 ? "s" : "", spell_numbers(busier), spell_ns(less_ns)),
        "If they are stages of a pipeline, move work to the other stages. Otherwise compare their operators.",
        more_ns - less_ns, (more_ns - less_ns) / longest_ns};
}

void add_remarks(const Cluster& cluster, std::vector<Finding>& findings) {
    if (std::optional<Finding> uneven = findings.empty() ? uneven_computing(cluster) : std::nullopt)
        findings.push_back(*std::move(uneven));
    const auto remark = [&](std::string_view kind, const std::vector<std::int64_t>& numbers, std::string_view what,
                            std::string_view advice) {
        if (numbers.empty()) return;
        findings.push_back(
            {kind, fmt::format("{} rank{} {}.", what, numbers.size() > 1 ? "s" : "", spell_numbers(numbers)), advice});
    };
    if (findings.empty()) {
        if (std::optional<Finding> verdict = verdict_on_all(cluster)) findings.push_back(*std::move(verdict));
    }
    const auto filtered =
        std::find_if(cluster.ranks.begin(), cluster.ranks.end(), [](const Rank& rank) { return !rank.filter.empty(); });
    if (filtered != cluster.ranks.end()) {
        findings.push_back({"filtered", fmt::format("A filter kept {}.", text::make_printable(filtered->filter)),
                            "The verdicts on ranks and links still rest on their whole profiles."});
    }
    const bool needs_level_1 = has_any(cluster, &Rank::needs_level_1);
    const bool communicates = std::any_of(cluster.ranks.begin(), cluster.ranks.end(), [](const Rank& rank) {
        return !rank.groups.empty() || rank.shared_collectives > 0 || rank.whole.communication_ns > 0;
    });
    static_assert(least_collectives == 16, "the advice below names it");
    remark("missing", cluster.missing, "There is no summary of", "A rank that is missing may be the slow one.");
    remark("idle", numbers_of(cluster, [](const Rank& rank) { return rank.is_idle; }),
           "Next to nothing was computed by", "They are no yardstick for the others.");
    remark("not_judged", numbers_of(cluster, [](const Rank& rank) { return !rank.excess; }),
           "Too few collectives are shared with another rank to judge",
           communicates
               ? "A verdict needs 16, with their start times. Profile more steps, on at least two ranks of one job."
               : "None of these profiles has any. If they are separate runs, see each one's own tables, or compare two "
                 "with npupipe diff.");
    remark("numbered", numbers_of(cluster, [](const Rank& rank) { return rank.number_source == "order"; }),
           "No capture gives the number of",
           has_any(cluster, &Rank::is_imported)
               ? "They are numbered by host and device. Keep each rank's profiler_info file beside its profile."
           : needs_level_1 ? "They are numbered by host and device. Profile with torch_npu, or at level 1."
                           : "They are numbered by host and device. Profile with torch_npu, or over a collective that "
                             "all ranks share.");
    remark("not_aligned", numbers_of(cluster, [](const Rank& rank) { return rank.excess && !rank.clock; }),
           "No other rank's collectives line up with those of",
           needs_level_1
               ? "Their clocks and arrivals are unknown. Start the profiler at the same step on every rank, at level 1."
               : "Their clocks and arrivals are unknown. Start the profiler at the same step on every rank.");

    std::int64_t least_ns = 0;
    std::int64_t most_ns = 0;
    std::optional<std::int64_t> error_ns;
    for (const Rank& rank : cluster.ranks) {
        if (!rank.clock) continue;
        least_ns = std::min(least_ns, rank.clock->offset_ns);
        most_ns = std::max(most_ns, rank.clock->offset_ns);
        error_ns = std::max(error_ns.value_or(0), rank.clock->error_ns);
    }
    if (!error_ns) return;
    findings.push_back(
        {"clock",
         fmt::format("By the ends of their collectives, the ranks' clocks are up to {} apart. Aligned, nine in ten "
                     "collectives end within {}.",
                     spell_ns(static_cast<double>(most_ns) - static_cast<double>(least_ns)), spell_duration(*error_ns)),
         ""});
}

}  // namespace

std::string spell_numbers(const std::vector<std::int64_t>& rising) {
    constexpr std::size_t max_ranges = 16;
    std::vector<std::string> ranges;
    std::size_t next = 0;
    while (next < rising.size() && ranges.size() < max_ranges) {
        const std::int64_t first = rising[next];
        ++next;
        while (next < rising.size() && rising[next] == rising[next - 1] + 1) ++next;
        ranges.push_back(first == rising[next - 1] ? std::to_string(first)
                                                   : fmt::format("{}-{}", first, rising[next - 1]));
    }
    const std::string more =
        next == rising.size() ? "" : fmt::format(" and {} more", spell_count(rising.size() - next));
    return fmt::format("{}{}", fmt::join(ranges, ", "), more);
}

core::TableBuilder list_findings(const Merged& merged, core::Names& names) {
    std::vector<Finding> findings = slow_findings(merged);
    add_remarks(merged.cluster, findings);
    core::TableBuilder table{names, findings_table};
    for (const Finding& finding : findings) {
        const bool is_remark = finding.ns == 0;
        table.add_row(
            {cell::text(names.intern(finding.kind)),
             is_remark ? npupipe_cell{} : cell::duration(static_cast<std::int64_t>(std::min(finding.ns, 0x1p62))),
             is_remark ? npupipe_cell{} : cell::real(100 * finding.share), table.own(finding.text),
             table.own(finding.advice)});
    }
    return table;
}

}  // namespace npupipe::actors::ranks
