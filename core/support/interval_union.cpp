#include "support/interval_union.hpp"

#include <algorithm>

namespace npupipe {

void IntervalUnion::add(std::int64_t start_ns, std::int64_t end_ns) {
    Piece merged{std::max(start_ns, taken_until_ns_), end_ns};
    if (merged.end_ns < merged.start_ns) return;

    // Nearly always it belongs at the end.
    const auto is_before = [&](Piece other) { return other.end_ns < merged.start_ns; };
    const bool is_last = pieces_.empty() || is_before(pieces_.back());
    const auto first = is_last ? pieces_.end() : std::partition_point(pieces_.begin(), pieces_.end(), is_before);
    auto last = first;
    for (; last != pieces_.end() && last->start_ns <= merged.end_ns; ++last) {
        length_ -= last->end_ns - last->start_ns;
        merged = {std::min(merged.start_ns, last->start_ns), std::max(merged.end_ns, last->end_ns)};
    }
    length_ += merged.end_ns - merged.start_ns;
    if (is_last) {
        pieces_.push_back(merged);
    } else {
        pieces_.insert(pieces_.erase(first, last), merged);
    }
    if (pieces_.size() > max_pieces) take_first();
}

IntervalUnion::Piece IntervalUnion::take_first() {
    const Piece first = pieces_.front();
    pieces_.pop_front();
    taken_until_ns_ = first.end_ns;
    return first;
}

}  // namespace npupipe
