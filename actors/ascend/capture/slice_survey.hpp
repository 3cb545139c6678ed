// Looks at the ends of a channel's slices before they are read, for slices that are repeated, swapped or foreign.
#pragma once

#include <cstdint>
#include <map>

#include "capture/slices.hpp"
#include "capture/ticks.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

/// The times of a slice's first and last records, the earlier one first.
struct SliceTimes {
    Ticks first;
    Ticks last;
};

/// Fills in the list's `copies`.
void find_copies(SliceList& list);

/// By slice number. A slice is left out if its times cannot be told, and so is a whole channel whose records may be
/// older than the capture, as a graph's are. Of a device's slice only the first record of the first one is known.
std::map<std::uint32_t, SliceTimes> times_of(const wire::Channel& channel, const SliceList& list);

/// Fills in the list's `moved`, so that a slice that is wholly earlier than another is read before it.
void order_by_time(SliceList& list, const std::map<std::uint32_t, SliceTimes>& times);

}  // namespace npupipe::actors
