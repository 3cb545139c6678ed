// Reads the lesser tables that lie beside a table of kernels: the memory tables and step_trace_time.csv.
#pragma once

#include <filesystem>

#include "staging/staging.hpp"

namespace npupipe::imports {

/// memory_record, operator_memory, npu_module_mem or npu_mem, as torch_npu or msprof writes it.
void read_memory_table(const std::filesystem::path& path, Staging& staging);

void read_step_totals(const std::filesystem::path& path, Staging& staging);

/// Keeps a row of step_trace_time, unless it cannot be true. Returns whether it did.
bool add_step_totals(const actors::StepTotals& totals, Staging& staging);

}  // namespace npupipe::imports
