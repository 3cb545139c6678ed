#include "answers/idle_totals.hpp"

#include <algorithm>
#include <map>

namespace npupipe::actors {

namespace cell = core::cell;

void IdleTotals::add(const Gap& gap, bool is_listed) {
    const bool is_between = gap.previous != nullptr && gap.next != nullptr;
    for (std::size_t i = 0; i < cause_names.size(); ++i) {
        const std::int64_t ns = gap.causes.values[i];
        if (ns == 0) continue;
        times_.values[i] += ns;
        counts_.values[i] += ns > 0 ? 1 : 0;
    }
    if (is_listed && (listed_.size() < max_listed || gap.ns > listed_.back().ns)) {
        listed_.insert(
            std::partition_point(listed_.begin(), listed_.end(), [&](const Gap& g) { return g.ns >= gap.ns; }), gap);
        if (listed_.size() > max_listed) listed_.pop_back();
    }
    if (!is_between) return;

    if (gap.ns > longest_.ns) longest_ = gap;
    if (gap.causes[Cause::stall] > worst_stall_.causes[Cause::stall]) worst_stall_ = gap;
    if (gap.causes[Cause::unknown] > worst_unknown_.causes[Cause::unknown]) worst_unknown_ = gap;
    if (gap.call != nullptr) calls_[gap.call] += gap.causes[Cause::late_in_call];
    if (!is_listed || (followers_.size() == max_followers && !followers_.contains(gap.next))) return;
    add_to(followers_[gap.next], gap.causes);
}

void IdleTotals::add_to(Follower& follower, const ByCause& causes) {
    ++follower.count;
    for (std::uint32_t cause = 0; cause < cause_names.size(); ++cause) {
        if (causes.values[cause] == 0) continue;
        std::uint32_t at = follower.first;
        while (at != no_part && parts_[at].cause != cause) at = parts_[at].next;
        if (at == no_part) {
            at = static_cast<std::uint32_t>(parts_.size());
            parts_.push_back({0, cause, follower.first});
            follower.first = at;
        }
        parts_[at].ns += causes.values[cause];
    }
}

ByCause IdleTotals::times_of(const Follower& follower) const {
    ByCause times;
    for (std::uint32_t at = follower.first; at != no_part; at = parts_[at].next)
        times.values[parts_[at].cause] = parts_[at].ns;
    return times;
}

core::Name IdleTotals::worst_call() const {
    const auto worst = std::min_element(calls_.begin(), calls_.end(), [](const auto& a, const auto& b) {
        return std::pair{-a.second, core::view(a.first)} < std::pair{-b.second, core::view(b.first)};
    });
    return worst == calls_.end() ? nullptr : worst->first;
}

void IdleTotals::add_gap_rows(std::uint32_t device, core::Names& names, core::TableBuilder& table) const {
    for (const Gap& gap : listed_) {
        const bool is_in_call = gap.causes.largest() == cause_names[static_cast<std::size_t>(Cause::late_in_call)];
        table.add_row({cell::integer(device), cell::instant(gap.start_ns), cell::duration(gap.ns),
                       cell::text(names.intern(gap.causes.largest())), cell::text(gap.previous), cell::text(gap.next),
                       gap.stream == NPUPIPE_NONE ? npupipe_cell{} : cell::integer(gap.stream),
                       cell::text(is_in_call ? gap.call : nullptr)});
    }
}

void IdleTotals::add_follower_rows(std::uint32_t device, core::Names& names, core::TableBuilder& table) const {
    std::map<std::pair<std::int64_t, std::string_view>, core::Name> ranked;
    for (const auto& [name, follower] : followers_) {
        ranked.emplace(std::pair{-times_of(follower).sum(), core::view(name)}, name);
        if (ranked.size() > max_listed) ranked.erase(std::prev(ranked.end()));
    }
    for (const auto& [rank, name] : ranked) {
        const Follower& follower = followers_.at(name);
        const ByCause times = times_of(follower);
        table.add_row({cell::integer(device), cell::text(name), cell::integer(follower.count),
                       cell::duration(times.sum()), cell::text(names.intern(times.largest()))});
    }
}

}  // namespace npupipe::actors
