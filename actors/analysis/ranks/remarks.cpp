// Says how much it means if nothing slows a job, and what else the reader of a merge must know.
#include <fmt/format.h>

#include <functional>

#include "ranks/peers.hpp"
#include "ranks/wording.hpp"
#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Of the run.
constexpr double notable_difference = 0.05;
constexpr double notable_wait = 0.03;
constexpr double notable_bubble = 0.01;

template <class Predicate>
std::vector<std::int64_t> numbers_where(const Cluster& cluster, Predicate holds) {
    std::vector<std::int64_t> numbers;
    for (const Rank& rank : cluster.ranks) {
        if (std::invoke(holds, rank)) numbers.push_back(rank.number);
    }
    return numbers;
}

template <class Predicate>
bool has_any(const Cluster& cluster, Predicate holds) {
    return !numbers_where(cluster, holds).empty();
}

const Rank& rank_with_fewest_collectives(const Cluster& cluster) {
    return *std::min_element(cluster.ranks.begin(), cluster.ranks.end(),
                             [](const Rank& a, const Rank& b) { return a.exchanges() < b.exchanges(); });
}

/// The rank at which most waiting begins, where nothing else explains that. In a long run the first collective does not
/// count: the profilers do not start at the same moment.
std::optional<Finding> waited_for(const JudgedJob& job) {
    const Cluster& cluster = job.cluster;
    // All may be waiting for a rank that is missing.
    if (!job.pipeline.stages.empty() || cluster.ranks.size() < 2 || !cluster.missing.empty()) return std::nullopt;
    const Rank& shortest = rank_with_fewest_collectives(cluster);
    // A short run that cannot be called healthy anyway has nothing better to tell.
    const bool is_short =
        shortest.exchanges() < least_collectives ||
        ((confidence_in(cluster, shortest) == Confidence::low || cluster.steps == 1) && !cluster.knows_size);
    const auto caused_ns = [&](const Rank& rank) {
        return rank.waits.caused_ns - (is_short ? 0 : rank.waits.caused_first_ns);
    };
    const Rank& source = *std::max_element(cluster.ranks.begin(), cluster.ranks.end(),
                                           [&](const Rank& a, const Rank& b) { return caused_ns(a) < caused_ns(b); });
    double all_ns = 0;
    for (const Rank& rank : cluster.ranks) all_ns += caused_ns(rank);
    const double ns = caused_ns(source) / static_cast<double>(cluster.ranks.size() - 1);
    const double share = ns / std::max(cluster.run_ns, 1.0);
    if (ns <= 0 || caused_ns(source) < (is_short ? 0.5 : 0.8) * all_ns || (!is_short && share < notable_wait))
        return std::nullopt;

    // Unless the rank is busy or idle for longer, the others compute while they wait for it, which costs nothing.
    if (!is_short && source.excess && *source.excess < share / 3) return std::nullopt;

    const std::vector<std::int64_t> others = numbers_where(cluster, [&](const Rank& rank) { return &rank != &source; });
    Finding finding{"waited_for",
                    fmt::format("{} comes late: {} waits for it for {}, {} of the run.", spell_rank(source),
                                others.size() == 1 ? spell_ranks(others) : "the average other rank", spell_ns(ns),
                                text::spell_percent(100 * share)),
                    "Profile more steps to see whether it is always late. arrivals.csv has the wait and the transfer "
                    "of each collective.",
                    ns,
                    share,
                    source.number};
    if (is_short && 2 * source.waits.caused_first_ns > source.waits.caused_ns)
        finding.text += " Most of that is in the first collective, so it may only have begun later.";
    add_gain(finding, cluster, share * cluster.step_ns, "Without this wait");
    add_confidence(finding, cluster, Confidence::low, source.exchanges());
    return finding;
}

/// No single rank stands out, but many do.
std::optional<Finding> uneven_ranks(const JudgedJob& job) {
    const Cluster& cluster = job.cluster;
    std::vector<double> excesses;
    for (const Rank& rank : cluster.ranks) {
        if (rank.excess && !rank.is_idle) excesses.push_back(*rank.excess);
    }
    if (excesses.size() < 3) return std::nullopt;
    std::sort(excesses.begin(), excesses.end());
    const double least = excesses[excesses.size() / 10];
    const double most = excesses[excesses.size() - 1 - excesses.size() / 10];
    const auto is_busier = [&](const Rank& rank) {
        return rank.excess && !rank.is_idle && *rank.excess > (least + most) / 2;
    };
    const bool is_short = confidence_in(cluster, rank_with_fewest_collectives(cluster)) == Confidence::low;
    if (most - least < (is_short ? 2 : 1) * notable_difference) return std::nullopt;
    return Finding{
        "uneven",
        fmt::format(
            "No single rank stands out, but the ranks are not alike. These spend more time computing or idle: {}.",
            spell_numbers(numbers_where(cluster, is_busier))),
        "Compare Computing(us) and Free(us) in ranks.csv."};
}

/// Stages differ in their work, but one that idles much longer than another is not explained by that.
std::optional<Finding> uneven_stages(const JudgedJob& job) {
    const std::vector<Stage>& stages = job.pipeline.stages;
    if (stages.empty()) return std::nullopt;
    const auto [least, most] = std::minmax_element(
        stages.begin(), stages.end(), [](const Stage& a, const Stage& b) { return a.free_ns < b.free_ns; });
    const double share = (most->free_ns - least->free_ns) / std::max(job.cluster.step_ns, 1.0);
    if (share < 0.7 * notable_difference) return std::nullopt;
    return Finding{
        "uneven",
        fmt::format("Stage {}, {}, is idle for {}, against {} on stage {}. No one host or device explains that.",
                    most->number, spell_ranks(numbers_of(most->ranks)), spell_ns(most->free_ns),
                    spell_ns(least->free_ns), least->number),
        "Look at the idle gaps in the report of one of these ranks."};
}

/// Whether the members of a group fall into sets that each line up, but not with each other.
bool has_split_group(const Cluster& cluster) {
    for (const auto& group : cluster.groups) {
        std::optional<std::int64_t> reference;
        for (const Member& member : group.second) {
            if (!member.membership->is_named || member.membership->samples.empty() || !member.rank->clock) continue;
            if (reference && *reference != member.rank->clock->reference) return true;
            reference = member.rank->clock->reference;
        }
    }
    return false;
}

/// What keeps the job from being called healthy, and what to do about it. Nothing if all is known.
std::optional<std::pair<std::string, std::string>> doubt_about(const Cluster& cluster) {
    const std::size_t component = cluster.ranks.front().component;
    const auto doubt = [](std::string text, std::string advice) {
        return std::pair{std::move(text), std::move(advice)};
    };
    if (!cluster.missing.empty())
        return doubt("there is no summary of " + spell_ranks(cluster.missing), "Profile and export every rank.");
    if (has_any(cluster, [&](const Rank& rank) { return !rank.is_judged || rank.component != component; }))
        return doubt("not all ranks could be compared",
                     "Profile every rank, over steps in which they all communicate.");
    if (const std::int64_t count = rank_with_fewest_collectives(cluster).exchanges(); count < least_collectives) {
        return doubt(
            fmt::format("the profiles have only {}",
                        text::spell_count(static_cast<std::uint64_t>(count), "collective")),
            fmt::format("Profile more steps. It takes {} collectives to call a job healthy.", least_collectives));
    }
    if (const auto lossy = numbers_where(cluster, [](const Rank& rank) { return !rank.is_complete; }); !lossy.empty())
        return doubt(spell_ranks(lossy) + " lost records",
                     "The stats.json beside each summary says which, and how to avoid that.");
    if (has_split_group(cluster)) {
        return doubt("the collectives of some ranks do not line up with those of the others",
                     "Check that all profiles are of one run, and of the same steps.");
    }
    if (const auto slower = numbers_where(cluster, &Rank::has_doubtful_experts); !slower.empty()) {
        return doubt(fmt::format("the experts take longer on {}, by an amount that may be noise", spell_ranks(slower)),
                     "Profile more steps, to see whether that difference stays.");
    }
    if (!cluster.knows_size) {
        return doubt(
            "the profiles do not say how many ranks the job has",
            fmt::format("If these are all, run npupipe merge with --ranks {}. A capture at level 1 says it too.",
                        cluster.ranks.size()));
    }
    return std::nullopt;
}

std::optional<Finding> verdict_on_all(const Cluster& cluster) {
    const std::size_t judged = numbers_where(cluster, &Rank::is_judged).size();
    if (judged == 0) return std::nullopt;
    if (auto doubt = doubt_about(cluster)) {
        return Finding{
            "inconclusive",
            fmt::format("It is unknown whether a rank holds the others up, because {}. Of the {} that could be "
                        "compared, none is clearly slower than its peers.",
                        doubt->first, text::spell_count(judged, "rank")),
            std::move(doubt->second)};
    }
    const char* const about_links =
        has_any(cluster, [](const Rank& rank) { return !rank.transfers.empty(); }) ? ""
        : has_any(cluster, &Rank::is_imported)
            ? "Links were not judged. That needs an NPU job's communication.json, or its raw captures at level 1."
        : has_any(cluster, &Rank::needs_level_1)
            ? "Links were not judged. That needs level 1, and transfers of 64 KiB."
            : "Links were not judged, because no transfer between ranks had 64 KiB.";
    Finding finding{"healthy", fmt::format("None of {} holds the others up.", text::spell_count(judged, "rank")),
                    about_links};
    const Rank& shortest = rank_with_fewest_collectives(cluster);
    add_confidence(finding, cluster, confidence_in(cluster, shortest), shortest.exchanges());
    return finding;
}

std::optional<Finding> bubble(const JudgedJob& job) {
    const std::vector<Stage>& stages = job.pipeline.stages;
    if (stages.empty()) return std::nullopt;
    const auto [least, most] = std::minmax_element(
        stages.begin(), stages.end(), [](const Stage& a, const Stage& b) { return a.bubble_ns < b.bubble_ns; });
    const Cluster& cluster = job.cluster;
    const double share = most->bubble_ns / std::max(cluster.step_ns, 1.0);
    if (share < notable_bubble) return std::nullopt;
    Finding finding{
        "bubble",
        fmt::format("The pipeline's bubble is {} on stage {}, {} of {}, and {} on stage {}. That is the time in "
                    "sends and receives, where a stage waits for its neighbours.",
                    spell_ns(most->bubble_ns), most->number, text::spell_percent(100 * share),
                    cluster.steps > 0 ? "a step" : "the run", spell_ns(least->bubble_ns), least->number),
        "Use more micro-batches in a step, or interleave the stages.", share * cluster.run_ns, share};
    // The stage that waits least does so only while the pipeline fills and drains. Some of that is in its collectives.
    double others_ns = -least->computing_ns;
    for (const Stage& stage : stages) others_ns += stage.computing_ns;
    const double fill_ns = (1 - job.pipeline.steady_share()) * others_ns;
    add_gain(finding, cluster,
             std::clamp(fill_ns, least->bubble_ns, least->bubble_ns + std::max(least->communication_ns, 0.0)),
             "Without the time in which the pipeline fills and drains");
    return finding;
}

void add_notes(const Cluster& cluster, std::vector<Finding>& findings) {
    const auto remark = [&](std::string_view kind, const std::vector<std::int64_t>& numbers, std::string_view what,
                            std::string advice) {
        if (!numbers.empty())
            findings.push_back({kind, fmt::format("{} {}.", what, spell_ranks(numbers)), std::move(advice)});
    };
    const auto filtered =
        std::find_if(cluster.ranks.begin(), cluster.ranks.end(), [](const Rank& rank) { return !rank.filter.empty(); });
    if (filtered != cluster.ranks.end()) {
        findings.push_back({"filtered", fmt::format("A filter kept {}.", text::make_printable(filtered->filter)),
                            "The verdicts on ranks and links still rest on their whole profiles."});
    }
    const bool needs_level_1 = has_any(cluster, &Rank::needs_level_1);
    remark("missing", cluster.missing, "There is no summary of", "A rank that is missing may be the slow one.");
    remark("idle", numbers_where(cluster, &Rank::is_idle), "Next to nothing was computed by",
           "The other ranks are not compared with them.");
    remark(
        "not_judged", numbers_where(cluster, [](const Rank& rank) { return !rank.is_judged; }),
        "No rank that does the same work could be compared with",
        has_any(cluster, &Rank::communicates)
            ? "A verdict needs two ranks of one job, each with two collectives and their start times."
            : "None of these profiles has a collective. See each one's own tables, or compare two with npupipe diff.");
    remark("numbered", numbers_where(cluster, [](const Rank& rank) { return rank.number_source == "order"; }),
           "No capture gives the number of",
           has_any(cluster, &Rank::is_imported)
               ? "They are numbered by host and device. Keep each rank's profiler_info file beside its profile."
           : needs_level_1 ? "They are numbered by host and device. Profile with torch_npu, or at level 1."
                           : "They are numbered by host and device. Profile with torch_npu, or over a collective that "
                             "all ranks share.");
    remark("not_aligned", numbers_where(cluster, [](const Rank& rank) { return rank.is_judged && !rank.clock; }),
           "No other rank's collectives clearly line up with those of",
           needs_level_1
               ? "Their clocks and waits are unknown. Start the profiler at the same step on every rank, at level 1."
               : "Their clocks and waits are unknown. Start the profiler at the same step on every rank.");
    remark("not_aligned", numbers_where(cluster, [](const Rank& rank) { return rank.clock && rank.clock->is_apart; }),
           "No collective ties the first ranks' clocks to those of",
           "They are aligned only among themselves. rank_clocks.csv gives each one's reference.");
}

void add_clocks(const Cluster& cluster, std::vector<Finding>& findings) {
    std::int64_t least_ns = 0;
    std::int64_t most_ns = 0;
    std::optional<std::int64_t> error_ns;
    for (const Rank& rank : cluster.ranks) {
        if (!rank.has_offset()) continue;
        least_ns = std::min(least_ns, rank.clock->offset_ns);
        most_ns = std::max(most_ns, rank.clock->offset_ns);
        error_ns = std::max(error_ns.value_or(0), rank.clock->error_ns);
    }
    if (!error_ns) return;
    if (has_any(cluster, [](const Rank& rank) { return rank.clock && rank.clock->is_apart; })) return;
    findings.push_back(
        {"clock",
         fmt::format(
             "By the ends of their collectives, the ranks' clocks are up to {} apart. Once the clocks are aligned, "
             "nine in ten collectives end within {} on all ranks.",
             spell_ns(static_cast<double>(most_ns) - static_cast<double>(least_ns)), text::spell_duration(*error_ns))});
}

}  // namespace

std::vector<Finding> list_remarks(const JudgedJob& job) {
    const Cluster& cluster = job.cluster;
    std::vector<Finding> findings;
    const auto add = [&](std::optional<Finding> finding) {
        if (finding) findings.push_back(*std::move(finding));
    };
    const auto is_of_stage = [](const Finding& cause) { return cause.kind == "stage_imbalance"; };
    if (const auto slower = numbers_where(cluster, &Rank::has_slower_kernels);
        !slower.empty() && std::none_of(job.causes.begin(), job.causes.end(), is_of_stage)) {
        findings.push_back(
            {"slower_kernels",
             fmt::format("The kernels take longer on {} than on the other ranks, but the others do not wait for that.",
                         spell_ranks(slower)),
             "Compare one of them with another rank, with npupipe diff."});
    }
    if (job.causes.empty()) {
        add(waited_for(job));
        add(uneven_ranks(job));
        add(uneven_stages(job));
        std::optional<Finding> verdict = verdict_on_all(cluster);
        if (verdict && (findings.empty() || verdict->kind != "healthy")) add(std::move(verdict));
    }
    add(bubble(job));
    add_notes(cluster, findings);
    add_clocks(cluster, findings);
    return findings;
}

}  // namespace npupipe::actors::ranks
