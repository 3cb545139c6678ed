// Pairs the operators of two runs, and tells a change from noise.
#pragma once

#include <npupipe/diff.hpp>

namespace npupipe::actors {

/// Each of `pairs` is "X=Y". Throws UsageError if one does not name an operator of each run.
Comparison compare_runs(RunFigures before, RunFigures after, const std::vector<std::string>& pairs,
                        std::optional<double> fail_over);

}  // namespace npupipe::actors
