// `npupipe analyse` as a function: the job of torch_npu's analyse(). Its messages name an option by its flag.
#pragma once

#include <npupipe/errors.hpp>
#include <npupipe/report.hpp>
#include <npupipe/run_options.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace npupipe {

/// What became of one folder that torch_npu's profiler wrote.
struct AnalysedFolder {
    /// Only `analysed` changes ASCEND_PROFILER_OUTPUT. In each other state an earlier output is still there.
    enum class State : std::uint8_t {
        not_begun,
        analysed,
        unsupported,  ///< it holds data that torch_npu exports and npupipe does not, so torch_npu's parser is needed
        interrupted,
        failed,
    };

    std::filesystem::path folder;   ///< such as worker_1_20260101_ascend_pt
    std::filesystem::path output;   ///< its ASCEND_PROFILER_OUTPUT
    std::filesystem::path results;  ///< its folder `npupipe`, with the report and the summary
    State state = State::not_begun;
    Report report;  ///< `errors` says why it failed, or what is not supported

    bool succeeded() const { return state == State::analysed; }
};

struct AnalyseOptions {
    std::vector<std::filesystem::path> folders;  ///< folders of torch_npu's profiler, and folders above them
    /// "text", "db" or both. If it is empty, each folder gets what torch_npu would write by its profiler_info.json.
    std::vector<std::string> types;
    unsigned memory_mib = 2048;  ///< for all the folders that are analysed side by side
    /// `console` prints the findings: of each folder, or of all ranks together. `stats_files` must be empty.
    RunOptions run;
    /// With several folders: one more of `total` has ended. It is called like the other callbacks.
    std::function<void(const AnalysedFolder& folder, std::size_t ended, std::size_t total)> on_folder;
};

struct AnalyseResult {
    std::vector<AnalysedFolder> folders;  ///< at least one
    /// With one folder it is that folder's report. With several it has an error if one of them was not analysed.
    Report report;

    bool succeeded() const { return report.succeeded(); }
};

/// Writes ASCEND_PROFILER_OUTPUT into each *_ascend_pt folder at or below `options.folders`.
/// Throws UsageError for bad options, and StartError if there is no such folder. It has then changed nothing.
/// What goes wrong with one folder is in that folder's result, and does not stop the others.
NPUPIPE_EXPORT AnalyseResult analyse(const AnalyseOptions& options);

}  // namespace npupipe
