// Formats a core task as a row of core_tasks.csv.
#pragma once

#include <npupipe/records.hpp>

#include <string>

#include "output/file.hpp"

namespace npupipe::csv {

/// It ends in the task's PMU columns.
std::string core_tasks_header(CoreTask first);

void write_core_task(output::File& file, CoreTask task);

}  // namespace npupipe::csv
