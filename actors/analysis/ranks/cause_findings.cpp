// Puts what slows a job into a few sentences, each with what a step would take without it, and with what to try.
#include <fmt/format.h>

#include <set>

#include "ranks/peers.hpp"
#include "ranks/wording.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::ranks {
namespace {

using text::spell_count;
using text::spell_name;
using text::spell_percent;

constexpr std::size_t max_causes = 10;
/// Of the other stages' computing time, and of the step.
constexpr double least_stage_excess = 0.035;
constexpr double least_stage_cost = 0.005;
/// Of the run.
constexpr double least_experts_wait = 0.05;

using Culprits = std::vector<const Rank*>;

bool idles(const Rank& rank) { return rank.cause == Cause::host || rank.cause == Cause::idle; }

/// What follows "it" or "each".
std::string_view symptom_of(const Rank& rank) {
    if (rank.cause == Cause::host) return "waits for its host for longer";
    if (rank.cause == Cause::idle) return "is idle for longer";
    if (rank.cause == Cause::work) return "has more work";
    if (rank.cause == Cause::expert) return "has more work in its experts";
    return "computes for longer";
}

std::string_view detail_of(const Rank& rank) {
    if (rank.cause == Cause::work)
        return " It runs more kernels or larger ones, and they are no slower than elsewhere.";
    if (rank.cause != Cause::compute || rank.slowness == Slowness::unknown) return "";
    return rank.slowness == Slowness::most_operators ? " Most of its operators are slower, for the same calls."
                                                     : " Only a few of its operators take longer.";
}

std::string_view advice_for(const Rank& rank) {
    if (idles(rank))
        return "Look at the idle gaps in its own report, and at its host's data loading, garbage collection and CPU "
               "binding.";
    if (rank.cause == Cause::work) return "The device is not at fault. Share the data or the layers more evenly.";
    if (rank.cause == Cause::expert)
        return "Its experts get more tokens than the others. Balance the routing, or move or copy its busiest experts "
               "to other ranks.";
    if (rank.slowness == Slowness::unknown)
        return "These profiles cannot tell more work from slower work. That needs the kernels of this rank and of its "
               "peers.";
    if (rank.slowness == Slowness::few_operators)
        return "Compare the inputs of those operators with those on another rank, and what runs beside them.";
    const bool knows_shapes =
        std::any_of(rank.operators.begin(), rank.operators.end(), [](const NamedTime& each) { return each.bytes > 0; });
    return knows_shapes ? "Check the device's frequency and temperature."
                        : "If its inputs are no larger than the others', check the device's frequency and temperature. "
                          "Level 1 records their shapes.";
}

class Causes {
public:
    explicit Causes(const JudgedJob& job) : job_{job}, cluster_{job.cluster} {
        for (const Explanation& each : job.explanations) largest_.emplace(each.rank, &each);
        for (const Rank& rank : cluster_.ranks) {
            if (rank.cause != Cause::none && rank.cause != Cause::link) costliest_.push_back(&rank);
        }
        std::stable_sort(costliest_.begin(), costliest_.end(),
                         [](const Rank* a, const Rank* b) { return a->cost > b->cost; });
    }

    /// The slow ranks of one host are one finding if they are most of it. So are neighbours on unknown hosts.
    void add_slow_ranks() {
        std::map<std::string_view, std::size_t> hosts;
        std::map<std::tuple<std::string_view, Cause, std::int64_t>, Culprits> sets;
        std::int64_t first_in_row = 0;
        const Rank* previous = nullptr;
        for (const Rank& rank : cluster_.ranks) {
            ++hosts[rank.machine];
            if (previous == nullptr || previous->cause != rank.cause) first_in_row = rank.number;
            previous = &rank;
            if (rank.cause == Cause::none || rank.cause == Cause::link) continue;
            sets[{rank.machine, rank.cause, rank.machine.empty() ? first_in_row : 0}].push_back(&rank);
        }
        for (const auto& entry : sets) {
            const Culprits& set = entry.second;
            const std::string_view host = set.front()->machine;
            const bool is_machine = idles(*set.front()) || set.front()->cause == Cause::compute;
            if (set.size() > 1 && is_machine && (host.empty() || 4 * set.size() >= 3 * hosts[host])) {
                add_slow(set);
                continue;
            }
            for (const Rank* rank : set) add_slow({rank});
        }
    }

    void add_slow_links() {
        struct Worst {
            const Link* link = nullptr;
            double excess_ns = 0;  ///< of all the rank's slow links
        };
        std::map<const Rank*, Worst> by_rank;
        for (const Link& link : job_.links) {
            if (link.blamed == nullptr) continue;
            Worst& worst = by_rank[link.blamed];
            if (worst.link == nullptr || link.excess() > worst.link->excess()) worst.link = &link;
            worst.excess_ns += link.ns - link.typical_ns;
        }
        for (const auto& [rank, worst] : by_rank) {
            const Link& link = *worst.link;
            const std::string remote =
                link.remote == nullptr ? "other ranks" : fmt::format("rank {}", link.remote->number);
            add_link(
                {"slow_link",
                 fmt::format(
                     "{} has a slow link. {} from rank {} to {} moves {:.2f} GB/s, where other such links move {:.2f}.",
                     spell_rank(*rank), spell_name(link.kind), link.rank->number, remote, link.bytes / link.ns,
                     link.bytes / link.typical_ns),
                 "Check that port, its cable and its switch for errors and congestion.", worst.excess_ns, link.excess(),
                 rank->number},
                *rank, confidence_in(cluster_, *rank));
        }
        for (const SlowGroup& group : job_.slow_groups) {
            const Rank& first = *cluster_.groups.at(group.name).front().rank;
            add_link({"slow_link",
                      fmt::format("The group of {} has a slow link. Its collectives take {} longer than those of the "
                                  "other groups, after the last rank has come.",
                                  spell_ranks(group.ranks), spell_percent(100 * group.slowdown)),
                      "Check the links between these ranks. A profile at level 1 shows which of them is slow.",
                      group.excess_ns, group.slowdown},
                     first, std::min(confidence_in(cluster_, first), Confidence::medium));
        }
    }

    void add_stage_imbalance() {
        // A stage that is slow as a whole has its own finding.
        std::vector<const Stage*> stages;
        for (const Stage& stage : job_.pipeline.stages) {
            if (stage.ranks.front()->cause != Cause::compute || stage.ranks.back()->cause != Cause::compute)
                stages.push_back(&stage);
        }
        if (stages.size() < 2) return;
        std::stable_sort(stages.begin(), stages.end(),
                         [](const Stage* a, const Stage* b) { return a->computing_ns > b->computing_ns; });
        const Stage& busiest = *stages.front();
        const std::vector<const Stage*> others{stages.begin() + 1, stages.end()};
        double mean_ns = 0;
        for (const Stage* stage : stages) mean_ns += stage->computing_ns / static_cast<double>(stages.size());
        const double others_ns = median_by(others, [](const Stage* stage) { return stage->computing_ns; });
        const double excess_ns = std::max(busiest.computing_ns - others_ns, busiest.computing_ns - mean_ns);
        if (excess_ns < std::max(least_stage_excess * others_ns, least_stage_cost * cluster_.step_ns)) return;

        const Rank& first = *busiest.ranks.front();
        const std::string rest =
            others.size() == 1 ? fmt::format("on stage {}", others.front()->number) : "on the median other stage";
        const bool is_lone_light = others_ns > mean_ns;
        Finding finding{"stage_imbalance",
                        fmt::format("{}, {}, computes for {}{}, against {} {}. No rank is to blame: {}.",
                                    spell_stage(busiest), spell_ranks(numbers_of(busiest.ranks)),
                                    spell_ns(busiest.computing_ns), cluster_.steps > 0 ? " in a step" : "",
                                    spell_ns(is_lone_light ? others.back()->computing_ns : others_ns),
                                    is_lone_light ? fmt::format("on stage {}", others.back()->number) : rest,
                                    first.has_slower_kernels ? "the kernels take longer on all ranks of this stage"
                                                             : "the stages have different work"),
                        "Move layers from this stage to the others.",
                        excess_ns * cluster_.run_ns / std::max(cluster_.step_ns, 1.0),
                        excess_ns / std::max(cluster_.step_ns, 1.0)};
        add_gain(finding, cluster_, job_.pipeline.steady_share() * (busiest.computing_ns - mean_ns),
                 "With equal stages");
        add_confidence(
            finding, cluster_,
            std::max(confidence_in(cluster_, first), excess_ns > others_ns / 5 ? Confidence::medium : Confidence::low),
            first.exchanges());
        findings.push_back(std::move(finding));
    }

    /// The busiest expert may be on another rank in each layer. Then no rank stands out, but all wait.
    void add_experts(OperatorKinds& kinds) {
        if (!findings.empty()) return;
        double wait_ns = 0;
        for (const Arrival& arrival : job_.arrivals) {
            const std::string_view name = core::view(arrival.collective->name);
            const bool is_all_to_all = name.find("lltoAll") != std::string_view::npos ||
                                       name.find("lltoall") != std::string_view::npos ||
                                       name.find("llToAll") != std::string_view::npos;
            if (!kinds.of(arrival.collective->name).is_routing && !is_all_to_all) continue;
            wait_ns += arrival.weight * static_cast<double>(arrival.wait_ns) * static_cast<double>(arrival.ranks - 1);
        }
        wait_ns /= static_cast<double>(cluster_.ranks.size());
        const auto has_experts = [&](const Rank& rank) {
            return kinds.experts_ns(rank) > 0 || kinds.routes_tokens(rank);
        };
        if (wait_ns < least_experts_wait * cluster_.run_ns || wait_ns == 0 ||
            std::none_of(cluster_.ranks.begin(), cluster_.ranks.end(), has_experts))
            return;
        const double share = wait_ns / std::max(cluster_.run_ns, 1.0);
        Finding finding{
            "experts",
            fmt::format(
                "The load of the experts is uneven. Where tokens go to the experts and back, the average "
                "rank waits for {}, {} of the run. No one rank has more work than the others over the whole run.",
                spell_ns(wait_ns), spell_percent(100 * share)),
            "Balance the routing, or copy the busiest experts to more ranks. arrivals.csv says who came last each "
            "time.",
            wait_ns, share};
        add_gain(finding, cluster_, share * cluster_.step_ns, "With an even load");
        add_confidence(finding, cluster_, confidence_in(cluster_, cluster_.ranks.front()),
                       cluster_.ranks.front().exchanges());
        findings.push_back(std::move(finding));
    }

    std::vector<Finding> findings;

private:
    std::string spell_stage(const Stage& stage) const {
        const std::int64_t count = stage.ranks.front()->layout.pipeline;
        const bool is_last =
            count > 0 ? stage.number == count - 1 : cluster_.missing.empty() && &stage == &job_.pipeline.stages.back();
        return is_last             ? "The last stage"
               : stage.number == 0 ? "The first stage"
                                   : fmt::format("Stage {}", stage.number);
    }

    static std::string spell_culprits(const Culprits& set) {
        const Rank& first = *set.front();
        if (set.size() == 1) return fmt::format("{} holds the others up: it", spell_rank(first));
        if (first.host.empty())
            return fmt::format("Ranks {}, which may share a host, hold the others up: each",
                               spell_numbers(numbers_of(set)));
        return fmt::format("Host {}, with {}, holds the others up: each of its ranks", spell_name(first.host),
                           spell_ranks(numbers_of(set)));
    }

    void add_slow(const Culprits& set) {
        const Rank& first = *set.front();
        const double cost = median_by(set, [](const Rank* rank) { return rank->cost; });
        Finding finding{
            set.size() > 1 ? "slow_host" : "slow_rank",
            fmt::format("{} {}, by {} of the run.", spell_culprits(set), symptom_of(first), spell_percent(100 * cost)),
            std::string{advice_for(first)},
            cost * cluster_.run_ns,
            cost,
            first.number};
        if (set.size() == 1) finding.text += detail_of(first);
        if (set.size() == 1 && first.last_arrivals > 0) {
            finding.text += fmt::format(" It comes last to {} of {}.", spell_count(first.last_arrivals),
                                        spell_count(first.arrivals, "sampled collective"));
        }
        if (const auto largest = largest_.find(&first); largest != largest_.end()) {
            finding.text +=
                fmt::format(" {} largest part is {}{}, with {} more than on the others.",
                            first.filter.empty() ? "The" : "Of what the filter kept, the",
                            idles(first) ? "the gaps before " : "", spell_name(core::view(largest->second->name)),
                            spell_ns(largest->second->ns - largest->second->typical_ns));
        }
        add_gain(finding, cluster_, gain_without(set, cost), idles(first) ? without_at_best() : "Without this");
        add_confidence(finding, cluster_, first.confidence, first.exchanges());
        findings.push_back(std::move(finding));
    }

    /// In a pipeline, a part of the delay may fall into time in which the rank would wait anyway.
    std::string_view without_at_best() const {
        return job_.pipeline.stages.empty() ? "Without this" : "Without this, and at best";
    }

    /// The next slowest rank then sets the pace.
    double gain_without(const Culprits& set, double cost) const {
        const std::set<const Rank*> own{set.begin(), set.end()};
        const auto next =
            std::find_if(costliest_.begin(), costliest_.end(), [&](const Rank* rank) { return !own.contains(rank); });
        const double less_ns = (cost - (next == costliest_.end() ? 0 : (*next)->cost)) * cluster_.step_ns;
        const Stage* stage = job_.pipeline.stage_of(*set.front());
        return stage == nullptr || idles(*set.front()) || less_ns <= 0 ? less_ns
                                                                       : job_.pipeline.gain_ns(*stage, less_ns);
    }

    /// Only the communication that no computing overlaps delays a step.
    void add_link(Finding finding, const Rank& rank, Confidence confidence) {
        const auto communication_ns = static_cast<double>(std::max<std::int64_t>(rank.whole.communication_ns, 1));
        const double exposed = 1 - static_cast<double>(rank.overlapped_ns) / communication_ns;
        add_gain(finding, cluster_, exposed * finding.ns * cluster_.step_ns / std::max(cluster_.run_ns, 1.0),
                 without_at_best());
        add_confidence(finding, cluster_, confidence, rank.exchanges());
        findings.push_back(std::move(finding));
    }

    const JudgedJob& job_;
    const Cluster& cluster_;
    std::map<const Rank*, const Explanation*> largest_;
    Culprits costliest_;
};

}  // namespace

std::vector<Finding> list_causes(const JudgedJob& job, OperatorKinds& kinds) {
    Causes causes{job};
    causes.add_slow_ranks();
    causes.add_slow_links();
    causes.add_stage_imbalance();
    causes.add_experts(kinds);
    std::vector<Finding> findings = std::move(causes.findings);
    std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) { return a.ns > b.ns; });
    if (findings.size() > max_causes) {
        const std::string more = spell_count(findings.size() - max_causes);
        findings.resize(max_causes);
        findings.push_back({"more", fmt::format("Further ranks or links are slow: {}.", more),
                            "ranks.csv and links.csv have them all."});
    }
    return findings;
}

}  // namespace npupipe::actors::ranks
