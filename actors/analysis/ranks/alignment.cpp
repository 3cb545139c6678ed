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
        if ((membership.*samples).empty() || anchors_[membership.group]++ >= max_anchors) return false;
        Anchor anchor{membership.*samples, *queue_.front()->clock, !by_p2p};
        bool has_reached = false;
        for (const Member& member : members) {
            if (member.rank->clock) continue;
            const std::vector<Collective>& own = member.membership->*samples;
            member.rank->clock = anchor.fit(own, false);
            if (!member.rank->clock && searches_++ < max_searches) member.rank->clock = anchor.fit(own, true);
            if (!member.rank->clock) continue;
            queue_.push_back(member.rank);
            has_reached = true;
        }
        return has_reached;
    }

    Cluster& cluster_;
    std::deque<Rank*> queue_;
    std::map<core::Name, std::size_t> anchors_;
    std::size_t searches_ = 0;
};

}  // namespace

void align_clocks(Cluster& cluster) {
    Alignment alignment{cluster};
    for (Rank& rank : cluster.ranks) {
        if (!rank.clock && !alignment.spread_from(rank)) rank.clock.reset();
    }
}

}  // namespace npupipe::actors::ranks
