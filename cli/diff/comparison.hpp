// Pairs the operators of two runs, and tells a change from noise.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diff/run_summary.hpp"

namespace npupipe::cli {

enum class Outcome : std::uint8_t { slower, faster, within_spread, added, vanished };

struct Change {
    const OperatorFigures* before;  ///< null for a new operator
    const OperatorFigures* after;   ///< null for one that has vanished
    Outcome outcome;
    std::optional<double> percent;  ///< of the median, or else of the quartiles if they decided
    /// In ns: the change of the median times the later run's calls. Without a clear one, the change of the total.
    double impact;
    bool is_regression = false;
};

/// It points into the two summaries.
struct Comparison {
    const RunSummary& before;
    const RunSummary& after;
    std::optional<double> fail_over;
    std::vector<Change> changes;  ///< by falling impact, with those within the spread last
    std::vector<std::string> warnings;

    std::size_t regressions() const;
};

/// Each of `pairs` is "X=Y". Throws UsageError if one does not name an operator of each run.
Comparison compare(const RunSummary& before, const RunSummary& after, const std::vector<std::string>& pairs,
                   std::optional<double> fail_over);

}  // namespace npupipe::cli
