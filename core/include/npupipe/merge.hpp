// `npupipe merge` as a function: the tables and the report of a cluster, from the summaries of its ranks.
#pragma once

#include <npupipe/report.hpp>
#include <npupipe/run_options.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace npupipe {

struct MergeOptions {
    /// Each is a summary.json, the folder of an export, or a folder of those.
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output;
    std::int64_t ranks = 0;  ///< how many the job has at least
    std::string trace;       ///< the ranks to draw in trace.pftrace, such as "0,4-6"
    std::string steps;       ///< the steps to draw; empty for all
    /// Copies each export's summary and account into a subfolder of the output, which has the name of its folder.
    bool collect = false;
    RunOptions run;
};

struct MergeResult {
    Report report;
    std::size_t traced_ranks = 0;

    /// False also if a summary could not be read. The others are then merged all the same.
    bool succeeded() const { return report.succeeded() && !report.lost.contains("summary_unreadable"); }
};

/// Throws UsageError, ConfigError or StartError if it cannot be done, and then leaves the earlier result as it was.
NPUPIPE_EXPORT MergeResult merge(const MergeOptions& options);

}  // namespace npupipe
