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

/// Copies exports into subfolders of the output, where they wait to be published with the merge.
class Collection {
public:
    Collection(const std::set<fs::path>& originals, const MergeOptions& options, api::Merger& merger) {
        const core::Manifest::Folders folders = read_manifests(originals);
        merger.reserve(folders);
        const std::set<std::string> names{std::string{summary::file_name}, api::account_name};
        for (const auto& [from, manifest] : manifests_) {
            const fs::path to = fs::canonical(options.output) / from.filename();
            summaries.insert(to / summary::file_name);
            if (core::read_manifest(to / core::manifest_name) == manifest && fs::exists(to / summary::file_name))
                continue;  // it was exported right there
            unpublished.insert(to / summary::file_name);
            copies_.try_emplace(from, to, core::OutputRules{options.run.force, true}).first->second.expect(names);
        }
        merger.start();
        for (auto& [from, copy] : copies_) {
            copy.begin();
            for (const std::string& name : names) fs::copy_file(from / name, core::partial_of(copy.path() / name));
        }
        merger.own(folders, false);
    }

    void prepare(core::Outputs::Prepared& prepared) {
        for (auto& [from, copy] : copies_) {
            manifests_[from].stamp.clear();  // the copy lacks the other files
            prepared.push_back(&copy);
            copy.prepare(manifests_[from], false);
        }
    }

    std::set<fs::path> summaries;
    std::set<fs::path> unpublished;

private:
    core::Manifest::Folders read_manifests(const std::set<fs::path>& originals) {
        core::Manifest::Folders folders;
        for (const fs::path& summary : originals) {
            const fs::path from = summary.parent_path();
            const core::Manifest& manifest = manifests_[from] = core::manifest_in(from).value_or(core::Manifest{});
            if (manifest.inputs.size() != 1)
                throw UsageError{"--collect: " + from.string() + " has no manifest of an export; export it again"};
            if (!folders.emplace(from.filename(), manifest.inputs.front()).second)
                throw UsageError{"--collect: two folders are called " + from.filename().string() + "; rename one"};
        }
        return folders;
    }

    std::map<fs::path, core::Manifest> manifests_;  ///< by the folder that is copied
    std::map<fs::path, core::OutputFolder> copies_;
};

}  // namespace

MergeResult merge(const MergeOptions& options) {
    api::ProfileSearch search{options.run.callbacks};
    return api::with_public_errors(search, [&] {
        std::vector<std::string> warnings;
        const std::set<fs::path> summaries = find_summaries(options.inputs, warnings);
        if (options.collect && !options.trace.empty())
            throw UsageError{"--trace does not go with --collect; merge the collected folder again, with --trace"};
        std::error_code absent;
        if (summaries.contains(fs::canonical(options.output, absent) / summary::file_name)) {
            throw UsageError{options.output.string() +
                             " holds one rank's export, whose files the merge would replace; write somewhere else"};
        }
        api::Merger merger{options, {summaries.begin(), summaries.end()}};
        std::optional<Collection> collection;
        if (options.collect) collection.emplace(summaries, options, merger);
        if (!options.collect) merger.adopt(summaries);
        merger.start();
        Report report =
            collection ? merger.run(collection->summaries, collection->unpublished) : merger.run(summaries, {});
        merger.add_trace(report, search);
        report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
        merger.conclude(report, [&](core::Outputs::Prepared& prepared) {
            if (collection) collection->prepare(prepared);
        });
        return MergeResult{report, report.succeeded() ? merger.traced_ranks() : 0};
    });
}

}  // namespace npupipe
