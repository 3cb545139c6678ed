#include "ranks/links.hpp"

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr double least_link_excess = 0.03;
constexpr double least_deviations = 4.5;
constexpr std::int64_t least_transfers = 16;
/// The variance of a median, over that of a mean.
constexpr double median_variance = 1.57;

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

}  // namespace

std::vector<Link> judge_links(Cluster& cluster) {
    std::vector<Link> links = links_of(cluster);
    std::map<std::string_view, std::vector<double>> excesses;
    for (const Link& link : links) excesses[link.kind].push_back(link.excess());
    std::map<std::string_view, double> spreads;
    for (auto& [kind, values] : excesses) spreads[kind] = Peers{std::move(values)}.spread();

    for (Link& link : links) {
        const double noise = std::max(std::sqrt(link.variance) / link.typical_ns, spreads[link.kind]);
        const bool is_slow =
            link.count >= least_transfers && link.excess() >= std::max(least_link_excess, least_deviations * noise);
        if (is_slow) link.blamed = link.rank;
    }
    blame(links);
    return links;
}

}  // namespace npupipe::actors::ranks
