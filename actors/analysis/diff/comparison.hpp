// Compares two runs, two jobs or two trees of runs, and decides whether the gate passes.
#pragma once

#include <npupipe/diff.hpp>

#include "diff/run.hpp"

namespace npupipe::actors::comparing {

/// Throws UsageError if an option can never be right.
void check_options(const DiffOptions& options);

enum class Place : std::uint8_t { alone, in_tree, in_job, whole_job };

/// Throws UsageError if an option names an operator or a unit that the runs lack.
Comparison compare_runs(const Run& before, const Run& after, const DiffOptions& options, Place place = Place::alone);

/// Warns of a difference. With a gate it is also a failure, unless the options allow it.
void add_difference(const std::string& text, std::string_view allowance, const DiffOptions& options,
                    Comparison& comparison);

/// One of several runs in a folder.
struct PlacedRun {
    Run run;
    std::string place;  ///< its path below that folder, without the parts that change from one run to the next
};

/// Pairs ranks by their numbers, and other runs by their places. Throws UsageError if none is paired.
Comparison compare_many(std::vector<PlacedRun> before, std::vector<PlacedRun> after, const DiffOptions& options);

}  // namespace npupipe::actors::comparing
