#include "answers/self_time.hpp"

namespace npupipe::actors {

SelfTime::Result SelfTime::add(std::int64_t start_ns, std::int64_t end_ns) {
    Result self{end_ns - start_ns, true};
    if (!stretches_.empty() && end_ns < stretches_.back().end_ns) {
        // The clock stepped back, or two threads share an id: what came before says nothing about what follows.
        stretches_.clear();
        self.is_exact = false;
    }
    while (!stretches_.empty() && stretches_.back().start_ns >= start_ns) {
        self.ns -= stretches_.back().taken_ns;
        stretches_.pop_back();
    }
    if (!stretches_.empty() && stretches_.back().end_ns > start_ns) {
        // Time that two spans share without nesting stays with the one that ended first.
        Stretch& shared = stretches_.back();
        const std::int64_t length = shared.end_ns - shared.start_ns;
        const auto taken = static_cast<std::int64_t>(__int128_t{shared.taken_ns} * (shared.end_ns - start_ns) / length);
        self = {self.ns - taken, shared.taken_ns == length};
        shared = {shared.start_ns, start_ns, shared.taken_ns - taken};
    }
    if (stretches_.size() >= most_kept_) coarsen();
    stretches_.push_back({start_ns, end_ns, end_ns - start_ns});
    return self;
}

/// Any two neighbours that remain are longer than the grain, so at most half of the older half remains.
void SelfTime::coarsen() {
    const auto older_end = stretches_.begin() + static_cast<std::ptrdiff_t>(stretches_.size() / 2);
    const std::int64_t grain =
        (older_end->start_ns - stretches_.front().start_ns) / static_cast<std::int64_t>(most_kept_ / 8);
    auto last = stretches_.begin();
    for (auto next = last + 1; next != older_end; ++next) {
        if (next->end_ns - last->start_ns <= grain) {
            *last = {last->start_ns, next->end_ns, last->taken_ns + next->taken_ns};
        } else {
            *++last = *next;
        }
    }
    stretches_.erase(last + 1, older_end);
}

}  // namespace npupipe::actors
