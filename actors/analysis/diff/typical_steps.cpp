#include "diff/typical_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace npupipe::actors::comparing {
namespace {

/// A step that is longer than the median by less than this share is never set apart.
constexpr double least_excess = 0.1;
/// A one-off step exceeds the median by this many times as much as any other step does.
constexpr double one_off_factor = 3;

template <class Value>
double lower_median(const std::vector<std::size_t>& chosen, const Value& value_of) {
    std::vector<double> values;
    values.reserve(chosen.size());
    for (const std::size_t i : chosen) values.push_back(static_cast<double>(value_of(i)));
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

/// The profiler may start or stop in the middle of a step.
std::vector<std::size_t> whole_steps(std::span<const StepTime> steps) {
    std::vector<std::size_t> whole(steps.size());
    std::iota(whole.begin(), whole.end(), 0);
    std::erase_if(whole, [&](std::size_t i) { return steps[i].is_cut; });
    if (whole.empty()) return whole;
    const double usual = -lower_median(whole, [&](std::size_t i) { return -steps[i].kernels; });
    // Of two steps, the one with more kernels may be the odd one: a first step often sets things up.
    const double least = (whole.size() > 2 ? 0.98 : 0.75) * usual;
    std::erase_if(whole, [&](std::size_t i) {
        return (steps[i].is_first || steps[i].is_last) && static_cast<double>(steps[i].kernels) < least;
    });
    return whole;
}

}  // namespace

std::vector<StepUse> choose_steps(std::span<const StepTime> steps) {
    std::vector<StepUse> uses(steps.size(), StepUse::cut);
    const std::vector<std::size_t> whole = whole_steps(steps);
    for (const std::size_t i : whole) uses[i] = StepUse::typical;
    if (whole.size() < 2) return uses;

    const double median = lower_median(whole, [&](std::size_t i) { return steps[i].ns; });
    const auto excess = [&](std::size_t i) { return static_cast<double>(steps[i].ns) - median; };
    const double deviation = lower_median(whole, [&](std::size_t i) { return std::abs(excess(i)); });
    const double limit = std::max(least_excess * median, 4.5 * deviation);

    std::size_t next = 0;
    const std::size_t most_warm_up = std::max<std::size_t>(1, whole.size() / 5);
    while (next < most_warm_up && excess(whole[next]) > limit) uses[whole[next++]] = StepUse::warm_up;
    if (next == 0 && steps[whole.front()].is_first) uses[whole[next++]] = StepUse::first;

    std::vector<std::size_t> rest{whole.begin() + static_cast<std::ptrdiff_t>(next), whole.end()};
    if (rest.size() < 2 || whole.size() < 3) return uses;
    std::partial_sort(rest.begin(), rest.begin() + 2, rest.end(),
                      [&](auto a, auto b) { return excess(a) > excess(b); });
    if (excess(rest[0]) > std::max(limit, one_off_factor * excess(rest[1]))) uses[rest[0]] = StepUse::one_off;
    return uses;
}

void StepChooser::add(const StepTime& step) {
    const std::int64_t position = count_++;
    if (step.is_cut) return;
    ++typical_;
    kept_.emplace_back(position, step);
    if (kept_.size() <= most_kept + 2 || step.is_last) return;
    const auto is_shorter = [](const auto& a, const auto& b) { return a.second.ns < b.second.ns; };
    kept_.erase(std::min_element(kept_.begin() + most_kept, kept_.end(), is_shorter));
}

void StepChooser::finish() {
    std::vector<StepTime> steps;
    steps.reserve(kept_.size());
    for (const auto& [position, step] : kept_) steps.push_back(step);
    const std::vector<StepUse> uses = choose_steps(steps);
    for (std::size_t i = 0; i < uses.size(); ++i) {
        if (uses[i] != StepUse::typical) others_[kept_[i].first] = uses[i];
    }
    typical_ -= std::ssize(others_);
}

StepUse StepChooser::use_of(std::int64_t position, bool is_cut) const {
    if (is_cut) return StepUse::cut;
    const auto other = others_.find(position);
    return other == others_.end() ? StepUse::typical : other->second;
}

double SumVariance::variance() const {
    const std::int64_t count = std::min(length_, max_stretches);
    if (count < 2) return 0;
    const auto length = static_cast<double>(length_);
    const double mean = std::accumulate(sums_.begin(), sums_.end(), 0.0) / length;
    double squares = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const auto size = static_cast<double>(end_of(i) - end_of(i - 1));
        squares += std::pow(static_cast<double>(sums_[static_cast<std::size_t>(i)]) - mean * size, 2);
    }
    return squares * static_cast<double>(count) / static_cast<double>(count - 1);
}

}  // namespace npupipe::actors::comparing
