// One row of the overview: tasks in order of start, of which short neighbours may be merged into bins.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstdint>
#include <deque>

namespace npupipe::html {

/// A set of tracked labels, with a bit for each. The lowest bit of the first word is the first label's.
using Members = std::array<std::uint64_t, 2>;

/// One task, or a bin of several. Either way its ends, its count and its sum are exact.
struct Slice {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint64_t busy_ns;  ///< the sum of its tasks' durations
    std::uint64_t count;
    // Of its longest task. The name may be null.
    std::uint64_t longest_ns;
    const npupipe_text* name;
    const npupipe_text* type;
    Members members;  ///< of all its tasks
};

/// Time is cut into cells of 2^`grain` ns. Slices that start in one cell, and are shorter than it, merge. So a long
/// task or a long gap stays as it is at any grain. At `exact`, nothing merges.
class Lane {
public:
    static constexpr int exact = -1;
    /// Here everything merges.
    static constexpr int coarsest = 63;

    /// Returns whether it became a slice of its own.
    bool add(const Slice& slice, int grain);
    /// Also puts in order the tasks that came late.
    void coarsen(int grain);

    const std::deque<Slice>& slices() const { return slices_; }

private:
    std::deque<Slice> slices_;  ///< a deque, so that lanes reuse each other's memory
};

}  // namespace npupipe::html
