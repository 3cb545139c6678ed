#include "ranks/stages.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Every stage of a pipeline waits for the others at least this share of the run. Ranks that pass blocks of one
/// sequence around a ring do not.
constexpr double least_bubble = 0.03;

std::int64_t p2p_sum(const Rank& rank, std::int64_t Membership::*field) {
    return std::accumulate(rank.groups.begin(), rank.groups.end(), std::int64_t{0},
                           [&](std::int64_t sum, const Membership& each) { return sum + each.*field; });
}

double share_of_run(const Rank& rank, std::int64_t ns) {
    return static_cast<double>(ns) / static_cast<double>(std::max<std::int64_t>(rank.whole.window_ns, 1));
}

/// Whether two ranks run the same kinds of operator, and about as many sends and receives in the same time.
bool do_same_work(const Rank& a, const Rank& b) {
    const double sends_a = share_of_run(a, p2p_sum(a, &Membership::p2p_count));
    const double sends_b = share_of_run(b, p2p_sum(b, &Membership::p2p_count));
    if (std::max(sends_a, sends_b) > 1.4 * std::min(sends_a, sends_b)) return false;
    if (a.operators.empty() || b.operators.empty()) return true;
    std::set<core::Name> names;
    for (const Rank* rank : {&a, &b}) {
        for (const NamedTime& each : rank->operators) names.insert(each.name);
    }
    const std::size_t shared = a.operators.size() + b.operators.size() - names.size();
    return 20 * shared >= 19 * names.size();
}

bool is_ring(const std::vector<Rank*>& ranks) {
    const auto has_no_bubble = [](const Rank* rank) {
        return share_of_run(*rank, p2p_sum(*rank, &Membership::p2p_ns)) < least_bubble;
    };
    return std::any_of(ranks.begin(), ranks.end(), has_no_bubble) &&
           std::all_of(ranks.begin(), ranks.end(),
                       [&](const Rank* rank) { return do_same_work(*rank, *ranks.front()); });
}

/// Whether the group is mainly for sends and receives.
bool is_pipe(const std::vector<Member>& members) {
    return members.front().membership->is_named && std::all_of(members.begin(), members.end(), [](const Member& each) {
               return each.membership->p2p_count > each.membership->collectives;
           });
}

/// The sets of ranks that the chosen groups connect, each by rising number.
template <class Choice>
std::vector<std::vector<Rank*>> connected_by(Cluster& cluster, const Choice& is_chosen) {
    Connections connections{cluster.ranks.size()};
    const auto place = [&](const Member& member) {
        return static_cast<std::size_t>(member.rank - cluster.ranks.data());
    };
    for (const auto& group : cluster.groups) {
        if (!is_chosen(group.second)) continue;
        for (const Member& member : group.second) connections.join(place(member), place(group.second.front()));
    }
    std::vector<std::vector<Rank*>> sets(cluster.ranks.size());
    for (std::size_t i = 0; i < sets.size(); ++i) sets[connections.root(i)].push_back(&cluster.ranks[i]);
    std::erase_if(sets, [](const std::vector<Rank*>& set) { return set.empty(); });
    return sets;
}

bool is_part_of_job(const Cluster& cluster, const std::vector<Member>& members) {
    return members.front().membership->is_named && !is_pipe(members) && members.size() < cluster.ranks.size();
}

/// A rank's place in the one group that holds its whole pipeline, if it says so.
std::optional<std::int64_t> place_in_pipe(const Rank& rank, std::size_t chain) {
    for (const Membership& member : rank.groups) {
        const bool is_whole = member.size > 2 && static_cast<std::size_t>(member.size) >= chain;
        if (member.is_named && member.p2p_count > member.collectives && is_whole) return member.rank;
    }
    return std::nullopt;
}

/// Ranks that send to each other form a chain, whose stages rise with their numbers. Returns whether there is one.
bool follow_pipes(Cluster& cluster) {
    std::vector<std::vector<Rank*>> chains = connected_by(cluster, is_pipe);
    std::erase_if(chains, [](const std::vector<Rank*>& chain) { return chain.size() < 2 || is_ring(chain); });
    if (chains.empty()) return false;
    std::size_t longest = 0;
    for (const std::vector<Rank*>& chain : chains) longest = std::max(longest, chain.size());
    if (longest == cluster.ranks.size()) {
        // All send in one group, so the smaller groups show who is in one stage.
        const auto stages =
            connected_by(cluster, [&](const auto& members) { return is_part_of_job(cluster, members); });
        for (std::size_t i = 0; stages.size() > 1 && stages.size() < longest && i < stages.size(); ++i) {
            for (Rank* rank : stages[i]) rank->stage = static_cast<std::int64_t>(i);
        }
        if (cluster.ranks.front().stage) return true;
    }
    for (const std::vector<Rank*>& chain : chains) {
        for (std::size_t i = 0; i < chain.size(); ++i) {
            chain[i]->stage = place_in_pipe(*chain[i], longest);
            if (!chain[i]->stage && chain.size() == longest) chain[i]->stage = static_cast<std::int64_t>(i);
        }
    }
    return true;
}

/// Whether they share a group that has most of the first one's communication operators.
bool reduce_together(const Rank& a, const Rank& b) {
    return std::any_of(a.groups.begin(), a.groups.end(), [&](const Membership& own) {
        const auto is_same = [&](const Membership& other) { return other.group == own.group; };
        return own.is_named && 2 * own.collectives > a.exchanges() &&
               std::any_of(b.groups.begin(), b.groups.end(), is_same);
    });
}

/// Where the groups do not show them: stages are blocks of equally many ranks, and the first and the last do other work
/// than the rest.
bool follow_work(Cluster& cluster) {
    std::vector<Rank>& ranks = cluster.ranks;
    const auto sends = [](const Rank& rank) { return p2p_sum(rank, &Membership::p2p_count) > 0; };
    if (!cluster.missing.empty() || !std::all_of(ranks.begin(), ranks.end(), sends)) return false;
    std::vector<std::size_t> borders;
    for (std::size_t i = 1; i < ranks.size(); ++i) {
        if (!reduce_together(ranks[i - 1], ranks[i]) && !do_same_work(ranks[i - 1], ranks[i])) borders.push_back(i);
    }
    if (borders.empty() || borders.front() + borders.back() != ranks.size()) return false;
    const std::size_t block = borders.front();
    if (std::any_of(borders.begin(), borders.end(), [&](std::size_t border) { return border % block != 0; }))
        return false;
    for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i].stage = static_cast<std::int64_t>(i / block);
    return true;
}

/// A rank that has no stage yet gets that of the ranks with which it reduces, if they agree.
void follow_neighbours(Cluster& cluster) {
    for (const auto& group : cluster.groups) {
        const std::vector<Member>& members = group.second;
        if (!is_part_of_job(cluster, members)) continue;
        std::set<std::int64_t> stages;
        for (const Member& member : members) {
            if (member.rank->stage) stages.insert(*member.rank->stage);
        }
        // A group that joins the first stage with the last has ranks that also send to each other.
        const auto also_send = [&](const Membership& own) {
            const auto is_in_both = [&](const Member& each) { return each.rank == members.back().rank; };
            const std::vector<Member>& pipe = cluster.groups.at(core::view(own.group));
            return own.p2p_count > 0 && pipe.size() < cluster.ranks.size() &&
                   std::any_of(pipe.begin(), pipe.end(), is_in_both);
        };
        const std::vector<Membership>& first = members.front().rank->groups;
        if (stages.size() != 1 || std::any_of(first.begin(), first.end(), also_send)) continue;
        for (const Member& member : members) member.rank->stage = *stages.begin();
    }
}

double micro_batches_of(const Rank& last, std::size_t steps) {
    if (steps == 0) return 0;
    double sampled = 0;
    double receives = 0;
    for (const Membership& member : last.groups) {
        for (const Collective& each : member.p2p_samples) {
            const std::string_view name = core::view(each.name);
            ++sampled;
            receives += name.find("end") == std::string_view::npos ? 1 : 0;  // no Send, and no batchSendRecv
        }
    }
    const double in_step = static_cast<double>(p2p_sum(last, &Membership::p2p_count)) / static_cast<double>(steps);
    // Where a send and a receive go in one call, the last send needs one of its own.
    return sampled == 0 ? 0 : std::max(receives > 0 ? in_step * receives / sampled : in_step - 1, 1.0);
}

void measure_stage(Stage& stage, const Cluster& cluster) {
    std::vector<Rank*> typical = stage.ranks;
    std::erase_if(typical, [](const Rank* rank) { return rank->cause != Cause::none || rank->is_idle; });
    if (typical.empty()) typical = stage.ranks;
    const auto in_step = [&](const auto& ns_of) {
        return cluster.step_ns *
               median_by(typical, [&](const Rank* rank) { return share_of_run(*rank, ns_of(*rank)); });
    };
    const auto exposed_ns = [](const Rank& rank) { return rank.whole.communication_ns - rank.overlapped_ns; };
    const auto bubble_ns = [&](const Rank& rank) {
        return std::min(p2p_sum(rank, &Membership::p2p_ns), exposed_ns(rank));
    };
    stage.bubble_ns = in_step(bubble_ns);
    stage.communication_ns = in_step([&](const Rank& rank) { return exposed_ns(rank) - bubble_ns(rank); });
    stage.free_ns = in_step([](const Rank& rank) { return rank.whole.free_ns; });
    stage.computing_ns = median_by(typical, [&](const Rank* rank) {
        if (cluster.steps > 0 && !rank->steps.empty()) return median_step(*rank, &Step::computing_ns);
        // A profile that is a little longer began earlier. One that is much longer has more of the run.
        const double length = static_cast<double>(rank->whole.window_ns) / std::max(cluster.run_ns, 1.0);
        const double in_run_ns =
            static_cast<double>(rank->whole.computing_ns) / (std::abs(length - 1) < 0.02 ? 1 : length);
        return in_run_ns * cluster.step_ns / std::max(cluster.run_ns, 1.0);
    });
}

}  // namespace

const Stage* Pipeline::stage_of(const Rank& rank) const {
    const auto found = std::partition_point(stages.begin(), stages.end(),
                                            [&](const Stage& stage) { return stage.number < rank.stage.value_or(0); });
    return found != stages.end() && found->number == rank.stage ? &*found : nullptr;
}

double Pipeline::gain_ns(const Stage& stage, double less_ns) const {
    const bool is_all_slow = std::all_of(stage.ranks.begin(), stage.ranks.end(),
                                         [](const Rank* rank) { return rank->cause != Cause::none; });
    const double slow_ns = stage.computing_ns + (is_all_slow ? 0 : less_ns);
    double others_ns = slow_ns - less_ns;
    for (const Stage& other : stages)
        others_ns = &other == &stage ? others_ns : std::max(others_ns, other.computing_ns);
    return (1 - steady_share()) * less_ns + steady_share() * std::max(slow_ns - others_ns, 0.0);
}

void find_stages(Cluster& cluster) {
    std::vector<Rank>& ranks = cluster.ranks;
    const auto is_stated = [](const Rank& rank) { return rank.layout.stage.has_value(); };
    const auto says_no_pipeline = [](const Rank& rank) { return rank.layout.pipeline == 1; };
    const bool is_pipeline = !std::all_of(ranks.begin(), ranks.end(), is_stated) &&
                             std::none_of(ranks.begin(), ranks.end(), says_no_pipeline) &&
                             (follow_pipes(cluster) || follow_work(cluster));
    for (Rank& rank : ranks) {
        if (rank.layout.stage) rank.stage = rank.layout.stage;
    }
    const auto is_later = [](const Rank& rank) { return rank.stage.value_or(0) > 0 || rank.layout.pipeline > 1; };
    if (is_pipeline || std::any_of(ranks.begin(), ranks.end(), is_later)) {
        if (!std::all_of(ranks.begin(), ranks.end(), [](const Rank& rank) { return rank.stage.has_value(); }))
            follow_neighbours(cluster);
        return;
    }
    // There is no pipeline, unless a rank that is missing is its other end.
    const auto sends = [&](const Rank& rank) {
        return std::any_of(rank.groups.begin(), rank.groups.end(), [&](const Membership& each) {
            return each.p2p_count > 0 && (!cluster.missing.empty() || (each.is_named && !cluster.knows_size));
        });
    };
    const bool is_open = std::any_of(ranks.begin(), ranks.end(), sends);
    for (Rank& rank : ranks) {
        if (!rank.stage && !is_open && rank.communicates()) rank.stage = 0;
    }
}

Pipeline measure_stages(Cluster& cluster) {
    std::map<std::int64_t, std::vector<Rank*>> by_stage;
    for (Rank& rank : cluster.ranks) {
        if (rank.stage && rank.whole.window_ns > 0) by_stage[*rank.stage].push_back(&rank);
    }
    Pipeline pipeline;
    if (by_stage.size() < 2) return pipeline;
    for (auto& [number, ranks] : by_stage)
        measure_stage(pipeline.stages.emplace_back(Stage{number, std::move(ranks)}), cluster);
    pipeline.micro_batches = micro_batches_of(*pipeline.stages.back().ranks.front(), cluster.steps);
    return pipeline;
}

std::string spell_layout(const Cluster& cluster, const Pipeline& pipeline) {
    const auto stated = std::find_if(cluster.ranks.begin(), cluster.ranks.end(),
                                     [](const Rank& rank) { return rank.layout.pipeline > 0; });
    if (stated == cluster.ranks.end()) {
        if (pipeline.stages.empty()) return "";
        return fmt::format("pipeline {}", pipeline.stages.back().number + 1);
    }
    const StatedLayout& layout = stated->layout;
    std::vector<std::string> parts;
    for (const auto& [name, size] :
         {std::pair{"pipeline", layout.pipeline}, std::pair{"tensor", layout.tensor},
          std::pair{"context", layout.context}, std::pair{"data", layout.data}, std::pair{"expert", layout.expert}}) {
        if (size > 1) parts.push_back(fmt::format("{} {}", name, size));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace npupipe::actors::ranks
