// A comparison of two runs, for a person and for a program.
#pragma once

#include <string>

#include "diff/comparison.hpp"

namespace npupipe::cli {

/// Lists the first `top` operators, and every regression.
std::string as_text(const Comparison& comparison, std::size_t top);
std::string as_json(const Comparison& comparison);

}  // namespace npupipe::cli
