// The file beside a finished export that says what it was made from, so that a second run can skip it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "export_jobs.hpp"

namespace npupipe::cli {

class ExportStamp {
public:
    /// Looks at the capture now, so that one which changes during its export is exported again.
    ExportStamp(const Job& job, const ExportArguments& arguments);

    /// Whether nothing was lost, if the job's output is whole and was made from the same files with the same flags.
    std::optional<bool> completeness_if_current() const;
    /// With the summary, so that a failed export leaves nothing to merge.
    void remove() const;
    void write(bool is_complete) const;

private:
    const Job& job_;
    std::string inputs_;
};

/// For an export that leaves none, but may write over one that did.
void remove_stamp(const std::filesystem::path& folder);

/// The capture that the export in a folder was made from. Throws if the folder does not say.
std::filesystem::path exported_capture(const std::filesystem::path& folder);

}  // namespace npupipe::cli
