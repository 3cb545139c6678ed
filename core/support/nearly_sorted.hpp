// Sorting and searching for records that come nearly in order, as those of a profile do.
#pragma once

#include <algorithm>
#include <cstddef>

namespace npupipe {

/// It is stable. An insertion sort is fastest for such records, and gives up once they prove not to be in order.
template <class Iterator, class Less>
void sort_nearly_sorted(Iterator first, Iterator last, const Less& is_less) {
    std::ptrdiff_t moves_left = 8 * (last - first);
    for (Iterator next = first; next != last; ++next) {
        if (next == first || !is_less(*next, next[-1])) continue;
        const auto moved = *next;
        Iterator place = next;
        for (; place != first && is_less(moved, place[-1]); --place) *place = place[-1];
        *place = moved;
        moves_left -= next - place;
        if (moves_left < 0) return std::stable_sort(first, last, is_less);
    }
}

/// The first index below `size` that `is_before` rejects, or `size`. Its time grows with the distance from `hint`.
template <class IsBefore>
std::size_t partition_point_near(std::size_t size, std::size_t hint, const IsBefore& is_before) {
    std::size_t low = std::min(hint, size);
    std::size_t high = low;
    for (std::size_t step = 1; low > 0 && !is_before(low - 1); step *= 2) {
        high = low - 1;
        low -= std::min(step, low);
    }
    for (std::size_t step = 1; high < size && is_before(high); step *= 2) {
        low = high + 1;
        high = std::min(high + step, size);
    }
    while (low < high) {
        const std::size_t middle = low + (high - low) / 2;
        is_before(middle) ? low = middle + 1 : high = middle;
    }
    return low;
}

}  // namespace npupipe
