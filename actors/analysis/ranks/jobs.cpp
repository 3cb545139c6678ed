#include "ranks/jobs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "ranks/clock_fit.hpp"
#include "ranks/numbers.hpp"
#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;
/// The ranks of a job are profiled this close together, by their hosts' clocks.
constexpr std::int64_t usual_gap_ns = 60 * second_ns;
/// Further apart, up to this, they are one job only if their collectives line up.
constexpr std::int64_t max_gap_ns = second_ns * 2 * 3600;
/// How many of the nearest jobs a profile is tried against.
constexpr std::size_t max_candidates = 16;

struct Period {
    std::int64_t start_ns;
    std::int64_t end_ns;

    /// Not above 0 if they overlap.
    std::int64_t gap_to(const Period& other) const {
        return std::max(start_ns, other.start_ns) - std::min(end_ns, other.end_ns);
    }
};

/// It starts at 0 if the profile has no usable times.
Period period_of(const Rank& rank) {
    Period sampled{INT64_MAX, 0};
    for (const Membership& member : rank.groups) {
        for (const std::vector<Collective>* samples : {&member.samples, &member.p2p_samples}) {
            if (samples->empty()) continue;
            sampled = {std::min(sampled.start_ns, samples->front().start_ns),
                       std::max(sampled.end_ns, samples->back().end_ns())};
        }
    }
    const std::int64_t start_ns =
        rank.capture_start_ns != 0 || sampled.end_ns == 0 ? rank.capture_start_ns : sampled.start_ns;
    return {start_ns, std::max(start_ns + rank.whole.window_ns, sampled.end_ns)};
}

bool is_same_device(const Rank& a, const Rank& b) { return a.host == b.host && a.device == b.device; }

/// A job has at most one profile for each seat.
struct Seat {
    bool is_numbered;
    std::string_view scope;  ///< the group that gives the number, or else the host
    std::int64_t number;     ///< or else the device
    std::size_t copy = 0;    ///< tells apart the profiles without a number that overlap in time

    auto operator<=>(const Seat&) const = default;
};

struct Unit {
    Rank* rank;
    Period period;
    bool is_numbered = false;
    std::size_t job = SIZE_MAX;
    const Unit* twin = nullptr;  ///< of the same seat and device, at the same time
};

/// A job while its ranks are gathered.
struct Gathering {
    std::vector<Unit*> units;
    Period period{INT64_MAX, 0};
    std::int64_t size = 0;                           ///< as stated
    std::map<core::Name, const Membership*> groups;  ///< the first member of each
    std::set<std::string_view> hosts;
    std::set<std::string_view> files;

    void add(Unit& unit) {
        units.push_back(&unit);
        period = {std::min(period.start_ns, unit.period.start_ns), std::max(period.end_ns, unit.period.end_ns)};
        size = std::max(size, unit.rank->layout.ranks);
        for (const Membership& member : unit.rank->groups) groups.emplace(member.group, &member);
        hosts.insert(unit.rank->host);
        files.insert(unit.rank->file);
    }

    /// The names of groups repeat from job to job, so only their sizes can tell.
    bool contradicts(const Rank& rank) const {
        const auto differ = [](std::int64_t a, std::int64_t b) { return a > 0 && b > 0 && a != b; };
        return differ(size, rank.layout.ranks) || (size > 0 && rank.stated_number.value_or(0) >= size) ||
               std::any_of(rank.groups.begin(), rank.groups.end(), [&](const Membership& member) {
                   const auto known = groups.find(member.group);
                   return member.is_named && known != groups.end() && differ(known->second->size, member.size);
               });
    }

    /// In the group that has the most samples, the rank's membership and the job's. They are null if there is none.
    std::pair<const Membership*, const Membership*> shared_group(const Rank& rank) const {
        std::pair<const Membership*, const Membership*> best;
        for (const Membership& member : rank.groups) {
            const auto known = groups.find(member.group);
            if (known == groups.end()) continue;
            if (best.first == nullptr || member.samples.size() > best.first->samples.size())
                best = {&member, known->second};
        }
        return best;
    }

    bool lines_up_with(const Rank& rank) const {
        const auto [own, theirs] = shared_group(rank);
        return own != nullptr && Anchor{theirs->samples, {}}.fit(own->samples, false).has_value();
    }

    std::int64_t scatter_with(const Rank& rank) const {
        const auto [own, theirs] = shared_group(rank);
        return own == nullptr ? INT64_MAX : scatter_between(own->samples, theirs->samples).value_or(INT64_MAX);
    }

    /// The ranks of a group keep each other's pace, so the same collectives take equally long on all of them.
    bool has_other_pace(const Rank& rank) const {
        constexpr std::size_t least_samples = 16;
        constexpr double most_difference = 0.03;
        const auto [own, theirs] = shared_group(rank);
        if (own == nullptr || !own->is_named || own->collectives != theirs->collectives) return false;
        const std::vector<Collective>& a = own->samples;
        const std::vector<Collective>& b = theirs->samples;
        if (std::min(a.size(), b.size()) < least_samples || a.front().key() != b.front().key() ||
            a.back().key() != b.back().key())
            return false;
        const auto span_ns = [](const std::vector<Collective>& samples) {
            return static_cast<double>(samples.back().end_ns()) - static_cast<double>(samples.front().end_ns());
        };
        return std::max(span_ns(a), span_ns(b)) > (1 + most_difference) * std::min(span_ns(a), span_ns(b));
    }

    bool admits(const Unit& unit) const {
        if (files.contains(unit.rank->file)) return true;
        const std::int64_t gap_ns = period.gap_to(unit.period);
        if (gap_ns > max_gap_ns || contradicts(*unit.rank)) return false;
        return (gap_ns <= (unit.is_numbered ? usual_gap_ns : 0) && !has_other_pace(*unit.rank)) ||
               lines_up_with(*unit.rank);
    }
};

class Sorter {
public:
    explicit Sorter(std::vector<Rank>& ranks) {
        units_.reserve(ranks.size());
        for (Rank& rank : ranks) units_.push_back({&rank, period_of(rank)});
        date_the_undated();
        const auto order = [](const Unit& unit) {
            const Rank& rank = *unit.rank;
            return std::tie(unit.period.start_ns, unit.period.end_ns, rank.host, rank.device, rank.summary);
        };
        std::sort(units_.begin(), units_.end(), [&](const Unit& a, const Unit& b) { return order(a) < order(b); });
    }

    std::vector<std::vector<Unit*>> sort() {
        std::vector<std::vector<Unit*>> seats = units_by_seat();
        // The seat with the most profiles shows how many jobs there are at least.
        std::stable_sort(seats.begin(), seats.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
        for (const std::vector<Unit*>& seat : seats) place(seat);
        for (Unit& unit : units_) {
            const bool is_left_over = unit.job != SIZE_MAX && jobs_[unit.job].units.size() == 1;
            if (!is_left_over || unit.twin == nullptr || jobs_[unit.twin->job].units.size() < 2) continue;
            jobs_[std::exchange(unit.job, unit.twin->job)].units.clear();
            jobs_[unit.job].add(unit);
        }
        std::vector<std::vector<Unit*>> sorted;
        for (Gathering& job : jobs_) {
            if (!job.units.empty()) sorted.push_back(std::move(job.units));
        }
        std::map<std::string_view, std::vector<Unit*>> silent;
        for (Unit& unit : units_) {
            if (unit.job == SIZE_MAX) silent[unit.rank->file].push_back(&unit);
        }
        for (auto& entry : silent) sorted.push_back(std::move(entry.second));
        return sorted;
    }

private:
    /// A profile whose times are ruined goes with the middle one of the others.
    void date_the_undated() {
        std::vector<std::int64_t> starts;
        for (const Unit& unit : units_) {
            if (unit.period.start_ns != 0) starts.push_back(unit.period.start_ns);
        }
        const std::int64_t middle_ns = starts.empty() ? 0 : quantile(std::move(starts), 0.5);
        for (Unit& unit : units_) {
            if (unit.period.start_ns == 0) unit.period = {middle_ns, middle_ns + unit.rank->whole.window_ns};
        }
    }

    /// A profile that has no rank's number and never communicates gets no seat.
    std::vector<std::vector<Unit*>> units_by_seat() {
        std::set<core::Name> largest_groups;
        for (const Unit& unit : units_) {
            if (const Membership* member = largest_group(*unit.rank)) largest_groups.insert(member->group);
        }
        std::map<Seat, std::vector<Unit*>> seats;
        for (Unit& unit : units_) {
            const Rank& rank = *unit.rank;
            const Membership* largest = largest_group(rank);
            Seat seat{false, rank.host, rank.device};
            if (rank.stated_number) {
                seat = {true, "", *rank.stated_number};
            } else if (largest != nullptr) {
                seat = {true, largest_groups.size() == 1 ? "" : core::view(largest->group), *largest->rank};
            } else if (!rank.communicates()) {
                continue;
            }
            while (!seat.is_numbered && seats.contains(seat) && seats[seat].back()->period.gap_to(unit.period) <= 0)
                ++seat.copy;
            unit.is_numbered = seat.is_numbered;
            std::vector<Unit*>& earlier = seats[seat];
            if (!earlier.empty()) note_twins(*earlier.back(), unit);
            earlier.push_back(&unit);
        }
        std::vector<std::vector<Unit*>> listed;
        listed.reserve(seats.size());
        for (auto& entry : seats) listed.push_back(std::move(entry.second));
        return listed;
    }

    static void note_twins(Unit& a, Unit& b) {
        if (!is_same_device(*a.rank, *b.rank) || a.period.gap_to(b.period) > 0) return;
        if (!a.rank->communicates() || !b.rank->communicates()) return;
        a.twin = &b;
        b.twin = &a;
    }

    /// The jobs that may take the unit: those on its host or near it in time.
    std::vector<std::size_t> candidates_for(const Unit& unit) const {
        std::vector<std::tuple<bool, std::int64_t, bool, std::size_t>> near;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            const std::int64_t gap_ns = std::max<std::int64_t>(jobs_[i].period.gap_to(unit.period), 0);
            if (gap_ns > max_gap_ns) continue;
            near.emplace_back(!jobs_[i].files.contains(unit.rank->file), gap_ns,
                              !jobs_[i].hosts.contains(unit.rank->host), i);
        }
        const std::size_t tried = std::min(near.size(), max_candidates);
        std::partial_sort(near.begin(), near.begin() + static_cast<std::ptrdiff_t>(tried), near.end());
        std::vector<std::size_t> candidates;
        for (std::size_t i = 0; i < tried; ++i) {
            if (jobs_[std::get<3>(near[i])].admits(unit)) candidates.push_back(std::get<3>(near[i]));
        }
        return candidates;
    }

    /// Each of a seat's profiles goes to another job. The best evidence is taken first.
    void place(const std::vector<Unit*>& seat) {
        struct Pairing {
            bool is_other_file;
            std::int64_t scatter_ns;
            bool is_other_host;
            bool is_out_of_turn;  ///< where every rank was profiled equally often
            std::int64_t distance_ns;
            std::size_t unit;
            std::size_t job;

            auto operator<=>(const Pairing&) const = default;
        };
        std::vector<Pairing> pairings;
        for (std::size_t i = 0; i < seat.size(); ++i) {
            const Unit& unit = *seat[i];
            const std::vector<std::size_t> candidates = candidates_for(unit);
            const bool has_choice = seat.size() > 1 || candidates.size() > 1;
            for (const std::size_t j : candidates) {
                const Gathering& job = jobs_[j];
                pairings.push_back({!job.files.contains(unit.rank->file), has_choice ? job.scatter_with(*unit.rank) : 0,
                                    !job.hosts.contains(unit.rank->host), seat.size() == jobs_.size() && i != j,
                                    std::abs(job.period.start_ns - unit.period.start_ns), i, j});
            }
        }
        std::sort(pairings.begin(), pairings.end());
        std::set<std::size_t> taken;
        for (const Pairing& each : pairings) {
            if (seat[each.unit]->job == SIZE_MAX && taken.insert(each.job).second) seat[each.unit]->job = each.job;
        }
        for (Unit* unit : seat) {
            if (unit->job == SIZE_MAX) {
                unit->job = jobs_.size();
                jobs_.emplace_back();
            }
            jobs_[unit->job].add(*unit);
        }
    }

    std::vector<Unit> units_;  ///< by time
    std::vector<Gathering> jobs_;
};

/// Jobs of several ranks are replicas if they are of one size. So are single profiles that give the same rank's number.
bool may_be_replicas(const Job& a, const Job& b) {
    const Rank& first = a.ranks.front();
    const Rank& second = b.ranks.front();
    if (a.ranks.size() != b.ranks.size() || a.is_one_profile() != b.is_one_profile()) return false;
    if (a.is_one_profile() && (!first.stated_number || first.stated_number != second.stated_number)) return false;
    return period_of(first).gap_to(period_of(second)) <= (is_same_device(first, second) ? 0 : usual_gap_ns) &&
           period_of(first).start_ns != 0;
}

void find_replicas(std::vector<Job>& jobs) {
    for (std::size_t i = 1; i < jobs.size(); ++i) {
        for (std::size_t j = i; j-- > i - std::min(i, max_candidates);) {
            if (!may_be_replicas(jobs[j], jobs[i])) continue;
            if (jobs[j].kind != Job::Kind::replica) jobs[j].replica_set = j;
            jobs[i].kind = jobs[j].kind = Job::Kind::replica;
            jobs[i].replica_set = jobs[j].replica_set;
            break;
        }
    }
}

void find_rounds(std::vector<Job>& jobs) {
    using Key = std::tuple<std::string_view, std::string_view, std::int64_t, std::int64_t, std::int64_t>;
    std::map<Key, std::vector<Job*>> by_first_rank;
    for (Job& job : jobs) {
        const Rank& first = job.ranks.front();
        // Without the name of a host, only a group can show that they are the same ranks.
        const std::string_view group =
            first.host.empty() && !first.groups.empty() ? core::view(first.groups.front().group) : "";
        if (job.kind == Job::Kind::job)
            by_first_rank[{first.host, group, first.device, first.number, job.ranks.back().number}].push_back(&job);
    }
    for (const auto& entry : by_first_rank) {
        const std::vector<Job*>& rounds = entry.second;
        for (std::size_t i = 0; rounds.size() > 1 && i < rounds.size(); ++i) rounds[i]->round = i + 1;
    }
}

}  // namespace

bool Job::is_one_profile() const {
    return std::all_of(ranks.begin(), ranks.end(), [&](const Rank& rank) { return rank.file == ranks.front().file; });
}

std::vector<Job> sort_into_jobs(std::vector<Rank> ranks) {
    unify_group_names(ranks);
    Sorter sorter{ranks};
    std::vector<std::vector<Unit*>> gathered = sorter.sort();
    // The units are in order of time.
    for (std::vector<Unit*>& units : gathered) std::sort(units.begin(), units.end());
    std::sort(gathered.begin(), gathered.end(), [](const auto& a, const auto& b) { return a.front() < b.front(); });

    std::vector<Job> jobs(gathered.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        Job& job = jobs[i];
        job.ranks.reserve(gathered[i].size());
        for (const Unit* unit : gathered[i]) job.ranks.push_back(std::move(*unit->rank));
        give_numbers(job.ranks);
        if (jobs.size() > 1 && job.is_one_profile()) job.kind = Job::Kind::run;
    }
    find_replicas(jobs);
    find_rounds(jobs);
    return jobs;
}

}  // namespace npupipe::actors::ranks
