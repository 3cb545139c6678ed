#include "ranks/links.hpp"

#include <set>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr double least_link_excess = 0.03;
constexpr double least_group_excess = 0.04;
constexpr double least_deviations = 4.5;
constexpr std::int64_t least_transfers = 6;
/// So few tell their own deviation badly, and need more of it.
constexpr std::int64_t few_transfers = 16;
constexpr double least_deviations_of_few = 6.5;
/// The time of a shorter collective is latency.
constexpr std::int64_t least_transfer_ns = 50'000;
/// Of the run.
constexpr double least_group_cost = 0.005;
constexpr double least_sum_cost = 0.001;
/// The variance of a median, over that of a mean.
constexpr double median_variance = 1.57;

double deviations_for(std::int64_t count) { return count < few_transfers ? least_deviations_of_few : least_deviations; }

/// Small transfers have less bandwidth, so each size has its own yardstick.
std::map<std::pair<core::Name, std::int64_t>, Peers> paces_of(const Cluster& cluster) {
    std::map<std::pair<core::Name, std::int64_t>, std::vector<double>> paces;
    for (const Rank& rank : cluster.ranks) {
        for (const Transfers& each : rank.transfers)
            paces[{each.link, each.size_class}].push_back(each.ns / each.bytes);
    }
    std::map<std::pair<core::Name, std::int64_t>, Peers> peers;
    for (auto& [kind, values] : paces) peers.emplace(kind, Peers{std::move(values)});
    return peers;
}

std::vector<Link> links_of(Cluster& cluster) {
    std::map<std::pair<core::Name, std::int64_t>, Rank*> by_place;
    for (Rank& rank : cluster.ranks) {
        for (const Membership& member : rank.groups) {
            if (member.rank) by_place[{member.group, *member.rank}] = &rank;
        }
    }
    const auto paces = paces_of(cluster);
    std::vector<Link> links;
    for (Rank& rank : cluster.ranks) {
        std::map<std::pair<std::int64_t, std::string_view>, Link> own;
        for (const Transfers& each : rank.transfers) {
            const auto found = by_place.find({each.group, each.remote_rank});
            Rank* remote = found == by_place.end() ? nullptr : found->second;
            const std::string_view kind = core::view(each.link);
            Link& link = own.try_emplace({remote == nullptr ? -1 : remote->number, kind}, Link{&rank, remote, kind})
                             .first->second;
            const Peers& peers = paces.at({each.link, each.size_class});
            link.count += each.count;
            link.bytes += each.bytes;
            link.ns += each.ns;
            link.typical_ns += each.bytes * peers.median_without(each.ns / each.bytes);
            link.variance += static_cast<double>(each.count) * each.deviation_ns * each.deviation_ns *
                             (1 + median_variance / static_cast<double>(peers.size()));
        }
        for (const auto& entry : own) links.push_back(entry.second);
    }
    return links;
}

/// An adapter that is slow slows all its links, and a single slow link is the fault of the rank that drives it.
void blame(std::vector<Link>& links) {
    struct Counts {
        double all = 0;
        double slow = 0;
    };
    std::map<const Rank*, Counts> counts;
    for (const Link& link : links) {
        for (const Rank* end : {link.rank, link.remote}) {
            ++counts[end].all;
            if (link.blamed != nullptr) ++counts[end].slow;
        }
    }
    const auto share = [&](const Rank* rank) { return counts[rank].slow / counts[rank].all; };
    for (Link& link : links) {
        if (link.blamed == nullptr) continue;
        const bool is_remote =
            link.remote != nullptr && counts[link.remote].slow > 1 && share(link.remote) > share(link.rank);
        Rank* culprit = is_remote ? link.remote : link.rank;
        link.blamed = culprit;
        if (culprit->cause == Cause::none) culprit->cause = Cause::link;
    }
}

/// Equal for the collectives that do the same in different groups. No profile gives a group's role, but groups of one
/// role have the same shape, and run the same operators.
struct Counterpart {
    std::size_t size;
    std::int64_t stride;  ///< between the numbers of its first two ranks
    bool spans_hosts;
    std::int64_t first_stage;
    std::int64_t last_stage;
    std::int64_t collectives;
    std::string_view name;
    std::pair<std::int64_t, std::int64_t> key;

    auto operator<=>(const Counterpart&) const = default;
};

Counterpart counterpart_of(const Cluster& cluster, const Arrival& arrival) {
    const std::vector<Member>& members = cluster.groups.at(arrival.group);
    const Rank& first = *members.front().rank;
    const Rank& last = *members.back().rank;
    return {members.size(),
            members[1].rank->number - first.number,
            first.machine != last.machine,
            first.stage.value_or(-1),
            last.stage.value_or(-1),
            members.front().membership->collectives,
            core::view(arrival.collective->name),
            arrival.collective->key()};
}

/// Two groups of the same ranks have different roles.
bool are_of_different_ranks(const Cluster& cluster, const std::vector<const Arrival*>& arrivals) {
    std::set<const Rank*> firsts;
    for (const Arrival* arrival : arrivals) firsts.insert(cluster.groups.at(arrival->group).front().rank);
    return firsts.size() == arrivals.size();
}

/// How a group's collectives compare with their counterparts.
struct Comparison {
    std::int64_t count = 0;
    double sum = 0;  ///< of their slowdowns, like the next
    double squares = 0;
    double excess_ns = 0;

    double mean() const { return sum / static_cast<double>(count); }
    bool is_slow() const {
        if (count < least_transfers) return false;
        const double variance = std::max(squares - sum * mean(), 0.0) / static_cast<double>(count - 1);
        return mean() >=
               std::max(least_group_excess, deviations_for(count) * std::sqrt(variance / static_cast<double>(count)));
    }
};

}  // namespace

std::vector<SlowGroup> judge_groups(const Cluster& cluster, const std::vector<Arrival>& arrivals) {
    std::map<Counterpart, std::vector<const Arrival*>> alike;
    for (const Arrival& arrival : arrivals) {
        const Membership& member = *cluster.groups.at(arrival.group).front().membership;
        // The shortest time is the transfer only if the last rank was seen.
        const bool is_whole =
            member.size == 0 ? cluster.missing.empty() : static_cast<std::size_t>(member.size) == arrival.ranks;
        if (member.is_named && is_whole && !arrival.is_p2p && arrival.collective->time_ns >= least_transfer_ns)
            alike[counterpart_of(cluster, arrival)].push_back(&arrival);
    }
    std::map<std::string_view, Comparison> groups;
    for (const auto& entry : alike) {
        if (entry.second.size() < 2 || !are_of_different_ranks(cluster, entry.second)) continue;
        std::vector<double> times;
        times.reserve(entry.second.size());
        for (const Arrival* arrival : entry.second) times.push_back(static_cast<double>(arrival->collective->time_ns));
        const Peers peers{std::move(times)};
        for (const Arrival* arrival : entry.second) {
            const auto ns = static_cast<double>(arrival->collective->time_ns);
            const double slowdown = ns / peers.median_without(ns) - 1;
            Comparison& group = groups[arrival->group];
            ++group.count;
            group.sum += slowdown;
            group.squares += slowdown * slowdown;
            group.excess_ns += arrival->weight * (ns - peers.median_without(ns));
        }
    }
    std::vector<SlowGroup> slow;
    for (const auto& [name, group] : groups) {
        if (!group.is_slow() || group.excess_ns < least_group_cost * cluster.run_ns) continue;
        SlowGroup& found = slow.emplace_back(SlowGroup{name, {}, group.mean(), group.excess_ns});
        for (const Member& member : cluster.groups.at(name)) found.ranks.push_back(member.rank->number);
    }
    return slow;
}

std::vector<Link> judge_links(Cluster& cluster) {
    std::vector<Link> links = links_of(cluster);
    std::map<std::string_view, std::vector<double>> excesses;
    for (const Link& link : links) excesses[link.kind].push_back(link.excess());
    std::map<std::string_view, double> spreads;
    for (auto& [kind, values] : excesses) spreads[kind] = Peers{std::move(values)}.spread();

    for (Link& link : links) {
        const double noise = std::max(std::sqrt(link.variance) / link.typical_ns, spreads[link.kind]);
        const bool is_slow = link.count >= least_transfers &&
                             link.excess() >= std::max(least_link_excess, deviations_for(link.count) * noise);
        // Without its other end, a link is a sum over operators, whose bandwidths differ a little by themselves.
        const bool matters = link.remote != nullptr || link.ns - link.typical_ns >= least_sum_cost * cluster.run_ns;
        if (is_slow && matters) link.blamed = link.rank;
    }
    blame(links);
    return links;
}

}  // namespace npupipe::actors::ranks
