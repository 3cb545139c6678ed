#include "capture/clock_fit.hpp"

#include <algorithm>
#include <cmath>

namespace npupipe::actors {
namespace {

constexpr double max_rate = 0.01;

std::int64_t apart(Ticks from, Ticks to) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from));
}

/// What is left of a convex polygon where a linear function is not negative.
template <class Point, class Function>
std::vector<Point> clipped(const std::vector<Point>& corners, const Function& room) {
    std::vector<Point> kept;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Point& from = corners[i];
        const Point& to = corners[(i + 1) % corners.size()];
        if (room(from) >= 0) kept.push_back(from);
        if ((room(from) >= 0) == (room(to) >= 0)) continue;
        const double share = room(from) / (room(from) - room(to));
        kept.push_back({std::lerp(from.offset_ns, to.offset_ns, share), std::lerp(from.rate, to.rate, share)});
    }
    return kept;
}

}  // namespace

/// Doubles hold only distances from the newest bracket, and so stay exact to a fraction of a ns.
double ClockFit::nominal_ns(Ticks ticks) const {
    return static_cast<double>(apart(brackets_.back().ticks, ticks)) * 1e9 / static_cast<double>(hz_);
}

std::pair<double, double> ClockFit::range_at(Ticks ticks) const {
    std::pair range{HUGE_VAL, -HUGE_VAL};
    for (const Line& line : corners_) {
        const double difference = line.offset_ns + line.rate * nominal_ns(ticks);
        range = {std::min(range.first, difference), std::max(range.second, difference)};
    }
    return range;
}

/// An event may come up to a tick after the counter took its value.
std::int64_t ClockFit::error_at(Ticks ticks, std::int64_t ns) const {
    const auto [least, most] = range_at(ticks);
    const double own = static_cast<double>(ns - brackets_.back().latest_ns) - nominal_ns(ticks);
    return std::llround(std::max(own - least, most - own) + 1e9 / static_cast<double>(hz_)) + 2;
}

/// From the newest bracket back, until one contradicts the rest: the rate has changed since then.
void ClockFit::fit() {
    const double tick_ns = 1e9 / static_cast<double>(hz_);
    const auto limits = [&](const Bracket& bracket) {
        const auto from_line = [&](std::int64_t ns) {
            return static_cast<double>(ns - brackets_.back().latest_ns) - nominal_ns(bracket.ticks);
        };
        return std::pair{from_line(bracket.earliest_ns) - tick_ns - 1, from_line(bracket.latest_ns) + 1};
    };
    const auto [low, high] = limits(brackets_.back());
    corners_ = {{low, -max_rate}, {high, -max_rate}, {high, max_rate}, {low, max_rate}};
    for (std::size_t used = 1; used < brackets_.size(); ++used) {
        const Bracket& bracket = brackets_[brackets_.size() - 1 - used];
        const std::pair<double, double> allowed = limits(bracket);
        const auto at = [&](const Line& line) { return line.offset_ns + line.rate * nominal_ns(bracket.ticks); };
        std::vector<Line> left = clipped(corners_, [&](const Line& line) { return at(line) - allowed.first; });
        left = clipped(left, [&](const Line& line) { return allowed.second - at(line); });
        if (left.empty()) {
            brackets_.erase(brackets_.begin(), brackets_.end() - static_cast<std::ptrdiff_t>(used));
        } else {
            corners_ = std::move(left);
        }
    }
    const auto [slowest, fastest] = std::minmax_element(corners_.begin(), corners_.end(),
                                                        [](const Line& a, const Line& b) { return a.rate < b.rate; });
    rate_ = (slowest->rate + fastest->rate) / 2;
}

void ClockFit::add(const Bracket& bracket) {
    if (!brackets_.empty() && bracket.ticks <= brackets_.back().ticks) {  // the counter has started again
        brackets_.clear();
        knots_.clear();
        furthest_ = {};
    }
    const bool has_run_on = !knots_.empty() && furthest_ > knots_.back().ticks;
    if (has_run_on) knots_.push_back({furthest_, line_.unix_ns(furthest_)});
    brackets_.push_back(bracket);
    if (brackets_.size() > max_brackets) brackets_.pop_front();
    fit();
    if (has_run_on) bound_ns_ = std::max(bound_ns_, error_at(furthest_, knots_.back().ns));

    if (knots_.empty() || bracket.ticks > knots_.back().ticks) {
        const auto [least, most] = range_at(bracket.ticks);
        const std::int64_t ns = bracket.latest_ns + std::llround((least + most) / 2);
        knots_.push_back({bracket.ticks, knots_.empty() ? ns : std::max(ns, knots_.back().ns)});
        bound_ns_ = std::max(bound_ns_, error_at(bracket.ticks, knots_.back().ns));
    }
    while (knots_.size() > max_knots) knots_.pop_front();
    const auto hz = static_cast<std::uint64_t>(std::llround(static_cast<double>(hz_) / (1 + rate_)));
    line_ = {hz, knots_.back().ticks, knots_.back().ns};
}

std::int64_t ClockFit::unix_ns(Ticks ticks) {
    if (ticks >= knots_.back().ticks) {
        furthest_ = std::max(furthest_, ticks);
        return line_.unix_ns(ticks);
    }
    const Knot& first = knots_.front();
    if (ticks < first.ticks) return first.ns + line_.unix_ns(ticks) - line_.unix_ns(first.ticks);
    auto to = std::prev(knots_.end());
    if (ticks < std::prev(to)->ticks) {
        to = std::partition_point(knots_.begin(), to, [&](const Knot& knot) { return knot.ticks <= ticks; });
    }
    const Knot& from = *std::prev(to);
    return from.ns + static_cast<std::int64_t>(__int128_t{to->ns - from.ns} * apart(from.ticks, ticks) /
                                               apart(from.ticks, to->ticks));
}

std::int64_t ClockFit::bound_ns() const {
    if (furthest_ <= knots_.back().ticks) return bound_ns_;
    return std::max(bound_ns_, error_at(furthest_, line_.unix_ns(furthest_)));
}

}  // namespace npupipe::actors
