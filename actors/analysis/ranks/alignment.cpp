#include "ranks/alignment.hpp"

#include <algorithm>
#include <deque>
#include <span>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Fewer give no rate, and cannot show a mismatch.
constexpr std::size_t least_for_drift = 8;
/// Oscillators are within 100 ppm of each other.
constexpr double max_drift = 500e-6;
/// Ends that scatter by more than both of these are not those of the same collectives.
constexpr std::int64_t plausible_error_ns = 20'000;
constexpr double plausible_share_of_time = 0.5;
/// How many members of a group are tried as the one that the others are fitted to.
constexpr std::size_t max_anchors = 3;

/// One collective's end on a rank's clock, and how far that is ahead of the reference's.
struct Point {
    std::int64_t own_ns;
    std::int64_t ahead_ns;
    std::int64_t shorter_ns;  ///< of the two durations
};

std::int64_t median(std::span<const Point> points, std::int64_t Point::*field) {
    std::vector<std::int64_t> values;
    values.reserve(points.size());
    for (const Point& point : points) values.push_back(point.*field);
    return quantile(std::move(values), 0.5);
}

/// Empty if the two give many collectives different names. A few are those after one that was lost, in its step.
std::vector<Point> shared_ends(const Member& own, const Member& anchor) {
    std::vector<Point> points;
    const std::vector<Collective>& theirs = anchor.membership->samples;
    std::size_t strangers = 0;
    auto other = theirs.begin();
    for (const Collective& mine : own.membership->samples) {
        while (other != theirs.end() && other->key() < mine.key()) ++other;
        if (other == theirs.end() || other->key() != mine.key()) continue;
        if (other->name != mine.name) {
            ++strangers;
            continue;
        }
        points.push_back({mine.end_ns(), mine.end_ns() - anchor.rank->clock->aligned(other->end_ns()),
                          std::min(mine.time_ns, other->time_ns)});
    }
    if (4 * strangers > points.size()) return {};
    std::sort(points.begin(), points.end(), [](const Point& a, const Point& b) { return a.own_ns < b.own_ns; });
    return points;
}

/// A line through the medians of the earlier and the later half, which ranks that leave a collective early do not move.
std::optional<ClockLine> fit(const Member& own, const Member& anchor) {
    std::vector<Point> points = shared_ends(own, anchor);
    if (points.empty()) return std::nullopt;
    ClockLine line{median(points, &Point::own_ns), median(points, &Point::ahead_ns)};
    if (points.size() >= least_for_drift) {
        const std::span<const Point> early{points.data(), points.size() / 2};
        const std::span<const Point> late = std::span{points}.last(points.size() / 2);
        const auto rise = [&](auto field) {
            return static_cast<double>(median(late, field)) - static_cast<double>(median(early, field));
        };
        line.drift = std::clamp(rise(&Point::ahead_ns) / std::max(rise(&Point::own_ns), 1.0), -max_drift, max_drift);
    }
    // From here on, how far each is ahead of the line.
    for (Point& point : points) point.ahead_ns -= point.own_ns - line.aligned(point.own_ns);
    const std::int64_t rest_ns = median(points, &Point::ahead_ns);
    line.offset_ns += rest_ns;
    std::vector<std::int64_t> errors;
    errors.reserve(points.size());
    for (const Point& point : points) errors.push_back(std::abs(point.ahead_ns - rest_ns));

    const auto allowed_ns = plausible_share_of_time * static_cast<double>(median(points, &Point::shorter_ns));
    if (quantile(errors, 0.5) > std::max(plausible_error_ns, static_cast<std::int64_t>(allowed_ns)))
        return std::nullopt;
    line.error_ns = quantile(errors, 0.9) + anchor.rank->clock->error_ns;
    line.collectives = points.size();
    line.reference = anchor.rank->clock->reference;
    return line;
}

/// Breadth first, so that a rank's error adds up over few groups. Returns how many ranks it reached.
std::size_t spread_from(Rank& reference, Cluster& cluster, std::map<core::Name, std::size_t>& anchors) {
    reference.clock = ClockLine{.at_ns = reference.capture_start_ns, .reference = reference.number};
    std::size_t reached = 0;
    for (std::deque<Rank*> queue{&reference}; !queue.empty(); queue.pop_front()) {
        for (const Membership& membership : queue.front()->groups) {
            if (membership.samples.empty() || anchors[membership.group]++ >= max_anchors) continue;
            for (const Member& member : cluster.groups.at(core::view(membership.group))) {
                if (member.rank->clock) continue;
                member.rank->clock = fit(member, {queue.front(), &membership});
                if (!member.rank->clock) continue;
                queue.push_back(member.rank);
                ++reached;
            }
        }
    }
    return reached;
}

}  // namespace

void align_clocks(Cluster& cluster) {
    std::map<core::Name, std::size_t> anchors;
    for (Rank& rank : cluster.ranks) {
        if (!rank.clock && spread_from(rank, cluster, anchors) == 0) rank.clock.reset();
    }
}

}  // namespace npupipe::actors::ranks
