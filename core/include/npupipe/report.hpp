// The account of a run: what went in and out of each component, and what was lost.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace npupipe {

/// Counts, by the name of their reason.
using Reasons = std::map<std::string, std::uint64_t>;

/// One component's records. Once a run has drained, in + created = out + consumed + the sum of dropped.
/// The capture record and loss records are not counted.
struct ComponentReport {
    std::string name;
    std::string type;
    std::uint64_t in = 0;
    std::uint64_t created = 0;
    std::uint64_t out = 0;
    std::uint64_t consumed = 0;  ///< written, or merged into another record
    Reasons dropped;
    Reasons noted;  ///< records that never arrived, or that went out with something missing
};

/// A moment's view of a run, or its final result.
struct NPUPIPE_EXPORT Report {
    std::uint64_t tasks = 0;  ///< the NPU tasks that were put together: task_time.csv's rows
    Reasons lost;
    std::vector<std::string> warnings;  ///< a sentence for each reason of loss or doubt: how many, where, what to do
    std::vector<std::string> errors;    ///< why the run failed, each naming its component
    bool interrupted = false;           ///< a stop came before the end of an input that has one
    double progress = -1;               ///< the share of the input that was read; negative if it has no known end
    std::vector<ComponentReport> components;

    bool succeeded() const { return errors.empty() && !interrupted; }
    bool complete() const { return lost.empty(); }
    std::string to_json() const;
};

}  // namespace npupipe
