#include "ranks/stage_verdicts.hpp"

#include <functional>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

double share_of_whole(const Rank* rank, std::int64_t Times::*part) {
    return static_cast<double>(rank->whole.*part) /
           static_cast<double>(std::max<std::int64_t>(rank->whole.window_ns, 1));
}

class StageJudge {
public:
    StageJudge(const Cluster& cluster, const std::vector<Ranks>& stages)
        : cluster_{cluster},
          stages_{stages},
          knows_kernels_{
              std::none_of(cluster.ranks.begin(), cluster.ranks.end(), std::mem_fn(&Rank::shares_whole_steps))} {
        std::vector<double> shares;
        std::vector<double> ratios;
        for (const Ranks& stage : stages) {
            shares.push_back(free_share(stage));
            ratios.push_back(free_to_kernels(stage));
        }
        free_shares_.emplace(std::move(shares));
        free_ratios_.emplace(std::move(ratios));
    }

    void judge(OperatorKinds& kinds) const {
        const std::vector<std::optional<Slowdown>> slowdowns = compare_speeds(stages_, kinds);
        for (std::size_t i = 0; i < stages_.size(); ++i) {
            const Ranks& stage = stages_[i];
            if (stage.size() == 1 && slowdowns[i]) stage.front()->is_judged = true;
            if (std::any_of(stage.begin(), stage.end(), [](const Rank* rank) { return rank->cause != Cause::none; }))
                continue;
            if (slowdowns[i] && slowdowns[i]->is_clear()) {
                blame_for_kernels(stage, slowdowns[i]->of_median_operator);
            } else if (is_one_machine(stage)) {
                judge_idling(stage);
            }
        }
    }

private:
    static double free_share(const Ranks& stage) {
        return median_by(stage, [](const Rank* rank) { return share_of_whole(rank, &Times::free_ns); });
    }
    /// A stage with more work has more gaps.
    double free_to_kernels(const Ranks& stage) const {
        return median_by(stage, [&](const Rank* rank) {
            return static_cast<double>(rank->whole.free_ns) /
                   static_cast<double>(
                       std::max<std::int64_t>(knows_kernels_ ? rank->kernels : rank->whole.computing_ns, 1));
        });
    }

    /// Several hosts are not all slow in the same way.
    static bool is_one_machine(const Ranks& stage) {
        const auto is_with_first = [&](const Rank* rank) {
            return !rank->machine.empty() && rank->machine == stage.front()->machine;
        };
        return stage.size() == 1 || std::all_of(stage.begin(), stage.end(), is_with_first);
    }
    bool is_alone_on_host(const Ranks& stage) const {
        return stage.size() == 1 || std::any_of(stages_.begin(), stages_.end(), [&](const Ranks& other) {
                   return other.front()->machine != stage.front()->machine;
               });
    }

    void blame_for_kernels(const Ranks& stage, double slowdown) const {
        for (Rank* rank : stage) {
            rank->has_slower_kernels = !is_one_machine(stage) || !is_alone_on_host(stage);
            if (rank->has_slower_kernels) continue;
            rank->slowness = Slowness::most_operators;
            blame(*rank, Cause::compute, share_of_whole(rank, &Times::computing_ns) * slowdown / (1 + slowdown));
        }
    }

    void judge_idling(const Ranks& stage) const {
        constexpr double least_ratio = 1.15;
        const double excess = free_share(stage) - free_shares_->median_without(free_share(stage));
        const double ratio = free_to_kernels(stage);
        const double least = cluster_.steps > 1 ? 1.5 * least_idling : 1.5 * least_idling_in_short_run;
        if (excess < least || ratio < least_ratio * free_ratios_->median_without(ratio) || !is_alone_on_host(stage))
            return;
        for (Rank* rank : stage) {
            const bool is_late = 2 * static_cast<double>(rank->shared_late_ns.value_or(0)) >=
                                 excess * static_cast<double>(rank->shared.window_ns);
            blame(*rank, rank->shared_late_ns && is_late ? Cause::host : Cause::idle, excess);
        }
    }

    /// Stages differ by design, so such a verdict is never sure.
    void blame(Rank& rank, Cause cause, double cost) const {
        rank.cause = cause;
        rank.cost = cost;
        rank.is_judged = true;
        rank.confidence = std::min(confidence_in(cluster_, rank), Confidence::medium);
    }

    const Cluster& cluster_;
    const std::vector<Ranks>& stages_;
    bool knows_kernels_;
    std::optional<Peers> free_shares_;
    std::optional<Peers> free_ratios_;
};

}  // namespace

void judge_stages(const Cluster& cluster, const std::vector<Ranks>& stages, OperatorKinds& kinds) {
    StageJudge{cluster, stages}.judge(kinds);
}

}  // namespace npupipe::actors::ranks
