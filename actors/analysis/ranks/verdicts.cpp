#include "ranks/verdicts.hpp"

#include <functional>

#include "ranks/peers.hpp"
#include "ranks/stage_verdicts.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Of the peers' computing time, or of their experts' time.
constexpr double least_slowdown = 0.03;
/// Of the run.
constexpr double least_cost = 0.005;
constexpr double least_cost_of_experts = 0.002;
/// Of the peers' free time.
constexpr double least_idling_of_free = 0.05;
constexpr double least_spreads = 4;
/// Of the computing time of a busy rank.
constexpr double idle_share = 0.1;
constexpr std::int64_t collectives_for_medium = 16;
constexpr std::int64_t collectives_for_high = 48;

/// What is typical of one figure among peers. A host that holds many of them is not its own yardstick.
class Yardstick {
public:
    using Measure = std::function<double(const Rank&)>;

    Yardstick(const Ranks& peers, Measure measure) : measure_{std::move(measure)}, all_{values_of(peers)} {
        spread_ = spread_of_closest_half(values_of(peers));
        std::map<std::string_view, std::size_t> hosts;
        for (const Rank* rank : peers) ++hosts[rank->machine];
        for (const auto& entry : hosts) {
            const std::string_view host = entry.first;
            if (host.empty() || entry.second < 2 || entry.second == peers.size() || 4 * entry.second < peers.size())
                continue;
            Ranks others = peers;
            std::erase_if(others, [&](const Rank* rank) { return rank->machine == host; });
            of_other_hosts_[host] = median_of(values_of(others));
        }
    }

    double typical(const Rank& rank) const {
        if (const auto found = of_other_hosts_.find(rank.machine); found != of_other_hosts_.end()) return found->second;
        return rank.is_idle ? all_.median() : all_.median_without(measure_(rank));
    }
    double excess(const Rank& rank) const { return measure_(rank) - typical(rank); }
    /// By this share of what is typical, and by far more than the peers differ.
    bool is_exceeded_by(const Rank& rank, double share) const {
        return excess(rank) > 0 && excess(rank) >= std::max(share * typical(rank), least_spreads * spread_);
    }

private:
    std::vector<double> values_of(const Ranks& ranks) const {
        std::vector<double> values;
        values.reserve(ranks.size());
        for (const Rank* rank : ranks) values.push_back(measure_(*rank));
        return values;
    }

    Measure measure_;
    Peers all_;
    double spread_ = 0;
    std::map<std::string_view, double> of_other_hosts_;
};

/// The stretch of time over which the ranks of a stage are compared. It is the one from their first collective to their
/// last, unless that misses much of the work, or some profile has only totals.
class Window {
public:
    explicit Window(const Ranks& ranks) {
        const auto any = [&](const auto& holds) { return std::any_of(ranks.begin(), ranks.end(), holds); };
        const bool has_same_work =
            !any([&](const Rank* rank) { return rank->exchanges() != ranks.front()->exchanges(); });
        const bool is_short =
            any([](const Rank* rank) { return 4 * rank->shared.window_ns < 3 * rank->whole.window_ns; });
        const bool is_filtered = any([](const Rank* rank) { return !rank->filter.empty(); });
        is_whole = any(std::mem_fn(&Rank::shares_whole_steps)) || (is_short && has_same_work && !is_filtered);
        if (is_whole && has_same_work)
            common_ns_ = median_by(ranks, [](const Rank* rank) { return rank->whole.window_ns; });
    }

    const Times& times(const Rank& rank) const { return is_whole ? rank.whole : rank.shared; }
    double share(const Rank& rank, std::int64_t ns) const {
        return static_cast<double>(ns) /
               std::max(common_ns_ > 0 ? common_ns_ : static_cast<double>(times(rank).window_ns), 1.0);
    }
    Yardstick::Measure share_of(std::int64_t Times::*part) const {
        return [this, part](const Rank& rank) { return share(rank, times(rank).*part); };
    }

    bool is_whole = false;

private:
    double common_ns_ = 0;  ///< where all did the same work, a profile that began earlier must not make it seem less
};

double per_exchange(const Rank& rank, double ns) {
    return ns / static_cast<double>(std::max<std::int64_t>(rank.exchanges(), 1));
}

/// The ranks that do the same work.
class PeerJudge {
public:
    PeerJudge(const Cluster& cluster, const Ranks& all, const Ranks& peers, OperatorKinds& kinds)
        : cluster_{cluster},
          kinds_{kinds},
          window_{all},
          computing_{peers, window_.share_of(&Times::computing_ns)},
          free_{peers, window_.share_of(&Times::free_ns)},
          waiting_{peers, window_.share_of(&Times::communication_ns)},
          own_{peers,
               [this](const Rank& rank) {
                   return window_.share(rank, window_.times(rank).computing_ns + window_.times(rank).free_ns);
               }},
          late_{peers,
                [](const Rank& rank) {
                    return static_cast<double>(rank.shared_late_ns.value_or(0)) /
                           static_cast<double>(std::max<std::int64_t>(rank.shared.window_ns, 1));
                }},
          knows_launches_{
              std::all_of(all.begin(), all.end(), [](const Rank* rank) { return rank->shared_late_ns.has_value(); })} {
        Ranks with_experts = peers;
        std::erase_if(with_experts,
                      [&](const Rank* rank) { return !rank->filter.empty() || kinds.experts_ns(*rank) == 0; });
        if (with_experts.size() < 2) return;
        experts_.emplace(with_experts,
                         [this](const Rank& rank) { return per_exchange(rank, kinds_.experts_ns(rank)); });
        experts_share_.emplace(with_experts, [this](const Rank& rank) {
            const double ns = kinds_.experts_ns(rank);
            return ns / std::max(static_cast<double>(rank.whole.computing_ns) - ns, 1.0);
        });
    }

    void judge(Rank& rank) const {
        rank.excess = own_.excess(rank);
        rank.is_judged = true;
        const double by_computing = computing_.excess(rank);
        const double by_idling = free_.excess(rank);
        const bool computes_longer = computing_.is_exceeded_by(rank, least_slowdown) && by_computing >= least_cost;
        const bool is_short =
            window_.is_whole || confidence_in(cluster_, rank) == Confidence::low || cluster_.steps == 1;
        const bool idles_longer = free_.is_exceeded_by(rank, least_idling_of_free) &&
                                  by_idling >= (is_short ? least_idling_in_short_run : least_idling);
        const double experts_cost = cost_of_experts(rank);
        if (computes_longer && (by_computing >= by_idling || !idles_longer) && holds_up(rank, by_computing)) {
            blame(rank, Cause::compute, by_computing);
        } else if (idles_longer && holds_up(rank, by_idling)) {
            blame(rank, knows_launches_ && 2 * late_.excess(rank) >= by_idling ? Cause::host : Cause::idle, by_idling);
        } else if (experts_cost >= least_cost_of_experts && do_experts_stand_out(rank)) {
            blame(rank, Cause::expert, experts_cost);
        } else {
            rank.has_doubtful_experts = experts_cost >= least_cost_of_experts;
            rank.has_slower_kernels = computes_longer;
        }
    }

private:
    /// The others wait for it. Longer kernels that only fill its idle time cost nothing.
    bool holds_up(const Rank& rank, double excess) const {
        return own_.excess(rank) >= excess / 3 && waiting_.excess(rank) <= -excess / (window_.is_whole ? 2 : 5);
    }

    bool do_experts_stand_out(const Rank& rank) const {
        return experts_ && experts_share_ && experts_->is_exceeded_by(rank, least_slowdown) &&
               experts_share_->is_exceeded_by(rank, least_slowdown);
    }

    double cost_of_experts(const Rank& rank) const {
        if (!experts_ || experts_->excess(rank) < least_slowdown * experts_->typical(rank)) return 0;
        return experts_->excess(rank) /
               per_exchange(rank, static_cast<double>(std::max<std::int64_t>(rank.whole.window_ns, 1)));
    }

    void blame(Rank& rank, Cause cause, double cost) const {
        rank.cause = cause;
        rank.cost = cost;
        rank.confidence = confidence_in(cluster_, rank);
        // A kernel whose record is lost looks like idle time.
        if (!rank.is_complete && cause != Cause::compute) rank.confidence = Confidence::low;
    }

    const Cluster& cluster_;
    OperatorKinds& kinds_;
    Window window_;
    Yardstick computing_;
    Yardstick free_;
    Yardstick waiting_;
    Yardstick own_;
    Yardstick late_;
    bool knows_launches_;
    std::optional<Yardstick> experts_;
    std::optional<Yardstick> experts_share_;  ///< of the rest of its computing, which a slow device leaves as it is
};

/// Beside a rank that is very slow the others compute little too, but they run as many kernels.
void mark_idle(const Ranks& ranks) {
    const auto of_busy_rank = [&](auto measure) {
        std::vector<std::int64_t> values;
        values.reserve(ranks.size());
        for (const Rank* rank : ranks) values.push_back(-measure(*rank));
        return static_cast<double>(-quantile(std::move(values), 0.1));
    };
    const double busy_ns = of_busy_rank([](const Rank& rank) { return rank.whole.computing_ns; });
    const double kernels = of_busy_rank([](const Rank& rank) { return rank.kernels; });
    for (Rank* rank : ranks) {
        rank->is_idle = rank->has_times && static_cast<double>(rank->whole.computing_ns) <= idle_share * busy_ns &&
                        static_cast<double>(rank->kernels) <= kernels / 2;
    }
}

/// Of ranks whose stages are unknown: whether they wait in sends and receives for as long as the stages of a pipeline.
bool may_be_stages(const Ranks& ranks) {
    constexpr std::int64_t run_to_bubble = 10;
    return std::any_of(ranks.begin(), ranks.end(), [](const Rank* rank) {
        return !rank->stage && std::any_of(rank->groups.begin(), rank->groups.end(), [&](const Membership& each) {
            return each.p2p_ns > rank->whole.window_ns / run_to_bubble;
        });
    });
}

/// A profile that covers another part of a step than its peers' has another share of computing. Whole steps do not.
bool may_be_other_stretch(const Cluster& cluster, const Rank& rank, const Ranks& peers) {
    constexpr double most_cost = 0.1;
    constexpr std::size_t max_asked = 16;
    Ranks others;
    for (std::size_t i = 0; i < peers.size() && others.size() < max_asked; ++i) {
        if (peers[i] != &rank && peers[i]->cause == Cause::none) others.push_back(peers[i]);
    }
    const auto is_alike = [&](const Rank* other) { return other->exchanges() == rank.exchanges(); };
    if (rank.cost >= most_cost || others.empty() || std::any_of(others.begin(), others.end(), is_alike)) return false;
    std::erase_if(others, [](const Rank* other) { return other->steps.empty(); });
    if (cluster.steps == 0 || rank.steps.empty() || others.empty()) return true;
    const auto computing_ns = [](const Rank* each) { return median_step(*each, &Step::computing_ns); };
    return computing_ns(&rank) < (1 + least_slowdown / 2) * median_by(others, computing_ns);
}

/// More work is a fault only among ranks that should have done the same. Slower calls are one in any case.
void withdraw_unfair_blame(const Cluster& cluster, const Ranks& slow, const Ranks& peers) {
    const bool has_unknown_stages = may_be_stages(peers);
    Ranks unfair;
    for (Rank* rank : slow) {
        const bool may_be_work =
            rank->cause == Cause::work || (rank->cause == Cause::compute && rank->slowness == Slowness::unknown);
        if (may_be_work &&
            (has_unknown_stages || (rank->cause == Cause::work && may_be_other_stretch(cluster, *rank, peers))))
            unfair.push_back(rank);
    }
    for (Rank* rank : unfair) {
        rank->cause = Cause::none;
        rank->cost = 0;
        rank->excess.reset();
        rank->is_judged = false;
    }
}

}  // namespace

Confidence confidence_in(const Cluster& cluster, const Rank& rank) {
    if (rank.exchanges() < collectives_for_medium) return Confidence::low;
    return rank.exchanges() < collectives_for_high || cluster.steps == 1 ? Confidence::medium : Confidence::high;
}

std::vector<Explanation> judge_ranks(Cluster& cluster, OperatorKinds& kinds) {
    Ranks all;
    for (Rank& rank : cluster.ranks) all.push_back(&rank);
    mark_idle(all);
    const bool has_stages =
        std::any_of(all.begin(), all.end(), [](const Rank* rank) { return rank->stage.value_or(0) > 0; });
    // By component, and then by stage.
    std::map<std::size_t, std::map<std::int64_t, Ranks>> sets;
    for (Rank* rank : all) {
        const bool has_window = rank->shared_collectives > 0 && rank->shared.window_ns > 0;
        if (has_window && (rank->stage || !has_stages)) sets[rank->component][rank->stage.value_or(0)].push_back(rank);
    }
    std::vector<Explanation> explanations;
    for (const auto& component : sets) {
        std::vector<Ranks> stages;
        for (const auto& stage : component.second) {
            Ranks peers = stage.second;
            std::erase_if(peers, std::mem_fn(&Rank::is_idle));
            if (peers.empty()) continue;
            stages.push_back(peers);
            if (stage.second.size() < 2) continue;
            const PeerJudge judge{cluster, stage.second, peers, kinds};
            Ranks slow;
            for (Rank* rank : stage.second) {
                judge.judge(*rank);
                if (rank->cause != Cause::none) slow.push_back(rank);
            }
            explain_slow_ranks(slow, peers, kinds, explanations);
            withdraw_unfair_blame(cluster, slow, peers);
        }
        if (stages.size() > 1) judge_stages(cluster, stages, kinds);
    }
    std::erase_if(explanations, [](const Explanation& each) { return each.rank->cause == Cause::none; });
    return explanations;
}

}  // namespace npupipe::actors::ranks
