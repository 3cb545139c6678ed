#include <npupipe/diff.hpp>

#include <fmt/core.h>

#include <cmath>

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

RunFigures figures_of_profile(const fs::path& path, const Callbacks& callbacks, std::vector<std::string>& warnings) {
    const api::ProfileSearch search{{path}};
    if (search.profiles.empty()) explain_no_profile(path, warnings);
    search.require_profiles();
    const api::FoundProfile& profile = search.profiles.front();
    if (search.profiles.size() > 1) {
        throw UsageError{fmt::format("{} holds {} captures; give one, such as {}", path.string(),
                                     search.profiles.size(), profile.path.string())};
    }
    if (!profile.has_tasks()) throw UsageError{profile.path.string() + " has no operators to compare"};
    const ScratchFolder scratch;
    Config config;
    profile.add_reading(config)
        .add_transform("totals", "summarize", {profile.last_component()})
        .add_sink("summary", "summary", {profile.last_component(), "totals"}, {{"dir", scratch.path()}});
    for (std::string& warning : api::run_in_scratch(config, 0, callbacks).warnings)
        warnings.push_back(std::move(warning));
    return actors::read_figures(scratch.path() / summary::file_name);
}

RunFigures figures_of(const fs::path& path, const Callbacks& callbacks) {
    std::vector<std::string> warnings;
    const std::optional<fs::path> file = fs::is_directory(path) ? api::own_summary(path, warnings) : path;
    RunFigures run = file ? actors::read_figures(*file) : figures_of_profile(path, callbacks, warnings);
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
    return api::with_public_errors([&] {
        RunFigures before = figures_of(options.before, options.callbacks);
        return actors::compare_runs(std::move(before), figures_of(options.after, options.callbacks), options.pairs,
                                    options.fail_over);
    });
}

}  // namespace npupipe
