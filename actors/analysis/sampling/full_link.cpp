#include "sampling/full_link.hpp"

#include <algorithm>

namespace npupipe::actors {

void FullLink::add_sample(std::int64_t time_ns, double percent) {
    const std::int64_t start_ns = sampled_until_ns_.value_or(time_ns);
    if (time_ns < start_ns) return;
    if (percent >= full_percent && time_ns > start_ns) {
        if (!full_.empty() && full_.back().end_ns == start_ns) {
            full_.back().end_ns = time_ns;
        } else if (full_.size() < max_full_intervals) {
            full_.push_back({start_ns, time_ns});
        }
    }
    sampled_until_ns_ = time_ns;
    settle(time_ns);
}

void FullLink::add_exposed(std::int64_t start_ns, std::int64_t end_ns) {
    if (waiting_.size() == max_waiting) waiting_.pop_front();
    waiting_.push_back({start_ns, end_ns});
    settle(sampled_until_ns_.value_or(INT64_MIN));
}

std::int64_t FullLink::exposed_ns_while_full() {
    settle(INT64_MAX);
    return overlap_ns_;
}

void FullLink::settle(std::int64_t until_ns) {
    for (; !waiting_.empty() && waiting_.front().end_ns <= until_ns; waiting_.pop_front()) {
        const Interval exposed = waiting_.front();
        auto full = std::partition_point(full_.begin(), full_.end(),
                                         [&](const Interval& each) { return each.end_ns <= exposed.start_ns; });
        for (; full != full_.end() && full->start_ns < exposed.end_ns; ++full)
            overlap_ns_ += std::min(full->end_ns, exposed.end_ns) - std::max(full->start_ns, exposed.start_ns);
    }
}

}  // namespace npupipe::actors
