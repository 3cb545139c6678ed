#include "answers/idle_totals.hpp"

#include <algorithm>
#include <map>

namespace npupipe::actors {

namespace cell = core::cell;

void IdleTotals::add(const Gap& gap) {
    const bool is_between = gap.previous != nullptr && gap.next != nullptr;
    Follower* follower = is_between ? &followers_[gap.next] : nullptr;
    for (std::size_t i = 0; i < cause_names.size(); ++i) {
        const std::int64_t ns = gap.causes.values[i];
        if (ns == 0) continue;
        times_.values[i] += ns;
        counts_.values[i] += ns > 0 ? 1 : 0;
        if (is_between) follower->times.values[i] += ns;
    }
    if (listed_.size() < max_listed || gap.ns > listed_.back().ns) {
        listed_.insert(
            std::partition_point(listed_.begin(), listed_.end(), [&](const Gap& g) { return g.ns >= gap.ns; }), gap);
        if (listed_.size() > max_listed) listed_.pop_back();
    }
    if (!is_between) return;

    if (gap.ns > longest_.ns) longest_ = gap;
    if (gap.causes[Cause::stall] > worst_stall_.causes[Cause::stall]) worst_stall_ = gap;
    if (gap.call != nullptr) calls_[gap.call] += gap.causes[Cause::late_in_call];
    ++follower->count;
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
        ranked.emplace(std::pair{-follower.times.sum(), core::view(name)}, name);
        if (ranked.size() > max_listed) ranked.erase(std::prev(ranked.end()));
    }
    for (const auto& [rank, name] : ranked) {
        const Follower& follower = followers_.at(name);
        table.add_row({cell::integer(device), cell::text(name), cell::integer(follower.count),
                       cell::duration(follower.times.sum()), cell::text(names.intern(follower.times.largest()))});
    }
}

}  // namespace npupipe::actors
