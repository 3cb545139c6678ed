// Lists a device's core frequencies over the whole capture, for the record that opens a run.
#pragma once

#include <cstddef>

#include "capture/metadata.hpp"
#include "capture/slices.hpp"

namespace npupipe::actors {

/// Of all devices together. A device whose changes would pass it gets no list, rather than a wrong one.
inline constexpr std::size_t max_frequencies = 1 << 18;

/// A device's log of changes. Without one it has no slices.
struct FrequencyFiles {
    SliceList slices;
    bool has_voltages = false;  ///< in records whose second word is not 0, as lpmInfoConv has
};

/// Damage to the log goes into the capture's flaws.
void add_frequencies(CaptureInfo& capture, const DeviceInfo& device, const FrequencyFiles& files);

}  // namespace npupipe::actors
