// Tells an operator's calls apart by their tensors.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <span>
#include <string>

namespace npupipe::actors {

using Tensors = std::span<const npupipe_tensor>;

/// Equal for equal shapes and types, and never 0. It differs from run to run.
std::uint64_t hash_of(Tensors tensors);
/// As op_summary.csv has them, such as "512,2048;2048".
std::string input_shapes(Tensors tensors);

}  // namespace npupipe::actors
