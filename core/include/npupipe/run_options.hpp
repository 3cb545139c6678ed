// What `export_profiles`, `merge` and `diff` have in common.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace npupipe {

/// Each is optional, and is called only on the thread that made the call.
/// An exception from one stops the work, and then comes out of that call.
struct Callbacks {
    /// Gets the share of the input that has been read, from 0 to 1, about ten times a second.
    std::function<void(double share)> on_progress;
    /// Is asked as often. Once it returns true, the sources stop, and the run ends as interrupted.
    std::function<bool()> is_cancelled;
    /// Gets a remark on the inputs, such as one that is left out.
    std::function<void(const std::string& note)> on_note;
};

struct RunOptions {
    unsigned threads = 0;  ///< 0 means one for each core
    bool force = false;    ///< overwrite files that the manifest of the output folder does not list
    bool console = false;  ///< add the `console` sink, which prints a summary on standard output
    std::vector<std::filesystem::path> stats_files;  ///< each gets a copy of stats.json
    Callbacks callbacks;
};

}  // namespace npupipe
