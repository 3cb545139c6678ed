// The highest rates of a device, and how they are known.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "record/pipe_use.hpp"

namespace npupipe::actors {

/// What the user said. A rate of 0 is not set.
struct PeakSettings {
    std::string chip;
    double tflop_per_s = 0;
    double gb_per_s = 0;
};

struct Peak {
    std::optional<double> flops_per_ns;  ///< of dense FP16 or BF16 products on the cube cores
    std::optional<double> bytes_per_ns;  ///< of the device's memory, which is also its GB/s
    std::string chips;                   ///< the one that the user named, or those that fit the profile
    std::string source;                  ///< in words. It is empty if no rate is known
};

/// Returns what is wrong with the name of a chip, or nothing.
std::string check_chip(std::string_view name);

/// `counted_core_mhz` is the number of cube cores times their frequency, as an exported table's counters give it, or 0.
Peak peak_of(const PeakSettings& settings, const CoreCapacity& capacity, double counted_core_mhz = 0);

}  // namespace npupipe::actors
