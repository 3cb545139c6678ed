// A comparison of two runs, for a person.
#pragma once

#include <npupipe/diff.hpp>

#include <string>

namespace npupipe::cli {

/// Lists the first `top` rows of each table, and every regression.
std::string as_text(const Comparison& comparison, std::size_t top);

}  // namespace npupipe::cli
