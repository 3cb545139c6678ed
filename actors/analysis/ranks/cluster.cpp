#include "ranks/cluster.hpp"

#include <algorithm>
#include <numeric>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

void find_missing(Cluster& cluster, std::int64_t size) {
    bool has_real_numbers = true;
    cluster.knows_size = size > 0;
    for (const Rank& rank : cluster.ranks) {
        has_real_numbers &= rank.number_source != "order";
        cluster.knows_size |= rank.layout.ranks > 0;
        size = std::max({size, rank.number + 1, rank.layout.ranks});
    }
    // Where all groups are whole, no rank outside them can hold these up.
    bool has_whole_groups = true;
    bool has_named_group = false;
    for (const auto& [name, members] : cluster.groups) {
        std::int64_t stated = 0;
        for (const Member& member : members) stated = std::max(stated, member.membership->size);
        size = std::max(size, stated);
        cluster.knows_size |= stated > 1 && stated >= std::ssize(cluster.ranks) && has_real_numbers;
        has_named_group |= members.front().membership->is_named;
        has_whole_groups &= stated == std::ssize(members) || !members.front().membership->is_named;
    }
    cluster.knows_size |= has_named_group && has_whole_groups;
    if (!has_real_numbers && size > std::ssize(cluster.ranks)) cluster.knows_size = false;
    auto present = cluster.ranks.begin();
    for (std::int64_t number = 0; has_real_numbers && number < size; ++number) {
        if (present != cluster.ranks.end() && present->number == number) {
            ++present;
        } else {
            cluster.missing.push_back(number);
        }
    }
}

/// A table or a trace does not name its host. But ranks are numbered host by host, and so are their devices.
void find_machines(std::vector<Rank>& ranks) {
    const bool has_names = std::none_of(ranks.begin(), ranks.end(), [](const Rank& rank) { return rank.host.empty(); });
    const bool has_devices =
        std::any_of(ranks.begin(), ranks.end(), [&](const Rank& rank) { return rank.device != ranks.front().device; });
    std::size_t machine = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
        if (i > 0 && ranks[i].device <= ranks[i - 1].device) ++machine;
        ranks[i].machine = has_names || !has_devices ? ranks[i].host : std::to_string(machine);
    }
}

void find_pace(Cluster& cluster) {
    const std::vector<Rank>& ranks = cluster.ranks;
    cluster.step_ns = cluster.run_ns = median_by(ranks, [](const Rank& rank) { return rank.whole.window_ns; });
    std::vector<const Rank*> stepping;
    for (const Rank& rank : ranks) {
        if (!rank.steps.empty()) stepping.push_back(&rank);
    }
    if (2 * stepping.size() <= ranks.size()) return;
    // What repeats on the stages of a pipeline is a micro-batch.
    const auto is_doubtful = [&](const Rank* rank) {
        const bool sends = std::any_of(rank->groups.begin(), rank->groups.end(),
                                       [](const Membership& each) { return each.p2p_count > each.collectives; });
        return rank->has_inferred_steps && (sends || rank->steps.size() != stepping.front()->steps.size());
    };
    if (std::any_of(stepping.begin(), stepping.end(), is_doubtful)) return;
    cluster.steps = static_cast<std::size_t>(median_by(stepping, [](const Rank* rank) { return rank->steps.size(); }));
    cluster.step_ns = median_by(stepping, [](const Rank* rank) { return median_step(*rank, &Step::time_ns); });
}

}  // namespace

Cluster::Cluster(std::vector<Rank> all, std::int64_t least_size) {
    ranks.reserve(all.size());
    for (Rank& rank : all)
        (!ranks.empty() && ranks.back().number == rank.number ? repeated : ranks).push_back(std::move(rank));
    for (Rank& rank : ranks) {
        for (const Membership& member : rank.groups) groups[core::view(member.group)].push_back({&rank, &member});
    }
    Connections connections{ranks.size()};
    const auto place = [&](const Member& member) { return static_cast<std::size_t>(member.rank - ranks.data()); };
    for (const auto& group : groups) {
        for (const Member& member : group.second) connections.join(place(member), place(group.second.front()));
    }
    for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i].component = connections.root(i);
    find_missing(*this, least_size);
    find_machines(ranks);
    find_pace(*this);
}

double median_step(const Rank& rank, std::int64_t Step::*figure) {
    std::vector<Step> whole = rank.steps;
    std::erase_if(whole, [](const Step& step) { return step.is_cut; });
    return median_by(whole.empty() ? rank.steps : whole, [&](const Step& step) { return step.*figure; });
}

Connections::Connections(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

void Connections::join(std::size_t a, std::size_t b) {
    const std::size_t first = root(a);
    const std::size_t second = root(b);
    parents_[std::max(first, second)] = std::min(first, second);
}

std::size_t Connections::root(std::size_t at) {
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
}

}  // namespace npupipe::actors::ranks
