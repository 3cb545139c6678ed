// Works out units of work from a summary's totals. It is for a profile that does not say when each kernel ran, and for
// a summary without the table work_units.
#pragma once

#include "diff/run.hpp"
#include "summary/file.hpp"

namespace npupipe::actors::comparing {

/// Each operator gets the same share of a step's computing time as it has of the run's, and so does each cause of idle
/// time. The run's figures and operators must have been read.
Breakdown estimate_units(const summary::Members& top, const Run& run);

}  // namespace npupipe::actors::comparing
