// Cuts one device's run into units of work, and sets apart what would not happen again in a longer run.
#pragma once

#include "diff/unit_sums.hpp"
#include "model/results.hpp"

namespace npupipe::actors::comparing {

/// Adds the device's rows to the tables. The totals of its operators must be final.
void write_work_units(std::uint32_t device, const TimeLog& log, const DeviceModel& model, bool has_marked_steps,
                      WorkTables& tables);

}  // namespace npupipe::actors::comparing
