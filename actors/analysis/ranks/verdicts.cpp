#include "ranks/verdicts.hpp"

#include <functional>
#include <numeric>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr double least_excess = 0.02;
/// Whole steps include the start of the profiler, which differs from rank to rank.
constexpr double least_excess_of_steps = 0.05;
constexpr double least_spreads = 4;
/// Of the computing time of a busy rank.
constexpr double idle_share = 0.1;
constexpr std::size_t max_explanations = 10;

/// The ranks that groups connect, directly or not.
std::vector<std::vector<Rank*>> jobs_of(Cluster& cluster) {
    std::vector<std::size_t> parents(cluster.ranks.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](const Rank* rank) {
        std::size_t at = rank - cluster.ranks.data();
        while (parents[at] != at) at = parents[at] = parents[parents[at]];
        return at;
    };
    for (const auto& group : cluster.groups) {
        for (const Member& member : group.second) parents[root(member.rank)] = root(group.second.front().rank);
    }
    std::vector<std::vector<Rank*>> jobs(parents.size());
    for (Rank& rank : cluster.ranks) {
        if (rank.shared_collectives >= least_collectives && rank.shared.window_ns > 0)
            jobs[root(&rank)].push_back(&rank);
    }
    std::erase_if(jobs, [](const std::vector<Rank*>& job) { return job.size() < 2; });
    return jobs;
}

/// One part of a window, as a share of it.
class Part {
public:
    using Measure = std::int64_t (*)(const Rank&, const Times&);

    Part(const std::vector<Rank*>& peers, Times Rank::*window, Measure ns_of)
        : window_{window}, ns_of_{ns_of}, peers_{shares_of(peers)} {}

    double excess(const Rank& rank) const {
        const double own = share(rank);
        return own - (rank.is_idle ? peers_.median() : peers_.median_without(own));
    }
    double spread() const { return peers_.spread(); }

private:
    double share(const Rank& rank) const {
        const Times& times = rank.*window_;
        return static_cast<double>(ns_of_(rank, times)) /
               static_cast<double>(std::max<std::int64_t>(times.window_ns, 1));
    }
    std::vector<double> shares_of(const std::vector<Rank*>& ranks) const {
        std::vector<double> shares;
        shares.reserve(ranks.size());
        for (const Rank* rank : ranks) shares.push_back(share(*rank));
        return shares;
    }

    Times Rank::*window_;
    Measure ns_of_;
    Peers peers_;
};

void judge(const std::vector<Rank*>& job, const std::vector<Rank*>& peers) {
    // All ranks must be measured over the same window, and some profiles have only whole steps.
    const bool by_steps = std::any_of(job.begin(), job.end(), std::mem_fn(&Rank::shares_whole_steps));
    Times Rank::*const window = by_steps ? &Rank::whole : &Rank::shared;
    const Part own{peers, window, [](const Rank&, const Times& times) { return times.computing_ns + times.free_ns; }};
    const Part waiting{peers, window, [](const Rank&, const Times& times) { return times.communication_ns; }};
    const Part computing{peers, window, [](const Rank&, const Times& times) { return times.computing_ns; }};
    const Part late{peers, window, [](const Rank& rank, const Times&) { return rank.shared_late_ns.value_or(0); }};
    const double least = by_steps ? least_excess_of_steps : least_excess;
    const bool knows_launches =
        std::all_of(job.begin(), job.end(), [](const Rank* rank) { return rank->shared_late_ns.has_value(); });
    for (Rank* rank : job) {
        const double excess = own.excess(*rank);
        rank->excess = excess;
        rank->job = static_cast<std::size_t>(job.front()->number);
        if (excess < std::max(least, least_spreads * own.spread()) || waiting.excess(*rank) > -excess / 2) continue;
        const double by_computing = computing.excess(*rank);
        const double by_host = knows_launches ? late.excess(*rank) : 0;
        const double otherwise = excess - by_computing - by_host;
        rank->cause = by_computing >= std::max(by_host, otherwise) ? Cause::compute
                      : knows_launches && by_host >= otherwise     ? Cause::host
                                                                   : Cause::idle;
    }
}

/// Captures differ in length, so times are compared for each collective that ran.
class NamedTimes {
public:
    NamedTimes(const std::vector<Rank*>& peers, std::vector<NamedTime> Rank::*list, std::string_view kind)
        : list_{list}, kind_{kind} {
        for (const Rank* rank : peers) {
            if (rank->cause != Cause::none || rank->operators.empty()) continue;
            ++peers_;
            for (const NamedTime& each : rank->*list) by_name_[each.name].push_back(each.ns / scale(*rank));
        }
    }

    void explain(const Rank& rank, std::vector<Explanation>& all) {
        if (peers_ == 0) return;
        std::vector<Explanation> found;
        for (const NamedTime& each : rank.*list_) {
            const double typical_ns = typical(each.name) * scale(rank);
            if (each.ns > typical_ns) found.push_back({&rank, kind_, each.name, each.ns, typical_ns});
        }
        std::stable_sort(found.begin(), found.end(), [](const Explanation& a, const Explanation& b) {
            return a.ns - a.typical_ns > b.ns - b.typical_ns;
        });
        found.resize(std::min(found.size(), max_explanations));
        all.insert(all.end(), found.begin(), found.end());
    }

private:
    static double scale(const Rank& rank) { return static_cast<double>(rank.shared_collectives + 1); }

    double typical(core::Name name) {
        const auto [known, is_new] = typical_.try_emplace(name, 0);
        std::vector<double>& values = by_name_[name];
        if (is_new && 2 * values.size() > peers_) {
            values.resize(std::max(values.size(), peers_));  // the others have none
            known->second = Peers{std::move(values)}.median();
        }
        return known->second;
    }

    std::vector<NamedTime> Rank::*list_;
    std::string_view kind_;
    std::size_t peers_ = 0;
    std::map<core::Name, std::vector<double>> by_name_;
    std::map<core::Name, double> typical_;
};

/// Beside a rank that is very slow the others compute little too, but they run as many kernels.
void mark_idle(std::vector<Rank>& ranks) {
    const auto of_busy_rank = [&](auto measure) {
        std::vector<std::int64_t> values;
        values.reserve(ranks.size());
        for (const Rank& rank : ranks) values.push_back(-measure(rank));
        return static_cast<double>(-quantile(std::move(values), 0.1));
    };
    const double busy_ns = of_busy_rank([](const Rank& rank) { return rank.whole.computing_ns; });
    const double kernels = of_busy_rank([](const Rank& rank) { return rank.kernels; });
    for (Rank& rank : ranks) {
        rank.is_idle = rank.has_times && static_cast<double>(rank.whole.computing_ns) <= idle_share * busy_ns &&
                       static_cast<double>(rank.kernels) <= kernels / 2;
    }
}

}  // namespace

std::vector<Explanation> judge_ranks(Cluster& cluster) {
    mark_idle(cluster.ranks);
    std::vector<Explanation> explanations;
    for (const std::vector<Rank*>& job : jobs_of(cluster)) {
        std::vector<Rank*> peers = job;
        std::erase_if(peers, [](const Rank* rank) { return rank->is_idle; });
        if (peers.empty()) continue;
        judge(job, peers);
        NamedTimes operators{peers, &Rank::operators, "operator"};
        NamedTimes gaps{peers, &Rank::gaps, "gap"};
        for (const Rank* rank : job) {
            if (rank->cause != Cause::none)
                (rank->cause == Cause::compute ? operators : gaps).explain(*rank, explanations);
        }
    }
    return explanations;
}

}  // namespace npupipe::actors::ranks
