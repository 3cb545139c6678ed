#include <npupipe/diff.hpp>

#include <fmt/core.h>

#include <cmath>
#include <fstream>

#include "commands/running.hpp"
#include "commands/stored_runs.hpp"
#include "diff/comparison.hpp"
#include "diff/run_figures.hpp"
#include "profiles/search.hpp"
#include "summary/file.hpp"
#include "support/scratch_folder.hpp"

namespace npupipe {
namespace {

namespace fs = std::filesystem;

/// Says so if the folder has only the tables of a run that failed, or many exports.
void explain_no_profile(const fs::path& folder, std::vector<std::string>& warnings) {
    if (const std::vector<fs::path> inner = api::inner_summaries(folder, warnings); !inner.empty()) {
        throw UsageError{fmt::format("{} has its exports in subfolders; give one, such as {}", folder.string(),
                                     inner.front().parent_path().string())};
    }
    if (!fs::exists(folder / api::account_name) && !fs::exists(folder / "op_summary.csv")) return;
    throw StartError{folder.string() +
                     " holds tables but no summary.json of theirs; give the capture, or export it again"};
}

RunFigures figures_of_profile(const fs::path& path, api::ProfileSearch& search, const Callbacks& callbacks,
                              std::vector<std::string>& warnings) {
    const std::vector<api::FoundProfile> profiles = search.find({path});
    if (profiles.empty() && fs::is_directory(path)) explain_no_profile(path, warnings);
    // A summary whose keys were sorted does not begin with its format.
    if (profiles.empty() && path.extension() == ".json") return actors::read_figures(path);
    if (profiles.empty()) throw StartError{search.problem};
    const api::FoundProfile& profile = profiles.front();
    if (profiles.size() > 1) {
        throw UsageError{fmt::format("{} holds {} captures; give one, such as {}", path.string(), profiles.size(),
                                     search.shown(profile.path))};
    }
    if (!profile.has_tasks()) throw UsageError{search.shown(profile.path) + " has no operators to compare"};
    const ScratchFolder scratch;
    Config config;
    profile.add_reading(config)
        .add_transform("totals", "summarize", {profile.last_component()})
        .add_sink("summary", "summary", {profile.last_component(), "totals"}, {{"dir", scratch.path()}});
    for (const std::string& warning : api::run_in_scratch(config, 0, callbacks).warnings)
        warnings.push_back(search.shown(warning));
    return actors::read_figures(scratch.path() / summary::file_name);
}

/// A summary may have been renamed, and a trace is JSON too. A summary begins with its format.
bool is_summary(const fs::path& file) {
    if (!fs::is_regular_file(file)) return false;
    std::string head(64, ' ');
    std::ifstream{file, std::ios::binary}.read(head.data(), std::ssize(head));
    return file.filename() == summary::file_name || head.find("\"format\"") != std::string::npos;
}

RunFigures figures_of(const fs::path& path, api::ProfileSearch& search, const Callbacks& callbacks) {
    std::vector<std::string> warnings;
    const std::optional<fs::path> file = fs::is_directory(path) ? api::own_summary(path, warnings)
                                         : is_summary(path)     ? std::optional{path}
                                                                : std::nullopt;
    RunFigures run = file ? actors::read_figures(*file) : figures_of_profile(path, search, callbacks, warnings);
    run.path = path;
    run.warnings = std::move(warnings);
    return run;
}

}  // namespace

Comparison diff(const DiffOptions& options) {
    if (options.fail_over && !(std::isfinite(*options.fail_over) && *options.fail_over >= 0))
        throw UsageError{"--fail-over takes a percentage of 0 or more, such as 5"};
    for (const std::string& pair : options.pairs) {
        if (pair.find('=') == std::string::npos) throw UsageError{fmt::format("--pair takes X=Y, not '{}'", pair)};
    }
    api::ProfileSearch search{options.callbacks};
    return api::with_public_errors(search, [&] {
        RunFigures before = figures_of(options.before, search, options.callbacks);
        return actors::compare_runs(std::move(before), figures_of(options.after, search, options.callbacks),
                                    options.pairs, options.fail_over);
    });
}

}  // namespace npupipe
