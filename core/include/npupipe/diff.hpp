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
    /// Each is a profile, the folder of an export, or its summary.json. Or both are folders of several of those.
    std::filesystem::path before;
    std::filesystem::path after;
    std::vector<std::string> pairs;   ///< "X=Y" compares the operator X of the first run with Y of the second
    std::optional<double> fail_over;  ///< the gate fails if the whole, or an operator, is slower by more percent
    Callbacks callbacks;
    /// The unit of work: "step", "call" or "run". Or "N:M", if the first run made N calls and the second made M.
    /// If it is empty, the unit is worked out from the runs.
    std::string unit;
    /// The differences that do not fail the gate: "chip", "devices", "filter", "lost", "missing" and "work".
    std::vector<std::string> allowed;
    std::filesystem::path output;  ///< if it is not empty, a folder for report.html, diff.md and the tables
    bool force = false;            ///< as RunOptions::force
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
    double devices = 1;                   ///< that ran it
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
    std::string input_shapes;            ///< empty unless this is one of another change's `shapes`
    std::vector<OperatorChange> shapes;  ///< the same for each shape of its inputs, if both runs have shapes
};

/// Such as "within spread".
NPUPIPE_EXPORT const char* name_of(OperatorChange::Outcome outcome);

/// What some part of the work added to the time of one unit, in each run.
struct PartChange {
    /// In `WholeChange::parts`: "slower", "faster", "more calls", "fewer calls", "other shapes", "new", "gone", "idle",
    /// "communication" or "other". In `groups`: "block", "layer", "module" or "PyTorch operator".
    std::string kind;
    std::string name;
    double before = 0;
    double after = 0;

    double change() const { return after - before; }
};

/// The mean time of one unit of work in each run, without warm-up and one-off pauses.
struct WholeChange {
    std::string unit;  ///< such as "step", "decode step", "call" or "run"
    double before = 0;
    double after = 0;
    double count_before = 0;  ///< of the units that the mean is taken over
    double count_after = 0;
    std::string outcome;  ///< "slower", "faster", "within spread", or "unclear" if this may be the wrong unit
    std::optional<double> percent;
    bool is_regression = false;
    std::string sentence;            ///< says all of the above
    std::vector<PartChange> parts;   ///< their changes add up to that of the whole. The largest comes first
    std::vector<PartChange> groups;  ///< the same time in other ways, kind by kind
};

/// The peak of one component's memory, in MB. With several devices it is the largest.
struct MemoryChange {
    std::string component;
    std::optional<double> allocated_before;
    std::optional<double> allocated_after;
    std::optional<double> reserved_before;
    std::optional<double> reserved_after;
};

/// In its sentences, text that came from a profile stands between backquotes.
struct NPUPIPE_EXPORT Comparison {
    RunFigures before;
    RunFigures after;
    std::optional<double> fail_over;
    std::vector<OperatorChange> changes;  ///< the largest impact first, and those within the spread last
    std::vector<std::string> warnings;
    std::vector<std::string> errors;  ///< why `fail_over` could not be checked

    std::vector<WholeChange> wholes;
    std::vector<MemoryChange> memory;
    std::vector<std::string> notes;     ///< what was set apart, and whether the runs did the same work
    std::vector<std::string> failures;  ///< every reason why the gate fails, also those of `members`
    /// Of two jobs, a comparison for each rank; this one is then of all ranks. Of two trees, one for each path.
    std::vector<Comparison> members;
    std::string name;  ///< such as "rank 3", "all ranks" or a path; empty for two single runs

    /// Whether the gate passes. Without `fail_over` it always does.
    bool passed() const { return failures.empty() && errors.empty(); }
    /// How many operators exceed `fail_over`. The gate can fail without any: see `passed`.
    std::size_t regressions() const;
    /// As `npupipe diff --json` prints it.
    std::string to_json() const;
    /// As `npupipe diff --markdown` prints it. Each table has at most `top` rows.
    std::string to_markdown(std::size_t top = 20) const;
};

/// Throws UsageError for a wrong option, and StartError if a run cannot be read or the call is cancelled.
NPUPIPE_EXPORT Comparison diff(const DiffOptions& options);

}  // namespace npupipe
