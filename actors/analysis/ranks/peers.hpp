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
