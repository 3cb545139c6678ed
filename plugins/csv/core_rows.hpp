// Formats a core task as a row of core_tasks.csv.
#pragma once

#include <npupipe/records.hpp>

#include "output/file.hpp"

namespace npupipe::csv {

void write_core_task(output::File& file, CoreTask task);

}  // namespace npupipe::csv
