#include "commands/diff_inputs.hpp"

#include <fmt/core.h>
#include <npupipe/export.hpp>

#include <algorithm>
#include <fstream>
#include <regex>

#include "commands/running.hpp"
#include "commands/stored_runs.hpp"
#include "summary/file.hpp"
#include "support/scratch_folder.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

/// A summary may have been renamed, and a trace is JSON too. A summary begins with its format.
bool is_summary_file(const fs::path& file) {
    if (!fs::is_regular_file(file)) return false;
    std::string head(64, ' ');
    std::ifstream{file, std::ios::binary}.read(head.data(), std::ssize(head));
    return file.filename() == summary::file_name || head.find("\"format\"") != std::string::npos;
}

/// The profilers put a process id and a time into the names of their folders and files.
std::string without_generated_parts(const std::string& name) {
    static const std::regex generated{
        R"(_?PROF_\d+_\d+_\w+|^.*_\d+_\d{14,}_ascend_pt$|_\d{14,}(_ascend_pt)?|^ASCEND_PROFILER_OUTPUT$|)"
        R"(^mindstudio_profiler_output$|(\.(csv|json|db|gz|zst|xz|bz2|tar|tgz|zip))+$)"};
    return std::regex_replace(name, generated, "");
}

}  // namespace

DiffSide::DiffSide(fs::path root, ProfileSearch& search) : root_{std::move(root)}, search_{search} {
    const bool is_folder = fs::is_directory(root_);
    if (is_summary_file(root_)) runs_.push_back({root_, root_});
    const std::optional<core::Manifest> manifest = is_folder ? core::manifest_in(root_) : std::nullopt;
    const bool is_export =
        is_folder && (fs::exists(root_ / summary::file_name) || (manifest && !manifest->folders.empty()));
    if (is_export) find_exports(root_);
    if (runs_.empty()) find_profiles();
    if (runs_.empty() && is_folder && !is_export) find_exports(root_);
    // A summary whose keys were sorted does not begin with its format.
    if (runs_.empty() && root_.extension() == ".json") runs_.push_back({root_, root_});
    if (!runs_.empty()) return;
    if (is_folder && (fs::exists(root_ / account_name) || fs::exists(root_ / "op_summary.csv")))
        throw StartError{root_.string() +
                         " holds tables but no summary.json of theirs; give the capture, or export it again"};
    throw StartError{search_.problem};
}

void DiffSide::find_profiles() {
    const std::vector<FoundProfile> profiles = search_.find({root_});
    for (const FoundProfile& profile : profiles) {
        if (profile.has_tasks()) runs_.push_back({profile.place, {}, profile});
    }
    if (runs_.empty() && !profiles.empty())
        throw UsageError{search_.shown(profiles.front().path) + " has no operators to compare"};
}

void DiffSide::find_exports(const fs::path& folder) {
    std::vector<fs::path> pending{folder};
    while (!pending.empty()) {
        const fs::path next = std::move(pending.back());
        pending.pop_back();
        if (const std::optional<fs::path> own = own_summary(next, warnings)) {
            runs_.push_back({next, *own});
        } else if (const auto manifest = core::manifest_in(next); manifest && !manifest->folders.empty()) {
            for (const fs::path& inner : inner_summaries(next, warnings)) runs_.push_back({inner.parent_path(), inner});
        } else {
            for (const fs::directory_entry& entry : fs::directory_iterator{next}) {
                if (entry.is_directory() && !entry.is_symlink()) pending.push_back(entry);
                if (entry.path().extension() == ".json" && entry.path().filename() != summary::file_name && !manifest &&
                    is_summary_file(entry))
                    runs_.push_back({entry, entry});
            }
        }
    }
    std::sort(runs_.begin(), runs_.end(), [](const Found& a, const Found& b) { return a.path < b.path; });
}

std::vector<std::string> DiffSide::places(bool are_short) const {
    std::vector<fs::path> paths;
    for (const Found& run : runs_) {
        fs::path& path = paths.emplace_back();
        for (const fs::path& part :
             fs::absolute(run.path).lexically_normal().lexically_relative(fs::absolute(root_).lexically_normal())) {
            if (const std::string name = without_generated_parts(part); !name.empty() && name != ".") path /= name;
        }
    }
    if (!are_short) return {paths.begin(), paths.end()};
    for (fs::path& path : paths) path = "/" / path;
    return subfolder_names(paths);
}

void DiffSide::refuse_several() const {
    const Found& first = runs_.front();
    const std::string example = search_.shown(first.profile ? first.profile->path : first.path);
    throw UsageError{
        first.profile
            ? fmt::format("{} holds {} captures, and the other side is one run; give one, such as {}", root_.string(),
                          size(), example)
            : fmt::format("{} has its exports in subfolders, and the other side is one run; give one, such as {}",
                          root_.string(), example)};
}

void DiffSide::check_outside(const fs::path& output) const {
    const std::string real = fs::weakly_canonical(fs::absolute(output)).native() + '/';
    for (const Found& run : runs_) {
        if (!run.profile || run.profile->form != FoundProfile::Form::capture) continue;
        if (!real.starts_with(fs::canonical(run.profile->path).native() + '/')) continue;
        throw UsageError{fmt::format("{} is inside the capture {}, which is only ever read; write somewhere else",
                                     output.string(), run.path.string())};
    }
}

std::vector<fs::path> DiffSide::files_at_risk() const {
    std::vector<fs::path> files;
    for (const Found& run : runs_) {
        for (fs::path& file : run.profile ? run.profile->files_at_risk() : std::vector{run.summary})
            files.push_back(std::move(file));
    }
    return files;
}

actors::comparing::Run DiffSide::read(std::size_t index, const Callbacks& callbacks) {
    if (is_cancelled(callbacks)) throw StartError{"interrupted"};
    const Found& found = runs_[index];
    actors::comparing::Run run;
    if (const std::optional<FoundProfile>& profile = found.profile) {
        const ScratchFolder scratch;
        Config config;
        profile->add_reading(config)
            .add_transform("totals", "summarize", {profile->last_component()})
            .add_sink("summary", "summary", {profile->last_component(), "totals"}, {{"dir", scratch.path()}});
        for (const std::string& warning : run_in_scratch(config, 0, callbacks).warnings)
            warnings.push_back(search_.shown(warning));
        run = actors::comparing::read_run(scratch.path() / summary::file_name);
        if (!run.rank && profile->rank) run.rank = *profile->rank;
    } else {
        run = actors::comparing::read_run(found.summary);
    }
    run.figures.path = size() == 1 ? root_ : found.path;
    return run;
}

}  // namespace npupipe::api
