#include "ranks/work.hpp"

#include <array>
#include <functional>
#include <map>

#include "knowledge/operators.hpp"
#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr std::size_t max_explanations = 10;
/// So many of the longest operators show whether all are slower.
constexpr std::size_t telling_operators = 16;
constexpr std::size_t least_common_operators = 3;

/// Captures differ in length, so figures are compared for each collective that ran.
class NamedTimes {
public:
    NamedTimes(const std::vector<Rank*>& peers, std::vector<NamedTime> Rank::*list) {
        for (const Rank* rank : peers) {
            if (rank->cause != Cause::none || rank->operators.empty()) continue;
            ++peers_;
            for (const NamedTime& each : rank->*list) by_name_[each.name].push_back(scaled(each, 1 / scale(*rank)));
        }
    }

    bool empty() const { return peers_ == 0; }

    /// As much as the peers would have, in a capture as long as this rank's. It is 0 if most of them have none.
    NamedTime typical(core::Name name, const Rank& rank) {
        const auto [known, is_new] = typical_.try_emplace(name, NamedTime{name, 0});
        const std::vector<NamedTime>& all = by_name_[name];
        if (is_new && 2 * all.size() > peers_) {
            for (double NamedTime::*field : {&NamedTime::ns, &NamedTime::count, &NamedTime::bytes})
                known->second.*field = median_by(all, [&](const NamedTime& each) { return each.*field; });
        }
        return scaled(known->second, scale(rank));
    }

private:
    static double scale(const Rank& rank) { return static_cast<double>(std::max<std::int64_t>(rank.exchanges(), 1)); }
    static NamedTime scaled(const NamedTime& each, double by) {
        return {each.name, each.ns * by, each.count * by, each.bytes * by};
    }

    std::size_t peers_ = 0;
    std::map<core::Name, std::vector<NamedTime>> by_name_;
    std::map<core::Name, NamedTime> typical_;
};

/// How many times the work of `typical` it is: more calls, or larger tensors.
double work_ratio(const NamedTime& own, const NamedTime& typical) {
    if (own.bytes > 0 && typical.bytes > 0) return std::max(own.bytes / typical.bytes, own.count / typical.count);
    return typical.count > 0 ? own.count / typical.count : 1;
}

void narrow_down(Rank& rank, NamedTimes& peers, OperatorKinds& kinds) {
    double typical_ns = 0;
    double excess_ns = 0;
    double more_work_ns = 0;
    double experts_ns = 0;
    std::vector<double> slowdowns;
    for (const NamedTime& own : rank.operators) {
        if (kinds.of(own.name).is_exchange) continue;
        const NamedTime typical = peers.typical(own.name, rank);
        const double work_ns = typical.ns == 0 ? own.ns : typical.ns * work_ratio(own, typical);
        typical_ns += typical.ns;
        excess_ns += own.ns - typical.ns;
        more_work_ns += std::min(work_ns, std::max(own.ns, typical.ns)) - typical.ns;
        if (kinds.of(own.name).is_expert) experts_ns += own.ns - typical.ns;
        if (typical.ns > 0 && work_ns > 0 && slowdowns.size() < telling_operators)
            slowdowns.push_back(own.ns / work_ns - 1);
    }
    if (excess_ns <= 0 || typical_ns <= 0) return;
    const bool has_other_work = !slowdowns.empty() && experts_ns < 0.9 * excess_ns;
    const bool is_broad = has_other_work && quantile(slowdowns, 0.4) >= excess_ns / typical_ns / 3;
    if (is_broad && 2 * more_work_ns < excess_ns) {
        rank.slowness = Slowness::most_operators;
    } else if (2 * experts_ns >= excess_ns || (2 * more_work_ns < excess_ns && kinds.routes_tokens(rank))) {
        // The buffer of an expert is padded, so its shape does not show how many tokens it got.
        rank.cause = Cause::expert;
    } else if (2 * more_work_ns >= excess_ns) {
        rank.cause = Cause::work;
    } else {
        rank.slowness = Slowness::few_operators;
    }
}

/// For each of a set's longest operators, the time and the bytes of a call on its median rank.
std::vector<NamedTime> calls_of(const std::vector<Rank*>& set, OperatorKinds& kinds) {
    constexpr std::size_t max_ranks_asked = 16;
    std::map<core::Name, std::vector<NamedTime>> by_name;
    std::vector<core::Name> order;
    for (std::size_t i = 0; i < set.size(); i += 1 + set.size() / max_ranks_asked) {
        for (const NamedTime& each : set[i]->operators) {
            if (each.count == 0 || each.ns == 0 || kinds.of(each.name).is_exchange || kinds.of(each.name).is_expert)
                continue;
            if (by_name[each.name].empty()) order.push_back(each.name);
            by_name[each.name].push_back({each.name, each.ns / each.count, 1, each.bytes / each.count});
        }
    }
    std::vector<NamedTime> calls;
    calls.reserve(order.size());
    for (const core::Name name : order) {
        const std::vector<NamedTime>& all = by_name[name];
        calls.push_back(
            {name, median_by(all, std::mem_fn(&NamedTime::ns)), 1, median_by(all, std::mem_fn(&NamedTime::bytes))});
    }
    return calls;
}

}  // namespace

OperatorKinds::Kind OperatorKinds::of(core::Name name) {
    const auto [found, is_new] = known_.try_emplace(name);
    if (is_new) {
        const auto known = knowledge_of(core::view(name), "");
        found->second = {
            known.waits_for_ranks || known.role == OpRole::communication || known.role == OpRole::send_receive,
            known.role == OpRole::experts && !known.waits_for_ranks, known.role == OpRole::routing};
    }
    return found->second;
}

double OperatorKinds::experts_ns(const Rank& rank) {
    double ns = 0;
    for (const NamedTime& each : rank.operators) ns += of(each.name).is_expert ? each.ns : 0;
    return ns;
}

bool OperatorKinds::routes_tokens(const Rank& rank) {
    return std::any_of(rank.operators.begin(), rank.operators.end(),
                       [&](const NamedTime& each) { return of(each.name).is_routing; });
}

void explain_slow_ranks(const std::vector<Rank*>& slow, const std::vector<Rank*>& peers, OperatorKinds& kinds,
                        std::vector<Explanation>& explanations) {
    if (slow.empty()) return;
    NamedTimes operators{peers, &Rank::operators};
    NamedTimes gaps{peers, &Rank::gaps};
    if (operators.empty()) return;
    for (Rank* rank : slow) {
        if (rank->cause == Cause::compute) narrow_down(*rank, operators, kinds);
        const bool idles = rank->cause == Cause::host || rank->cause == Cause::idle;
        std::vector<Explanation> found;
        for (const NamedTime& each : idles ? rank->gaps : rank->operators) {
            const double typical_ns = (idles ? gaps : operators).typical(each.name, *rank).ns;
            if (each.ns > typical_ns && (idles || !kinds.of(each.name).is_exchange))
                found.push_back({rank, idles ? "gap" : "operator", each.name, each.ns, typical_ns});
        }
        std::stable_sort(found.begin(), found.end(), [](const Explanation& a, const Explanation& b) {
            return a.ns - a.typical_ns > b.ns - b.typical_ns;
        });
        found.resize(std::min(found.size(), max_explanations));
        explanations.insert(explanations.end(), found.begin(), found.end());
    }
}

std::vector<std::optional<Slowdown>> compare_speeds(const std::vector<std::vector<Rank*>>& sets, OperatorKinds& kinds) {
    std::vector<std::vector<NamedTime>> calls;
    calls.reserve(sets.size());
    std::map<core::Name, std::array<std::vector<double>, 2>> values;
    for (const std::vector<Rank*>& set : sets) {
        for (const NamedTime& call : calls.emplace_back(calls_of(set, kinds))) {
            values[call.name][0].push_back(call.ns);
            values[call.name][1].push_back(call.bytes);
        }
    }
    std::map<core::Name, std::pair<Peers, Peers>> peers;
    for (auto& [name, both] : values) {
        if (both[0].size() > 1) peers.try_emplace(name, Peers{std::move(both[0])}, Peers{std::move(both[1])});
    }
    std::vector<std::optional<Slowdown>> slowdowns;
    for (const std::vector<NamedTime>& own : calls) {
        std::vector<double> ratios;
        for (const NamedTime& call : own) {
            const auto others = peers.find(call.name);
            if (others == peers.end() || ratios.size() == telling_operators) continue;
            const NamedTime typical{call.name, others->second.first.median_without(call.ns), 1,
                                    others->second.second.median_without(call.bytes)};
            ratios.push_back(call.ns / (typical.ns * work_ratio(call, typical)) - 1);
        }
        slowdowns.emplace_back();
        if (ratios.size() >= least_common_operators)
            slowdowns.back() = Slowdown{median_of(ratios), quantile(ratios, 0.25)};
    }
    return slowdowns;
}

}  // namespace npupipe::actors::ranks
