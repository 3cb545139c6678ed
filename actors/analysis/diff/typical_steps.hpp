// Decides which steps and gaps are typical of a run, and which are warm-up or happen only once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace npupipe::actors::diff {

struct StepTime {
    std::int64_t ns = 0;
    std::int64_t kernels = 0;
    bool is_first = false;  ///< of all steps of its device, like the next
    bool is_last = false;
    bool is_cut = false;  ///< it is known to be only a part of a step
};

enum class StepUse : std::uint8_t {
    typical,
    cut,
    first,  ///< nothing is wrong with it, but the idle time before it is unknown
    warm_up,
    one_off,
};

/// Takes a device's steps of one kind, in order. Slow steps that come again and again are typical.
std::vector<StepUse> choose_steps(std::span<const StepTime> steps);

/// Judges how much the sum of a series would vary from run to run. Neighbours in the series are often alike, so it
/// compares up to ten consecutive stretches of it.
class SumVariance {
public:
    explicit SumVariance(std::int64_t length) : length_{length} {}

    /// Adds to the value at a position, from 0.
    void add(std::int64_t position, std::int64_t value) {
        while (position >= end_of(stretch_)) ++stretch_;
        sums_[static_cast<std::size_t>(stretch_)] += value;
    }
    /// 0 if the series is too short to tell.
    double variance() const;

private:
    static constexpr std::int64_t max_stretches = 10;

    std::int64_t end_of(std::int64_t stretch) const {
        return length_ <= max_stretches ? stretch + 1 : length_ * (stretch + 1) / max_stretches;
    }

    std::int64_t length_;
    std::int64_t stretch_ = 0;
    std::array<std::int64_t, max_stretches> sums_{};
};

}  // namespace npupipe::actors::diff
