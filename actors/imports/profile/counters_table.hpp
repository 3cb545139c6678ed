// The table of a profile's counter tracks, which the timelines draw.
#pragma once

#include "support/columns.hpp"

namespace npupipe::imports {

inline constexpr auto counters_table = declare_table(
    "counters", "A row for each sample of a counter, such as HBM bandwidth, in an exported profile.",
    column::device.when_empty("host"), column::text("group", "Group", "The unit that it measures, such as HBM"),
    column::text("name", "Name", "The counter, such as HBM 0/Read"),
    column::text("unit", "Unit", "The unit of its value, such as MB/s"),
    column::instant("time_ns", "Timestamp(us)", "When it was sampled"), column::real("value", "Value", "What it read"));

}  // namespace npupipe::imports
