// Reads a trace: the vendor's trace_view.json or msprof_*.json, or one that PyTorch's Kineto wrote for a GPU.
#pragma once

#include <filesystem>
#include <vector>

#include "staging/staging.hpp"

namespace npupipe::imports {

void read_trace(const std::vector<std::filesystem::path>& slices, Staging& staging);

}  // namespace npupipe::imports
