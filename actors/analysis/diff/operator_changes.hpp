// Pairs the operators of two runs, shape by shape where there are shapes, and tells a change from noise.
#pragma once

#include "diff/run.hpp"

namespace npupipe::actors::comparing {

/// Each of `pairs` is "X=Y". Throws UsageError if one does not name an operator of each run, unless `skips_absent`.
/// The largest impact comes first. No change is marked as a regression yet.
std::vector<OperatorChange> compare_operators(const Run& before, const Run& after,
                                              const std::vector<std::string>& pairs, bool skips_absent);

}  // namespace npupipe::actors::comparing
