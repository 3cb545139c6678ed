// The folder of a merge, from locking it to publishing the cluster's tables. An export of a job ends in one too.
#pragma once

#include <npupipe/merge.hpp>

#include <filesystem>
#include <memory>
#include <set>

#include "commands/merged_trace.hpp"
#include "results/outputs.hpp"

namespace npupipe::api {

class Merger {
public:
    /// Locks the folder, and checks that nothing is in the way. It does not look at `options.inputs`.
    Merger(MergeOptions options, std::vector<std::filesystem::path> files_read);

    /// The caller is going to write these subfolders.
    void reserve(const core::Manifest::Folders& folders) { folder_->reserve(folders); }
    /// Whether the folder holds the result of other inputs than these.
    bool holds_other_inputs(const core::Manifest::Folders& folders) const;
    /// The checks are over, and the work begins.
    void start() { outputs_.begin(); }
    /// These subfolders are part of the result. Those of earlier runs are removed, unless `keeps_others`.
    void own(const core::Manifest::Folders& folders, bool keeps_others);

    /// For a merge that writes no subfolder: those that hold one of the summaries stay part of the result. If no
    /// summary lies in the folder at all, the subfolders are of another job, and are removed.
    void adopt(const std::set<std::filesystem::path>& summaries);

    /// The job has this rank, although there is no summary of it.
    void expect_rank(std::uint32_t rank);

    /// The paths must be canonical. Those in `unpublished` are still called NAME.partial.
    Report run(const std::set<std::filesystem::path>& summaries, const std::set<std::filesystem::path>& unpublished);
    /// Draws the ranks that the options ask for, if any. It finds their profiles with `search`.
    void add_trace(Report& report, ProfileSearch& search);
    void conclude(Report& report, const std::function<void(core::Outputs::Prepared&)>& prepare_subfolders);
    std::size_t traced_ranks() const { return trace_ ? trace_->rank_count() : 0; }

private:
    Config pipeline() const;

    MergeOptions options_;
    std::shared_ptr<MergedTrace> trace_;
    core::Outputs outputs_;
    core::OutputFolder* folder_;
};

}  // namespace npupipe::api
