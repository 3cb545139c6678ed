#include "profiles/found_profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/manifest.hpp"

namespace npupipe::api {

namespace fs = std::filesystem;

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
    std::vector<fs::path> found = form == Form::exported ? exported_files : files_below(real);
    for (fs::path& file : found) file = fs::absolute(file).lexically_normal();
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

std::vector<fs::path> FoundProfile::files_at_risk() const {
    if (!archive.empty()) return {archive};
    return form == Form::ge_dump ? std::vector{path} : exported_files;
}

/// The bytes in data/ are many, so only their sizes count. What the vendor's exporter adds to a capture does not.
std::string FoundProfile::identity() const {
    std::vector<std::string> facts{input.filename()};
    for (const fs::path& file : files()) {
        std::error_code unreadable;  // the export will say so
        const bool is_data = file.parent_path().filename() == "data";
        const bool is_raw =
            is_data ? file.extension() != ".complete"
                    : file.filename().native().find("info") != std::string::npos && file.extension() != ".db";
        if (form == Form::capture && !is_raw) continue;
        facts.push_back(fmt::format("{} {} {}", file.filename().string(), fs::file_size(file, unreadable),
                                    is_data ? 0 : core::fingerprint_of(file).value_or(core::Fingerprint{}).crc32));
    }
    std::sort(facts.begin(), facts.end());
    return hash_of(facts);
}

Config& FoundProfile::add_reading(Config& config, const Settings& pmu, const Settings& join) const {
    if (form == Form::ge_dump) return config.add_source("dump", "ge_dump", {{"path", path}});
    if (form == Form::exported)
        return config.add_source("profile", "exported", {{"path", path}}).add_transform("ops", "clock", {"profile"});
    return config.add_source("host", "task_track", {{"path", path}})
        .add_source("device", "soc_log", {{"path", path}})
        .add_transform("tasks", "correlate", {"host", "device"}, join)
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"}, pmu);
}

}  // namespace npupipe::api
