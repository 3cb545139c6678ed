// What is typical among some values, in ways that a few odd ones do not move.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace npupipe::actors::ranks {

/// The value that so great a share lies below. There must be values.
template <class Number>
Number quantile(std::vector<Number> values, double share) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// The middle one, or the mean of the two in the middle. There must be values.
inline double median_of(const std::vector<double>& values) {
    std::vector<double> negated;
    negated.reserve(values.size());
    for (const double value : values) negated.push_back(-value);
    return (quantile(values, 0.5) - quantile(std::move(negated), 0.5)) / 2;
}

/// The median of what `measure` gives for each of some items. There must be items.
template <class Items, class Measure>
double median_by(const Items& items, const Measure& measure) {
    std::vector<double> values;
    values.reserve(items.size());
    for (const auto& item : items) values.push_back(static_cast<double>(measure(item)));
    return median_of(values);
}

/// As a standard deviation, but from the half of the values that lie closest together. So it stays small even if the
/// other half is far away. It is 0 for fewer than eight values.
inline double spread_of_closest_half(std::vector<double> values) {
    if (values.size() < 8) return 0;
    std::sort(values.begin(), values.end());
    const std::size_t last = values.size() / 2 - 1;
    double width = values.back() - values.front();
    for (std::size_t i = 0; i + last < values.size(); ++i) width = std::min(width, values[i + last] - values[i]);
    return width / 1.349;
}

class Peers {
public:
    /// Fewer cannot tell their own spread.
    static constexpr std::size_t least_for_spread = 8;

    explicit Peers(std::vector<double> values) : sorted_{std::move(values)} {
        std::sort(sorted_.begin(), sorted_.end());
        if (sorted_.size() < least_for_spread) return;
        std::vector<double> distances;
        distances.reserve(sorted_.size());
        for (const double value : sorted_) distances.push_back(std::abs(value - median()));
        spread_ = 1.4826 * quantile(std::move(distances), 0.5);
    }

    std::size_t size() const { return sorted_.size(); }
    double median() const { return (sorted_[(size() - 1) / 2] + sorted_[size() / 2]) / 2; }

    /// Without one of them, which would otherwise be half of its own yardstick among two.
    double median_without(double own) const {
        if (size() == 1) return sorted_.front();
        const auto other = [&](std::size_t i) { return sorted_[i] < own ? sorted_[i] : sorted_[i + 1]; };
        return (other((size() - 2) / 2) + other((size() - 1) / 2)) / 2;
    }

    /// As a standard deviation, but from the median distance.
    double spread() const { return spread_; }

private:
    std::vector<double> sorted_;
    double spread_ = 0;
};

}  // namespace npupipe::actors::ranks
