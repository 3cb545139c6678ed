// Which step a device's marks say that it is in.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "marks/iterations.hpp"

namespace npupipe::actors {

/// The marks come ahead of the device's tasks.
class MarkedSteps {
public:
    static constexpr std::size_t max_changes = 1 << 17;
    /// How many changes `forget_before` leaves, for a task that comes late.
    static constexpr std::size_t changes_behind = 1 << 12;

    void add(const DeviceMark& mark) {
        iterations_.add(mark);
        if (iterations_.current() != changes_.back().step) changes_.push_back({mark.at.time_ns, iterations_.current()});
        if (changes_.size() > max_changes) changes_.pop_front();
    }

    /// For a caller whose tasks come in order of start.
    void forget_before(std::int64_t time_ns) {
        while (changes_.size() > changes_behind && changes_[changes_behind].time_ns <= time_ns) changes_.pop_front();
    }

    /// Nothing for a time that has been forgotten.
    std::optional<std::uint64_t> at(std::int64_t time_ns) const {
        if (time_ns < changes_.front().time_ns) return std::nullopt;
        if (changes_.size() == 1) return changes_.front().step;
        const auto is_past = [&](const Change& change) { return change.time_ns <= time_ns; };
        return std::prev(std::partition_point(changes_.begin() + 1, changes_.end(), is_past))->step;
    }

private:
    struct Change {
        std::int64_t time_ns;
        std::optional<std::uint64_t> step;
    };

    Iterations iterations_;
    std::deque<Change> changes_{Change{}};
};

}  // namespace npupipe::actors
