#include "profiles/search.hpp"

#include <fmt/format.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <set>

#include "capture/folder.hpp"
#include "results/manifest.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

/// The bytes in data/ are many, so only their sizes count.
std::string identity_of(const FoundProfile& profile) {
    const fs::path real = fs::canonical(profile.path);
    std::vector<std::string> facts{real.filename()};
    for (const fs::path& file : profile.files()) {
        std::error_code unreadable;  // the export will say so
        const bool is_data = file.parent_path().filename() == "data";
        facts.push_back(fmt::format("{} {} {}", file.lexically_relative(real).string(), fs::file_size(file, unreadable),
                                    is_data ? 0 : core::fingerprint_of(file).value_or(core::Fingerprint{}).crc32));
    }
    return hash_of(facts);
}

std::optional<std::uint32_t> rank_of(const FoundProfile& profile) try {
    return actors::CaptureFolder{profile.path}.info()->rank;
} catch (const std::runtime_error&) {
    return std::nullopt;  // the export will say what is wrong
}

}  // namespace

std::vector<fs::path> files_below(const fs::path& path) {
    constexpr int deepest_data = 3;
    std::error_code unreadable;  // the export will say so
    if (fs::is_regular_file(path, unreadable)) return {path};
    std::vector<fs::path> files;
    const auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry{path, options, unreadable}, end; entry != end; ++entry) {
        if (entry.depth() == deepest_data) entry.disable_recursion_pending();
        if (entry->is_regular_file(unreadable)) files.push_back(entry->path());
    }
    std::sort(files.begin(), files.end());
    return files;
}

std::string hash_of(const std::vector<std::string>& facts) {
    return fmt::format("{:016x}", std::hash<std::string>{}(fmt::to_string(fmt::join(facts, "\n"))));
}

std::vector<fs::path> FoundProfile::files() const {
    const fs::path real = fs::canonical(path);
    std::vector<fs::path> found = files_below(real);
    if (form != Form::capture) return found;
    // What torch_npu leaves beside a capture.
    for (fs::path& file : files_below(real.parent_path() / "FRAMEWORK")) found.push_back(std::move(file));
    std::error_code unlisted;
    for (const fs::path& beside : fs::directory_iterator{real.parent_path(), unlisted}) {
        if (beside.filename().native().starts_with("profiler_info")) found.push_back(beside);
    }
    std::sort(found.begin(), found.end());
    return found;
}

Config& FoundProfile::add_reading(Config& config, const Settings& pmu) const {
    if (form == Form::ge_dump) return config.add_source("dump", "ge_dump", {{"path", path}});
    return config.add_source("host", "task_track", {{"path", path}})
        .add_source("device", "soc_log", {{"path", path}})
        .add_decoding({"host", "device"}, pmu);
}

ProfileSearch::ProfileSearch(const std::vector<fs::path>& inputs) {
    if (inputs.empty()) throw UsageError{"no input was given"};
    for (const fs::path& input : inputs) add(input);
    std::set<fs::path> seen;
    std::erase_if(profiles, [&](const FoundProfile& each) { return !seen.insert(fs::canonical(each.path)).second; });
}

/// The captures or, where there is none, PyPTO's folders. The source of dumps tells whether a file is one.
void ProfileSearch::add(const fs::path& input) {
    std::error_code unreachable;  // the search for captures will say so
    if (fs::exists(input, unreachable) && !fs::is_directory(input, unreachable))
        return profiles.push_back({FoundProfile::Form::ge_dump, input});
    std::vector<fs::path> with_cores = find_pypto_folders(input);
    try {
        for (const fs::path& capture : find_captures(input))
            profiles.push_back({FoundProfile::Form::capture, capture, std::erase(with_cores, capture) > 0});
        if (!with_cores.empty())
            notes.push_back(with_cores.front().string() + " is PyPTO's output, and no capture; export it by itself");
    } catch (const StartError& error) {
        if (with_cores.empty()) problem_ = error.what();
        for (const fs::path& folder : with_cores) profiles.push_back({FoundProfile::Form::pypto, folder, true});
    }
}

void ProfileSearch::require_profiles() const {
    if (!problem_.empty()) throw StartError{problem_};
}

}  // namespace npupipe::api

std::vector<npupipe::ProfileInfo> npupipe::find_profiles(const std::vector<std::filesystem::path>& inputs) {
    std::vector<ProfileInfo> found;
    for (const api::FoundProfile& profile : api::ProfileSearch{inputs}.profiles)
        found.push_back({profile.path, api::identity_of(profile), api::rank_of(profile)});
    return found;
}
