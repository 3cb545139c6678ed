// The spelling of a PMU value, which is the same in every output.
#pragma once

#include <npupipe/plugin.h>

#include "output/digits.hpp"

namespace npupipe::output {

/// Takes a finite value and an npupipe_metric_style, and needs `max_real` bytes.
inline char* write_metric(char* out, double value, std::uint32_t style) {
    if (style == NPUPIPE_METRIC_COUNT) {
        const auto whole = value >= 0 && value < 0x1p63 ? static_cast<std::int64_t>(value) : 0;
        return static_cast<double>(whole) == value ? write_unsigned(out, whole) : write_fixed(out, value, 0);
    }
    if (style == NPUPIPE_METRIC_PERCENT) return write_three_decimals(out, value);
    // About half of all values are zero, since most kernels use only one kind of core.
    if (value == 0) return write(out, "0.0");
    return keep_one_decimal(write_three_decimals(out, value));
}

}  // namespace npupipe::output
