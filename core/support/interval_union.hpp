// The union of time intervals, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

namespace npupipe {

/// Intervals may come in any order. One that reaches back to a piece that was taken counts only from that piece's end.
/// The union takes its oldest pieces itself, but always keeps the last `max_pieces`.
class IntervalUnion {
public:
    static constexpr std::size_t max_pieces = 1 << 15;

    struct Piece {
        std::int64_t start_ns;
        std::int64_t end_ns;
    };

    void add(std::int64_t start_ns, std::int64_t end_ns);
    Piece take_first();

    /// They are apart from each other, and in order.
    const std::deque<Piece>& pieces() const { return pieces_; }
    /// It includes the pieces that were taken.
    std::int64_t length() const { return length_; }

private:
    std::deque<Piece> pieces_;
    std::int64_t taken_until_ns_ = INT64_MIN;
    std::int64_t length_ = 0;
};

}  // namespace npupipe
