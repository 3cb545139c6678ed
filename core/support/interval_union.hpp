// The total length of the union of time intervals, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace npupipe {

/// Intervals may come in any order, but one that reaches back past the last `max_pieces` separate pieces of the union
/// counts only from there.
class IntervalUnion {
public:
    static constexpr std::size_t max_pieces = 1 << 15;

    void add(std::int64_t start, std::int64_t end);
    std::int64_t length() const { return length_; }

private:
    struct Piece {
        std::int64_t start;
        std::int64_t end;
    };

    std::vector<Piece> pieces_;  ///< apart from each other, and in order
    std::int64_t forgotten_until_ = INT64_MIN;
    std::int64_t length_ = 0;
};

}  // namespace npupipe
