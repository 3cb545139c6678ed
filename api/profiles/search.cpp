#include "profiles/search.hpp"

#include <fmt/core.h>
#include <npupipe/npupipe.hpp>

#include <fstream>
#include <set>

#include "commands/running.hpp"
#include "profiles/folder_walk.hpp"
#include "profiles/kernel_profiles.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

/// Only the source of dumps can tell, since a dump may lie anywhere in a log.
bool is_ge_dump(const fs::path& file) try {
    const Pipeline probe{Config{}
                             .add_source("dump", "ge_dump", {{"path", file}})
                             .add_sink("none", [](Batch<Span> /*spans*/) {}, {"dump"}),
                         1};
    return true;
} catch (const StartError&) {
    return false;
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

/// The first of some sentences stands for all.
std::string first_of(const std::vector<std::string>& sentences) {
    if (sentences.size() == 1) return sentences.front();
    return fmt::format("{} (and {} more file(s) are not read)", sentences.front(), sentences.size() - 1);
}

/// A pattern of the shell may name several files or folders of one run. The richest stands for all.
void drop_repeats(std::vector<FoundProfile>& profiles, bool has_several_inputs) {
    std::set<fs::path> seen;
    for (const FoundProfile& profile : profiles) {
        for (const fs::path& file : profile.exported_files) {
            if (!fs::equivalent(file, profile.path)) seen.insert(fs::canonical(file));
        }
    }
    std::erase_if(profiles, [&](const FoundProfile& each) { return !seen.insert(fs::canonical(each.path)).second; });
    if (!has_several_inputs) return;
    std::set<fs::path> kept;
    for (const FoundProfile& profile : profiles) kept.insert(fs::canonical(profile.path));
    std::erase_if(profiles, [&](const FoundProfile& profile) {
        if (profile.form != FoundProfile::Form::exported) return false;
        const fs::path real = fs::canonical(profile.path);
        if (kept.contains(raw_data_beside(real))) return true;
        if (profile.place != profile.path) return false;  // it is already the richest of its folder
        const imports::Found whole = imports::find_in_folder(real.parent_path());
        return whole.profiles.size() == 1 && whole.profiles[0].path != real && kept.contains(whole.profiles[0].path);
    });
}

}  // namespace

std::vector<FoundProfile> ProfileSearch::find(const std::vector<fs::path>& inputs) {
    if (inputs.empty()) throw UsageError{"no input was given"};
    std::vector<FoundProfile> profiles;
    std::vector<std::string> unread;
    for (const fs::path& input : inputs) {
        const fs::path path = resolve(input);
        Findings found = look_at(path);
        if (found.profiles.empty() && found.unread.empty()) {
            found.unread.push_back(
                fmt::format("{}: no capture or exported profile here or up to {} folders below. Give a PROF_* or "
                            "*_ascend_pt folder, "
                            "a table of kernels, a trace, a database, or an archive of those",
                            input.string(), max_folder_depth));
        }
        if (const fs::path raw = raw_data_beside(path); !raw.empty() && inputs.size() == 1) {
            found.notes.push_back(fmt::format(
                "the parent folder {} has more: it also holds the raw data. Export that folder for the fullest result",
                raw.parent_path().string()));
        }
        append(profiles, found.profiles);
        append(ranks_without_data, found.ranks_without_data);
        append(unread, found.unread);
        for (const std::string& note : found.notes) notes.push_back(shown(note));
    }
    drop_repeats(profiles, inputs.size() > 1);
    for (FoundProfile& profile : profiles) {
        profile.place = shown(profile.place.empty() ? profile.path : profile.place);
        profile.input = archives_.lasting(profile.path);
        profile.archive = archives_.origin(profile.path);
    }
    if (!unread.empty()) (profiles.empty() ? problem : notes.emplace_back()) = shown(first_of(unread));
    return profiles;
}

/// A path may go on through an archive, as job.zip/rank0 does.
fs::path ProfileSearch::resolve(const fs::path& input) {
    std::error_code error;
    fs::path path;
    for (const fs::path& part : input) {
        if (fs::is_regular_file(path, error)) path = archives_.unpack(path).value_or(path);
        path /= part;
    }
    if (!fs::exists(fs::status(path, error))) throw StartError{input.string() + ": " + error.message()};
    return path;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than archives may be nested
Findings ProfileSearch::look_at(const fs::path& path) {
    if (!fs::is_directory(path)) return look_at_file(path);
    Findings found = walk_folder(path);
    if (!found.profiles.empty() && !found.archives.empty()) {
        // It may be the packed copy of what was found, or be large and unrelated.
        found.notes.push_back(
            fmt::format("{} archive(s) beside other profiles are left out, such as {}; name them to read them too",
                        found.archives.size(), found.archives.front().string()));
        return found;
    }
    for (const fs::path& archive : found.archives) {
        const Findings inner = look_at_file(archive);
        append(found.profiles, inner.profiles);
        append(found.notes, inner.notes);
        append(found.ranks_without_data, inner.ranks_without_data);
        append(found.unread, inner.unread);
    }
    return found;
}

// NOLINTNEXTLINE(misc-no-recursion): see look_at
Findings ProfileSearch::look_at_file(const fs::path& file) {
    Findings found;
    if (!fs::is_regular_file(file)) throw StartError{file.string() + ": not a regular file or a folder"};
    if (!std::ifstream{file}) throw StartError{file.string() + ": " + std::generic_category().message(errno)};
    if (const std::optional<FoundProfile> whole = profile_around(file)) {
        found.profiles.push_back(*whole);
        return found;
    }
    const imports::Found exported = imports::find_in_file(file);
    for (const imports::FoundProfile& profile : exported.profiles) found.add(profile);
    found.add(exported.unread);
    if (!found.profiles.empty() || !found.unread.empty()) return found;
    if (const std::optional<fs::path> folder = archives_.unpack(file)) {
        const std::vector<fs::path> members{fs::directory_iterator{*folder}, {}};
        return look_at(members.size() == 1 ? members.front() : *folder);
    }
    if (is_ge_dump(file)) {
        found.profiles.push_back({FoundProfile::Form::ge_dump, file, "the GE dump"});
    } else {
        found.unread.push_back(file.string() +
                               ": not a GE dump, nor a table of kernels, a trace, a database or an archive");
    }
    return found;
}

void ProfileSearch::show(Report& report) const {
    for (std::vector<std::string>* messages : {&report.warnings, &report.errors}) {
        for (std::string& message : *messages) message = shown(message);
    }
}

}  // namespace npupipe::api

std::vector<npupipe::ProfileInfo> npupipe::find_profiles(const std::vector<std::filesystem::path>& inputs) {
    api::ProfileSearch search{Callbacks{}};
    return api::with_public_errors(search, [&] {
        std::vector<ProfileInfo> found;
        for (const api::FoundProfile& profile : search.find(inputs))
            found.push_back({profile.input, profile.identity(), profile.rank});
        return found;
    });
}
