#include "ranks/arrivals.hpp"

#include <tuple>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

struct Attendance {
    Rank* rank;
    const Collective* collective;
};

}  // namespace

std::vector<Arrival> find_arrivals(Cluster& cluster) {
    std::vector<Arrival> arrivals;
    for (const auto& [group, members] : cluster.groups) {
        // By reference rank, step and index.
        std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, std::vector<Attendance>> meetings;
        std::map<std::int64_t, std::size_t> expected;
        for (const Member& member : members) {
            if (!member.rank->clock || member.membership->samples.empty()) continue;
            const std::int64_t reference = member.rank->clock->reference;
            ++expected[reference];
            for (const Collective& each : member.membership->samples) {
                meetings[{reference, each.step, each.index}].push_back({member.rank, &each});
            }
        }
        for (const auto& [key, present] : meetings) {
            // Where a rank did not keep this one, it may have been the last.
            if (present.size() < std::max<std::size_t>(expected[std::get<0>(key)], 2)) continue;
            const Attendance* last = &present.front();
            std::vector<double> times;
            times.reserve(present.size());
            for (const Attendance& each : present) {
                ++each.rank->arrivals;
                if (each.collective->time_ns < last->collective->time_ns) last = &each;
                times.push_back(static_cast<double>(each.collective->time_ns));
            }
            ++last->rank->last_arrivals;
            const auto own = static_cast<double>(last->collective->time_ns);
            arrivals.push_back({group, last->collective, last->rank, present.size(),
                                static_cast<std::int64_t>(Peers{std::move(times)}.median_without(own) - own)});
        }
    }
    return arrivals;
}

}  // namespace npupipe::actors::ranks
