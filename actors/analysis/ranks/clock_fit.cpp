#include "ranks/clock_fit.hpp"

#include <algorithm>

#include "ranks/peers.hpp"

namespace npupipe::actors::ranks {
namespace {

/// Any two ends give an offset, so so few count only where the clocks agree anyway.
constexpr std::size_t least_points = 3;
/// Fewer give no rate, and cannot show that a job repeats itself.
constexpr std::size_t least_for_drift = 8;
constexpr std::size_t least_for_search = 16;
/// Oscillators are within 100 ppm of each other.
constexpr double max_drift = 500e-6;
/// Ends that scatter by more than this, and by more than a share of their collectives' time or of the time between
/// them, are not those of the same collectives.
constexpr std::int64_t plausible_error_ns = 20'000;
constexpr std::int64_t clearly_better = 3;
constexpr std::int64_t max_shift = 256;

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

/// A line through the medians of the earlier and the later half, which ranks that leave a collective early do not move.
Anchor::Fit fit_line(std::vector<Point> points) {
    std::sort(points.begin(), points.end(), [](const Point& a, const Point& b) { return a.own_ns < b.own_ns; });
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
    line.error_ns =
        points.size() < least_for_drift ? *std::max_element(errors.begin(), errors.end()) : quantile(errors, 0.9);
    line.collectives = points.size();

    const std::int64_t scatter_ns = points.size() <= least_points ? line.error_ns : quantile(errors, 0.67);
    const std::int64_t spacing_ns = (points.back().own_ns - points.front().own_ns) / std::ssize(points);
    const std::int64_t shorter_ns = median(points, &Point::shorter_ns);
    const bool is_close = scatter_ns <= std::max(plausible_error_ns, std::min(shorter_ns / 2, spacing_ns / 10));
    const bool has_enough = points.size() >= least_points || std::abs(line.offset_ns) <= shorter_ns / 2;
    return {line, scatter_ns, std::max(spacing_ns, 2 * shorter_ns), is_close && has_enough};
}

void keep_better(std::optional<Anchor::Fit>& best, const std::optional<Anchor::Fit>& other) {
    if (other && (!best || other->scatter_ns < best->scatter_ns)) best = other;
}

}  // namespace

// A few collectives with different names are those after one that was lost, in its step.
std::optional<Anchor::Fit> Anchor::fit_at(std::span<const Collective> own, Shift shift) const {
    if (samples_.empty()) return std::nullopt;
    std::vector<Point> points;
    std::size_t strangers = 0;
    auto other = samples_.begin();
    for (const Collective& mine : own) {
        auto key = mine.key();
        if (has_steps() && mine.step == no_step && shift != 0) continue;
        (has_steps() ? key.first : key.second) += shift;
        while (other != samples_.end() && other->key() < key) ++other;
        if (other == samples_.end() || other->key() != key) continue;
        if (compares_names_ && other->name != mine.name) {
            ++strangers;
            continue;
        }
        points.push_back(
            {mine.end_ns(), mine.end_ns() - clock_.aligned(other->end_ns()), std::min(mine.time_ns, other->time_ns)});
    }
    if (points.empty() || 4 * strangers > points.size()) return std::nullopt;
    return fit_line(std::move(points));
}

/// If the clocks agree, a collective ends at the same moment on both.
std::vector<Anchor::Shift> Anchor::shifts_by_clock(std::span<const Collective> own) const {
    constexpr std::size_t probes = 8;
    std::vector<Shift> shifts;
    for (std::size_t i = 0; i < probes; ++i) {
        const Collective& mine = own[own.size() * (2 * i + 1) / (2 * probes)];
        if (mine.end_ns() < samples_.front().start_ns || mine.start_ns > samples_.back().end_ns()) continue;
        const auto distance = [&](const Collective& other) {
            return compares_names_ && other.name != mine.name ? INT64_MAX : std::abs(other.end_ns() - mine.end_ns());
        };
        const auto nearest = std::min_element(samples_.begin(), samples_.end(),
                                              [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
        const Shift shift = position(*nearest) - position(mine);
        if (shift != 0 && std::count(shifts.begin(), shifts.end(), shift) == 0) shifts.push_back(shift);
    }
    return shifts;
}

const Anchor::Fit* Anchor::likeness() {
    if (!std::exchange(knows_likeness_, true)) {
        const std::int64_t most = std::min(position(samples_.back()) - position(samples_.front()), max_shift);
        const std::size_t least = std::max(least_points, std::min(samples_.size() / 4, least_for_search));
        const Anchor raw{samples_, {}, compares_names_};
        for (Shift shift = 1; shift <= most; ++shift) {
            const std::optional<Fit> shifted = raw.fit_at(samples_, shift);
            if (!shifted || shifted->line.collectives < least) continue;
            if (!likeness_ || shifted->scatter_ns < likeness_->scatter_ns / clearly_better)
                period_ns_ = shifted->line.offset_ns;
            keep_better(likeness_, shifted);
        }
    }
    return likeness_ ? &*likeness_ : nullptr;
}

std::optional<Anchor::Fit> Anchor::search(std::span<const Collective> own) {
    std::optional<Fit> best;
    std::int64_t second_ns = INT64_MAX;
    const Shift middle = position(samples_.back()) - position(own.back());
    const Shift reach =
        std::min(position(samples_.back()) - position(samples_.front()) + position(own.back()) - position(own.front()),
                 max_shift);
    for (Shift shift = middle - reach; shift <= middle + reach; ++shift) {
        const std::optional<Fit> shifted = fit_at(own, shift);
        if (!shifted || shifted->line.collectives < least_for_search) continue;
        if (best) second_ns = std::min(second_ns, std::max(best->scatter_ns, shifted->scatter_ns));
        keep_better(best, shifted);
    }
    if (!best || !best->is_plausible || likeness() == nullptr) return std::nullopt;
    // Among so many tries, a wrong one may fit well by chance.
    const bool stands_out = best->scatter_ns < std::min(second_ns, likeness()->scatter_ns) / (2 * clearly_better);
    return stands_out ? best : std::nullopt;
}

std::optional<ClockLine> Anchor::fit(std::span<const Collective> own, bool may_search) {
    if (own.empty() || samples_.empty()) return std::nullopt;
    const auto clocks_agree = [&](const Fit& fit, std::int64_t period_ns) {
        return std::abs(fit.line.offset_ns - clock_.offset_ns) <= std::abs(period_ns) / 4;
    };
    const auto is_clear = [&](const Fit& fit) {
        // No shifted fit can beat one that pairs every collective of both ranks, to within a tick of the clock.
        const bool is_exact =
            fit.scatter_ns < 10 && own.size() == samples_.size() && fit.line.collectives == own.size();
        return likeness() == nullptr || is_exact || fit.scatter_ns < likeness()->scatter_ns / clearly_better;
    };
    std::optional<Fit> best = fit_at(own, 0);
    if (best && !best->is_plausible) best.reset();
    if (!best || !clocks_agree(*best, best->spacing_ns)) {
        if (best && !is_clear(*best) && !clocks_agree(*best, period_ns_)) best.reset();
        // These make the clocks agree, so that is no evidence for them.
        for (const Shift shift : shifts_by_clock(own)) {
            const std::optional<Fit> shifted = fit_at(own, shift);
            if (shifted && shifted->is_plausible && shifted->line.collectives > least_points && is_clear(*shifted))
                keep_better(best, shifted);
        }
    }
    if (!best && may_search) best = search(own);
    if (!best) return std::nullopt;
    best->line.error_ns += clock_.error_ns;
    best->line.reference = clock_.reference;
    return best->line;
}

std::optional<std::int64_t> scatter_between(std::span<const Collective> a, std::span<const Collective> b) {
    const std::optional<Anchor::Fit> fit = Anchor{b, {}}.fit_at(a, 0);
    return fit && fit->is_plausible ? std::optional{fit->scatter_ns} : std::nullopt;
}

}  // namespace npupipe::actors::ranks
