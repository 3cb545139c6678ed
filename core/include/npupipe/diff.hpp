// `npupipe diff` as a function: what changed between two runs. Times are in ns.
#pragma once

#include <npupipe/plugin.h>
#include <npupipe/run_options.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace npupipe {

struct DiffOptions {
    /// Each is a profile, the folder of an export, or its summary.json.
    std::filesystem::path before;
    std::filesystem::path after;
    std::vector<std::string> pairs;   ///< "X=Y" compares the operator X of the first run with Y of the second
    std::optional<double> fail_over;  ///< an operator that is slower by more than this percentage is a regression
    Callbacks callbacks;
};

/// Of one operator, over all devices. A figure for one call is the mean of the devices', weighted by their calls.
struct OperatorFigures {
    std::string name;
    double count = 0;
    double total = 0;
    double median = 0;
    double median_low = 0;
    double median_high = 0;
    double lower_quartile = 0;
    double upper_quartile = 0;
    double cycles = 0;  ///< of one call; 0 if unknown
    std::string verdict;
    std::map<std::string, double> pipes;  ///< ratios, by the vendor's header
};

struct RunFigures {
    std::string path;
    std::map<std::string, std::string> settings;  ///< of the profiler and the chip, in words
    bool is_complete = true;
    std::optional<bool> is_host_bound;  ///< nothing if the run cannot tell
    std::optional<double> busy;         ///< nothing if the run has no timeline
    std::optional<double> idle;
    std::map<std::string, OperatorFigures> operators;
    double unlisted_time = 0;           ///< of the operators that are too many for a summary to list
    std::vector<std::string> warnings;  ///< from reading it
};

struct OperatorChange {
    enum class Outcome : std::uint8_t { slower, faster, within_spread, added, vanished };

    std::optional<OperatorFigures> before;  ///< nothing for a new operator
    std::optional<OperatorFigures> after;   ///< nothing for one that has vanished
    Outcome outcome = Outcome::within_spread;
    std::optional<double> percent;  ///< the change of the median, or of the quartiles if they decided the outcome
    /// The change of the median, times the calls of the second run. If that change is not clear, that of the total.
    double impact = 0;
    bool is_regression = false;
};

/// Such as "within spread".
NPUPIPE_EXPORT const char* name_of(OperatorChange::Outcome outcome);

struct NPUPIPE_EXPORT Comparison {
    RunFigures before;
    RunFigures after;
    std::optional<double> fail_over;
    std::vector<OperatorChange> changes;  ///< the largest impact first, and those within the spread last
    std::vector<std::string> warnings;
    std::vector<std::string> errors;  ///< why `fail_over` could not be checked

    std::size_t regressions() const;
    /// As `npupipe diff --json` prints it.
    std::string to_json() const;
};

/// Throws UsageError for a wrong option, and StartError if a run cannot be read or the call is cancelled.
NPUPIPE_EXPORT Comparison diff(const DiffOptions& options);

}  // namespace npupipe
