#include "ranks/arrivals.hpp"

#include <numeric>
#include <span>
#include <tuple>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

/// The ends of one collective lie this far apart on real ranks, besides the error of their clocks.
constexpr std::int64_t end_slack_ns = 20'000;

struct Attendance {
    std::int64_t end_ns;  ///< on the reference's clock
    Rank* rank;
    const Collective* run;
};

struct Meeting {
    std::span<const Attendance> present;  ///< by rising end
    bool is_of_whole_group;               ///< if not, others meet under the same group's name
};

/// Finds the meetings of one group. Ranks that began at different steps number them differently, so it goes by time.
class Meetings {
public:
    explicit Meetings(Cluster& cluster) : first_rank_{cluster.ranks.data()}, latest_(cluster.ranks.size()) {}

    void add(std::string_view group, const std::vector<Member>& members, bool is_p2p) {
        const auto samples = is_p2p ? &Membership::p2p_samples : &Membership::samples;
        std::map<std::int64_t, std::vector<Member>> by_reference;
        for (const Member& member : members) {
            if (member.rank->clock && !(member.membership->*samples).empty())
                by_reference[member.rank->clock->reference].push_back(member);
        }
        for (const auto& entry : by_reference) {
            if (entry.second.size() > 1) add_aligned(group, entry.second, is_p2p);
        }
    }

    std::vector<Arrival> arrivals;
    std::vector<Meeting> meetings;  ///< one for each of those

private:
    void add_aligned(std::string_view group, const std::vector<Member>& members, bool is_p2p) {
        const auto samples = is_p2p ? &Membership::p2p_samples : &Membership::samples;
        const double sampled =
            std::accumulate(members.begin(), members.end(), 0.0, [&](double sum, const Member& each) {
                return sum + static_cast<double>((each.membership->*samples).size());
            });
        double run = 0;
        std::vector<Attendance>& all = attendances_.emplace_back();
        all.reserve(static_cast<std::size_t>(sampled));
        for (const Member& member : members) {
            run += static_cast<double>(is_p2p ? member.membership->p2p_count : member.membership->collectives);
            for (const Collective& each : member.membership->*samples)
                all.push_back({member.rank->clock->aligned(each.end_ns()), member.rank, &each});
        }
        std::sort(all.begin(), all.end(), [](const Attendance& a, const Attendance& b) {
            return std::tie(a.end_ns, a.rank, a.run) < std::tie(b.end_ns, b.rank, b.run);
        });
        const bool is_of_whole_group = !is_p2p && members.front().membership->is_named;
        for (std::span<const Attendance> rest{all}; !rest.empty();) {
            const std::span present = rest.first(count_first_meeting(rest, is_p2p));
            rest = rest.subspan(present.size());
            // Where a rank did not keep this one, it may have been the last.
            if (present.size() < (is_of_whole_group ? members.size() : 2)) continue;
            meetings.push_back({present, is_of_whole_group});
            arrivals.push_back(arrival_of(group, present, std::max(run / sampled, 1.0), is_p2p));
        }
    }

    std::size_t count_first_meeting(std::span<const Attendance> rest, bool is_p2p) {
        const Attendance& first = rest.front();
        std::int64_t shortest_ns = first.run->time_ns;
        latest_[first.rank - first_rank_] = &first;
        for (std::size_t i = 1; i < rest.size(); ++i) {
            const Attendance& next = rest[i];
            if (std::exchange(latest_[next.rank - first_rank_], &first) == &first) return i;
            if (!is_p2p && next.run->name != first.run->name) return i;
            shortest_ns = std::min(shortest_ns, next.run->time_ns);
            const std::int64_t slack_ns = end_slack_ns + first.rank->clock->error_ns + next.rank->clock->error_ns;
            const bool overlaps = next.end_ns - next.run->time_ns <= first.end_ns + slack_ns;
            const bool ends_together = next.end_ns - rest[i - 1].end_ns <= std::max(slack_ns, shortest_ns / 2);
            if (!overlaps || !(ends_together || (!is_p2p && next.run->key() == first.run->key()))) return i;
        }
        return rest.size();
    }

    static Arrival arrival_of(std::string_view group, std::span<const Attendance> present, double weight, bool is_p2p) {
        const Attendance* last = &present.front();
        for (const Attendance& each : present) {
            if (std::tie(each.run->time_ns, each.rank) < std::tie(last->run->time_ns, last->rank)) last = &each;
        }
        std::vector<double> waits;
        waits.reserve(present.size());
        for (const Attendance& each : present) {
            if (&each != last) waits.push_back(static_cast<double>(each.run->time_ns - last->run->time_ns));
            if (!is_p2p) ++each.rank->arrivals;
        }
        if (!is_p2p) ++last->rank->last_arrivals;
        return {group,  last->run, last->rank, last->rank, present.size(), static_cast<std::int64_t>(median_of(waits)),
                weight, is_p2p};
    }

    const Rank* first_rank_;
    std::vector<const Attendance*> latest_;  ///< for each rank, the start of the latest meeting that it was tried for
    std::vector<std::vector<Attendance>> attendances_;
};

/// A rank may come last only because it has itself waited, since it last met these ranks. Then the wait begins where
/// that one did.
class WaitFollower {
public:
    explicit WaitFollower(Cluster& cluster) : ranks_{cluster.ranks}, histories_(ranks_.size()) {}

    /// In order of time.
    void add(const Meeting& meeting, Arrival& arrival) {
        const Attendance& earliest =
            *std::max_element(meeting.present.begin(), meeting.present.end(),
                              [](const Attendance& a, const Attendance& b) { return a.run->time_ns < b.run->time_ns; });
        const std::uint32_t last = place_of(arrival.last);
        const std::uint32_t first = place_of(earliest.rank);
        const Channel channel = meeting.is_of_whole_group
                                    ? Channel{arrival.group, 0, 0}
                                    : Channel{arrival.group, std::min(first, last), std::max(first, last)};
        const std::uint32_t since = std::exchange(latest_[channel], ++turn_);

        const std::map<std::uint32_t, double> inherited = waits_since(last, since);
        const auto longest_ns = static_cast<double>(earliest.run->time_ns - arrival.collective->time_ns);
        const bool is_inherited = !inherited.empty() && sum_of(inherited) - sum_of(waits_since(first, since)) >=
                                                            arrival.weight * longest_ns / 2;
        const std::uint32_t source = is_inherited ? largest_of(inherited) : last;
        arrival.source = &ranks_[source];
        for (const Attendance& each : meeting.present) {
            const double ns = arrival.weight * static_cast<double>(each.run->time_ns - arrival.collective->time_ns);
            const std::uint32_t own = place_of(each.rank);
            Waits& of_source = ranks_[source == own ? last : source].waits;
            of_source.caused_ns += ns;
            if (each.rank->waits.transfer_ns == 0) of_source.caused_first_ns += ns;
            each.rank->waits.own_ns += ns;
            each.rank->waits.transfer_ns += arrival.weight * static_cast<double>(arrival.collective->time_ns);
            if (ns > 0) histories_[own].push_back({turn_, source == own ? last : source, static_cast<float>(ns)});
        }
    }

    void finish() {
        for (std::uint32_t i = 0; i < ranks_.size(); ++i) {
            if (!histories_[i].empty()) ranks_[i].waits.source = ranks_[largest_of(waits_since(i, 0))].number;
        }
    }

private:
    using Channel = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;
    struct Waited {
        std::uint32_t turn;
        std::uint32_t source;
        float ns;
    };

    std::uint32_t place_of(const Rank* rank) const { return static_cast<std::uint32_t>(rank - ranks_.data()); }

    /// By source.
    std::map<std::uint32_t, double> waits_since(std::uint32_t rank, std::uint32_t turn) const {
        std::map<std::uint32_t, double> sums;
        const std::vector<Waited>& history = histories_[rank];
        for (auto each = history.rbegin(); each != history.rend() && each->turn > turn; ++each)
            sums[each->source] += each->ns;
        return sums;
    }

    static double sum_of(const std::map<std::uint32_t, double>& waits) {
        return std::accumulate(waits.begin(), waits.end(), 0.0,
                               [](double sum, const auto& each) { return sum + each.second; });
    }
    static std::uint32_t largest_of(const std::map<std::uint32_t, double>& waits) {
        return std::max_element(waits.begin(), waits.end(),
                                [](const auto& a, const auto& b) { return a.second < b.second; })
            ->first;
    }

    std::vector<Rank>& ranks_;
    std::vector<std::vector<Waited>> histories_;
    std::map<Channel, std::uint32_t> latest_;  ///< the turn of the latest meeting of the same ranks
    std::uint32_t turn_ = 0;
};

}  // namespace

std::vector<Arrival> find_arrivals(Cluster& cluster) {
    Meetings found{cluster};
    for (const auto& [group, members] : cluster.groups) {
        found.add(group, members, false);
        found.add(group, members, true);
    }
    std::vector<std::size_t> order(found.meetings.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return found.meetings[a].present.front().end_ns < found.meetings[b].present.front().end_ns;
    });
    WaitFollower follower{cluster};
    for (const std::size_t i : order) follower.add(found.meetings[i], found.arrivals[i]);
    follower.finish();
    return std::move(found.arrivals);
}

}  // namespace npupipe::actors::ranks
