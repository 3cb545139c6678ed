#include "html/lane.hpp"

#include <algorithm>

namespace npupipe::html {
namespace {

bool merge(Slice& into, const Slice& slice, int grain) {
    if (grain == Lane::exact) return false;
    const bool same_cell = into.start_ns >> grain == slice.start_ns >> grain;
    if (!same_cell || std::max(into.longest_ns, slice.longest_ns) >> grain != 0) return false;
    into.start_ns = std::min(into.start_ns, slice.start_ns);
    into.end_ns = std::max(into.end_ns, slice.end_ns);
    into.busy_ns += slice.busy_ns;
    into.count += slice.count;
    for (std::size_t i = 0; i < into.members.size(); ++i) into.members[i] |= slice.members[i];
    if (slice.longest_ns > into.longest_ns) {
        into.longest_ns = slice.longest_ns;
        into.name = slice.name;
        into.type = slice.type;
    }
    return true;
}

}  // namespace

bool Lane::add(const Slice& slice, int grain) {
    if (!slices_.empty() && merge(slices_.back(), slice, grain)) return false;
    slices_.push_back(slice);
    return true;
}

void Lane::coarsen(int grain) {
    if (slices_.empty()) return;
    const auto by_start = [](const Slice& a, const Slice& b) { return a.start_ns < b.start_ns; };
    if (!std::is_sorted(slices_.begin(), slices_.end(), by_start)) {
        std::stable_sort(slices_.begin(), slices_.end(), by_start);
    }
    auto last = slices_.begin();
    for (auto next = last + 1; next != slices_.end(); ++next) {
        if (!merge(*last, *next, grain)) *++last = *next;
    }
    slices_.erase(last + 1, slices_.end());
}

}  // namespace npupipe::html
