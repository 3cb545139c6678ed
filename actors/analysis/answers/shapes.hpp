// What an operator's tensors say of the work that it did.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace npupipe::actors {

using Tensors = std::span<const npupipe_tensor>;

/// Equal for equal shapes and types, and never 0. It differs from run to run.
std::uint64_t hash_of(Tensors tensors);
/// As op_summary.csv has them, such as "512,2048;2048".
std::string input_shapes(Tensors tensors);

/// Of all inputs and outputs, each moved once. Nothing if a shape is unknown.
std::optional<double> bytes_of(Tensors tensors);
/// Two for each product of a matrix multiplication. Nothing for another operator.
std::optional<double> flops_of(std::string_view op_type, Tensors tensors);

}  // namespace npupipe::actors
