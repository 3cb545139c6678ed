#include "support/interval_union.hpp"

#include <algorithm>

namespace npupipe {

void IntervalUnion::add(std::int64_t start, std::int64_t end) {
    Piece merged{std::max(start, forgotten_until_), end};
    if (merged.end <= merged.start) return;

    if (pieces_.size() + 1 < 2 * max_pieces && (pieces_.empty() || pieces_.back().end < merged.start)) {
        length_ += merged.end - merged.start;
        pieces_.emplace_back() = merged;
        return;
    }

    // Nearly always it belongs at the end, so look from there.
    auto last = pieces_.end();
    while (last != pieces_.begin() && std::prev(last)->start > merged.end) --last;
    auto first = last;
    while (first != pieces_.begin() && std::prev(first)->end >= merged.start) {
        --first;
        length_ -= first->end - first->start;
        merged = {std::min(merged.start, first->start), std::max(merged.end, first->end)};
    }
    length_ += merged.end - merged.start;
    if (first == pieces_.end()) {
        pieces_.push_back(merged);
    } else {
        pieces_.insert(pieces_.erase(first, last), merged);
    }

    if (pieces_.size() == 2 * max_pieces) {
        forgotten_until_ = pieces_[max_pieces - 1].end;
        pieces_.erase(pieces_.begin(), pieces_.begin() + max_pieces);
    }
}

}  // namespace npupipe
