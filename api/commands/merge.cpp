#include <npupipe/merge.hpp>

#include "commands/merger.hpp"
#include "commands/running.hpp"
#include "commands/stored_runs.hpp"
#include "summary/file.hpp"

namespace npupipe {
namespace {

namespace fs = std::filesystem;

/// A folder stands for its own summary, or else for those of its subfolders.
std::set<fs::path> find_summaries(const std::vector<fs::path>& inputs, std::vector<std::string>& warnings) {
    if (inputs.empty()) throw UsageError{"no summary was given"};
    std::set<fs::path> found;
    for (const fs::path& input : inputs) {
        std::error_code error;
        const fs::path path = fs::canonical(input, error);
        if (error) throw StartError{"cannot read " + input.string() + ": " + error.message()};
        const std::optional<fs::path> own = fs::is_directory(path) ? api::own_summary(path, warnings) : path;
        const std::vector<fs::path> summaries = own ? std::vector{*own} : api::inner_summaries(path, warnings);
        found.insert(summaries.begin(), summaries.end());
        if (!summaries.empty()) continue;
        throw StartError{input.string() +
                         " has no summary.json, nor has a folder in it; give what `npupipe export` wrote" +
                         (warnings.empty() ? "" : ". " + warnings.back())};
    }
    return found;
}

/// Copies the exports into subfolders of the output. Returns the summaries there.
std::set<fs::path> collect(const std::set<fs::path>& summaries, const MergeOptions& options, api::Merger& merger,
                           std::vector<std::string>& warnings) {
    const std::set<std::string> names{std::string{summary::file_name}, api::account_name};
    std::map<fs::path, core::Manifest> manifests;
    core::Manifest::Folders folders;
    for (const fs::path& summary : summaries) {
        const fs::path from = summary.parent_path();
        const core::Manifest& manifest = manifests[from] = core::manifest_in(from).value_or(core::Manifest{});
        if (manifest.inputs.size() != 1)
            throw UsageError{"--collect: " + from.string() + " has no manifest of an export; export it again"};
        if (!folders.emplace(from.filename(), manifest.inputs.front()).second)
            throw UsageError{"--collect: two folders are called " + from.filename().string() + "; rename one"};
    }
    merger.reserve(folders);
    std::map<fs::path, core::OutputFolder> copies;
    std::set<fs::path> collected;
    for (const auto& [from, manifest] : manifests) {
        const fs::path to = fs::canonical(options.output) / from.filename();
        collected.insert(to / summary::file_name);
        if (core::read_manifest(to / core::manifest_name) == manifest && fs::exists(to / summary::file_name))
            continue;  // it was exported right there
        copies.try_emplace(from, to, core::OutputRules{options.run.force, true}).first->second.expect(names);
    }
    merger.start();
    for (auto& [from, copy] : copies) {
        copy.begin();
        for (const std::string& name : names) fs::copy_file(from / name, core::partial_of(copy.path() / name));
        manifests[from].stamp.clear();
        copy.prepare(manifests[from], false);
    }
    for (auto& copy : copies) {
        for (std::string& warning : copy.second.publish()) warnings.push_back(std::move(warning));
    }
    merger.own(folders, false);
    return collected;
}

}  // namespace

MergeResult merge(const MergeOptions& options) {
    api::ProfileSearch search{options.run.callbacks};
    return api::with_public_errors(search, [&] {
        std::vector<std::string> warnings;
        std::set<fs::path> summaries = find_summaries(options.inputs, warnings);
        std::error_code absent;
        if (summaries.contains(fs::canonical(options.output, absent) / summary::file_name)) {
            throw UsageError{options.output.string() +
                             " holds one rank's export, whose files the merge would replace; write somewhere else"};
        }
        api::Merger merger{options, {summaries.begin(), summaries.end()}};
        if (options.collect) summaries = collect(summaries, options, merger, warnings);
        merger.start();
        Report report = merger.run(summaries);
        merger.add_trace(report, search);
        report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
        merger.conclude(report);
        return MergeResult{report, report.succeeded() ? merger.traced_ranks() : 0};
    });
}

}  // namespace npupipe
