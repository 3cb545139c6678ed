#include "commands/stored_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "results/output_folder.hpp"
#include "summary/file.hpp"

namespace npupipe::api {

namespace fs = std::filesystem;

std::optional<fs::path> own_summary(const fs::path& folder, std::vector<std::string>& warnings) {
    const std::string name{summary::file_name};
    const std::optional<core::Manifest> manifest = core::manifest_in(folder);
    std::error_code absent;
    if (!fs::exists(folder / name, absent)) return std::nullopt;
    if (manifest && !manifest->files.contains(name)) {
        warnings.push_back((folder / name).string() + " is left out, because the run in that folder did not write it");
        return std::nullopt;
    }
    if (manifest && core::fingerprint_of(fs::canonical(folder / name)) != manifest->files.at(name))
        warnings.push_back((folder / name).string() + " was changed after npupipe wrote it");
    return folder / name;
}

std::vector<fs::path> inner_summaries(const fs::path& folder, std::vector<std::string>& warnings) {
    const core::Manifest manifest = core::manifest_in(folder).value_or(core::Manifest{});
    const core::Manifest::Folders& job = manifest.folders;
    std::vector<fs::path> subfolders{fs::directory_iterator{folder}, {}};
    std::sort(subfolders.begin(), subfolders.end());
    std::vector<fs::path> found;
    for (const fs::path& inner : subfolders) {
        const std::optional<fs::path> summary = own_summary(inner, warnings);
        if (!summary) continue;
        const auto listed = job.find(inner.filename());
        const auto is_of = [&](const fs::path& input) {
            return core::manifest_in(inner).value_or(core::Manifest{}).inputs == std::vector{input};
        };
        const bool is_own = listed != job.end() && is_of(listed->second);
        if (is_own || (job.empty() && !manifest.has_folder(inner.filename()))) {
            found.push_back(*summary);
        } else {
            warnings.push_back(fmt::format("{} is left out, because it is not part of the job in {}; name it to use it",
                                           inner.string(), folder.string()));
        }
    }
    return found;
}

}  // namespace npupipe::api
