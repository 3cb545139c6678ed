#include "ranks/alignment.hpp"

#include <algorithm>
#include <deque>

#include "ranks/clock_fit.hpp"

namespace npupipe::actors::ranks {
namespace {

/// How many members of a group are tried as the one that the others are fitted to.
constexpr std::size_t max_anchors = 3;
/// A search takes some hundred fits. So many keep the merge of a job that does not line up at all quick.
constexpr std::size_t max_searches = 256;
/// Without the names of groups, each stage's own collectives look like those of another stage, only later. Those that
/// the stages really share end this close together.
constexpr std::int64_t max_error_across_stages_ns = 10'000;

class Alignment {
public:
    explicit Alignment(Cluster& cluster) : cluster_{cluster} {}

    /// Breadth first, so that a rank's error adds up over few groups. Returns whether it reached another rank.
    bool spread_from(Rank& reference) {
        reference.clock = ClockLine{.at_ns = reference.capture_start_ns, .reference = reference.number};
        bool has_reached = false;
        for (queue_.push_back(&reference); !queue_.empty(); queue_.pop_front()) {
            std::vector<const Membership*> memberships;
            for (const Membership& membership : queue_.front()->groups) memberships.push_back(&membership);
            std::stable_sort(memberships.begin(), memberships.end(), [](const Membership* a, const Membership* b) {
                return std::pair{a->is_named, a->samples.size()} > std::pair{b->is_named, b->samples.size()};
            });
            for (const Membership* membership : memberships) has_reached |= spread_through(*membership);
        }
        return has_reached;
    }

private:
    bool spread_through(const Membership& membership) {
        const std::vector<Member>& members = cluster_.groups.at(core::view(membership.group));
        // Only between two ranks does each send have the same place in the order of both.
        const bool by_p2p = members.size() == 2 && membership.p2p_samples.size() > membership.samples.size();
        const auto samples = by_p2p ? &Membership::p2p_samples : &Membership::samples;
        if ((membership.*samples).empty()) return false;
        const Rank& from = *queue_.front();
        const bool mixes_groups = !membership.is_named && !by_p2p;
        if (anchors_[{membership.group, mixes_groups ? from.stage : std::nullopt}]++ >= max_anchors) return false;
        const bool tries_other_stages = !mixes_groups || anchors_across_stages_[membership.group]++ < max_anchors;
        Anchor anchor{membership.*samples, *from.clock, !by_p2p};
        bool has_reached = false;
        for (const Member& member : members) {
            const bool is_across = mixes_groups && (!from.stage || member.rank->stage != from.stage);
            if (member.rank->clock || (is_across && !tries_other_stages)) continue;
            const std::vector<Collective>& own = member.membership->*samples;
            member.rank->clock = is_across ? fit_across_stages(anchor, own) : fit(anchor, own);
            if (!member.rank->clock) continue;
            queue_.push_back(member.rank);
            has_reached = true;
        }
        return has_reached;
    }

    std::optional<ClockLine> fit(Anchor& anchor, const std::vector<Collective>& own) {
        const std::optional<ClockLine> line = anchor.fit(own, false);
        return !line && searches_++ < max_searches ? anchor.fit(own, true) : line;
    }

    std::optional<ClockLine> fit_across_stages(Anchor& anchor, const std::vector<Collective>& own) const {
        const std::optional<ClockLine> line = anchor.fit(own, false);
        const std::int64_t most_ns = queue_.front()->clock->error_ns + max_error_across_stages_ns;
        return line && line->error_ns <= most_ns ? line : std::nullopt;
    }

    Cluster& cluster_;
    std::deque<Rank*> queue_;
    std::map<std::pair<core::Name, std::optional<std::int64_t>>, std::size_t> anchors_;  ///< by group and stage
    std::map<core::Name, std::size_t> anchors_across_stages_;
    std::size_t searches_ = 0;
};

}  // namespace

void align_clocks(Cluster& cluster) {
    Alignment alignment{cluster};
    std::optional<std::int64_t> first_reference;
    for (Rank& rank : cluster.ranks) {
        if (!rank.clock && !alignment.spread_from(rank)) rank.clock.reset();
    }
    for (Rank& rank : cluster.ranks) {
        if (!rank.clock) continue;
        if (!first_reference) first_reference = rank.clock->reference;
        rank.clock->is_apart = rank.clock->reference != *first_reference;
    }
}

}  // namespace npupipe::actors::ranks
