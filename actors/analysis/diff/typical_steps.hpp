// Decides which steps and gaps are typical of a run, and which are warm-up or happen only once.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace npupipe::actors::comparing {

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

/// The same for any number of steps, in bounded memory. Of the later steps, it keeps only the longest and the last.
class StepChooser {
public:
    void add(const StepTime& step);
    /// Call it once, before the next two.
    void finish();
    /// Of the step that was added at this position, from 0.
    StepUse use_of(std::int64_t position, bool is_cut) const;
    std::int64_t typical_steps() const { return typical_; }

private:
    static constexpr std::size_t most_kept = 2048;

    std::vector<std::pair<std::int64_t, StepTime>> kept_;
    std::map<std::int64_t, StepUse> others_;  ///< those that are not typical
    std::int64_t count_ = 0;
    std::int64_t typical_ = 0;
};

/// Judges how much the sum of a series would vary from run to run. Neighbours in the series are often alike, so it
/// compares up to ten consecutive stretches of it.
class SumVariance {
public:
    explicit SumVariance(std::int64_t length) : length_{length}, end_{end_of(0)} {}

    /// Adds to the value at a position, from 0.
    void add(std::int64_t position, std::int64_t value) {
        while (position >= end_ && stretch_ + 1 < max_stretches) end_ = end_of(++stretch_);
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
    std::int64_t end_;  ///< of the current stretch
    std::int64_t stretch_ = 0;
    std::array<std::int64_t, max_stretches> sums_{};
};

}  // namespace npupipe::actors::comparing
