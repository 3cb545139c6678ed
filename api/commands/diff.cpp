#include <npupipe/diff.hpp>

#include <algorithm>
#include <set>

#include "commands/diff_folder.hpp"
#include "commands/diff_inputs.hpp"
#include "commands/running.hpp"

namespace npupipe {
namespace {

std::ptrdiff_t places_in_common(const api::DiffSide& before, const api::DiffSide& after, bool are_short) {
    const std::vector<std::string> earlier = before.places(are_short);
    const std::vector<std::string> later = after.places(are_short);
    const std::set<std::string> known{earlier.begin(), earlier.end()};
    return std::count_if(later.begin(), later.end(), [&](const std::string& place) { return known.contains(place); });
}

Comparison compare_sides(api::DiffSide& before, api::DiffSide& after, const DiffOptions& options) {
    namespace comparing = actors::comparing;
    if (before.size() == 1 && after.size() == 1) {
        const comparing::Run earlier = before.read(0, options.callbacks);
        return comparing::compare_runs(earlier, after.read(0, options.callbacks), options);
    }
    const std::ptrdiff_t in_common = places_in_common(before, after, false);
    const api::DiffSide& smaller = before.size() < after.size() ? before : after;
    if (smaller.size() == 1 && (in_common == 0 || smaller.places(false).front().empty()))
        (&smaller == &before ? after : before).refuse_several();

    // A tree of profiles is paired with its own export by the names of that export's subfolders.
    const bool are_short = smaller.size() > 1 && places_in_common(before, after, true) > 0 && in_common == 0;
    const auto read = [&](api::DiffSide& side) {
        std::vector<comparing::PlacedRun> runs;
        for (std::string& place : side.places(are_short))
            runs.push_back({side.read(runs.size(), options.callbacks), std::move(place)});
        return runs;
    };
    std::vector<comparing::PlacedRun> earlier = read(before);
    return comparing::compare_many(std::move(earlier), read(after), options);
}

}  // namespace

Comparison diff(const DiffOptions& options) {
    actors::comparing::check_options(options);
    api::ProfileSearch search{options.callbacks};
    return api::with_public_errors(search, [&] {
        api::DiffSide before{options.before, search};
        api::DiffSide after{options.after, search};
        std::optional<api::DiffFolder> folder;
        if (!options.output.empty()) {
            before.check_outside(options.output);
            after.check_outside(options.output);
            std::vector<std::filesystem::path> files = before.files_at_risk();
            for (std::filesystem::path& file : after.files_at_risk()) files.push_back(std::move(file));
            folder.emplace(options, std::move(files));
        }
        Comparison comparison = compare_sides(before, after, options);
        comparison.before.warnings = std::move(before.warnings);
        comparison.after.warnings = std::move(after.warnings);
        if (folder) folder->write(comparison);
        return comparison;
    });
}

}  // namespace npupipe
