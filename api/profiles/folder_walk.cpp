#include "profiles/folder_walk.hpp"

#include <algorithm>
#include <set>

#include "capture/find.hpp"
#include "capture/folder.hpp"
#include "profiles/archives.hpp"
#include "profiles/empty_rank.hpp"
#include "profiles/kernel_profiles.hpp"
#include "pypto/pypto_files.hpp"
#include "results/manifest.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;
using Form = FoundProfile::Form;

constexpr const char* torch_output = "ASCEND_PROFILER_OUTPUT";

bool is_vendor_output(const fs::path& folder) {
    return folder.filename() == torch_output || folder.filename() == "mindstudio_profiler_output";
}

/// A capture, as far as its metadata and its list of files tell.
struct RawData {
    explicit RawData(const fs::path& capture) {
        try {
            const actors::CaptureFolder folder{capture};
            info = folder.info();
            const auto is_of_device = [](const auto& each) { return wire::path_of(each.first).starts_with("device_"); };
            if (std::none_of(folder.channels().begin(), folder.channels().end(), is_of_device))
                problem = capture.string() + " has no raw data of a device";
        } catch (const std::runtime_error& error) {
            problem = error.what();
        }
    }

    std::shared_ptr<const actors::CaptureInfo> info;  ///< null if it cannot be read
    std::string problem;                              ///< why an export of it would give no tasks
};

bool is_readable(const fs::path& folder) { return actors::is_capture(folder) && RawData{folder}.problem.empty(); }

/// The names of the files that npupipe wrote into a folder. They are results, and no profile.
std::set<std::string> own_files(const fs::path& folder) try {
    std::set<std::string> names;
    const core::Manifest manifest = core::read_manifest(folder / core::manifest_name).value_or(core::Manifest{});
    for (const auto& file : manifest.files) names.insert(file.first);
    return names;
} catch (const StartError&) {
    return {};
}

class Walk {
public:
    Findings run(const fs::path& folder) {
        visit(folder, 0);
        for (const imports::FoundProfile& loose : loose_) {
            if (!is_of_a_capture(loose)) {
                found_.add(loose);
            } else {
                found_.notes.push_back(
                    loose.path.string() +
                    " is left out, because it seems to be made from raw data that is read; name it to read it too");
            }
        }
        if (found_.profiles.empty()) {
            found_.profiles = of_kernels_;
        } else if (!of_kernels_.empty()) {
            const FoundProfile& first = of_kernels_.front();
            found_.notes.push_back(first.path.string() + " is " + first.description +
                                   ", and no capture; export it by itself");
        }
        if (found_.profiles.empty()) {
            for (const imports::FoundProfile& result : own_results_) found_.add(result);
        }
        if (!captures_.empty()) found_.unread.clear();  // the vendor's lesser tables are usual around a capture
        std::stable_sort(found_.profiles.begin(), found_.profiles.end(),
                         [](const FoundProfile& a, const FoundProfile& b) { return a.path < b.path; });
        return std::move(found_);
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): no deeper than max_folder_depth
    void visit(const fs::path& folder, int depth) {
        if (!visited_.insert(fs::canonical(folder)).second) return;  // a second link to it, or a loop
        if (actors::is_capture(folder)) return add_capture(folder);
        if (const auto kernels = profile_of_kernels(folder)) return of_kernels_.push_back(*kernels);
        std::vector<fs::path> subfolders = list(folder, depth);
        imports::Found exported = imports::find_in_folder(folder);
        const std::size_t earlier = found_.profiles.size() + loose_.size();

        // torch_npu's output is made from the capture beside it.
        const bool has_torch_output = std::count(subfolders.begin(), subfolders.end(), folder / torch_output) > 0;
        if (has_torch_output && std::any_of(subfolders.begin(), subfolders.end(), is_readable)) {
            exported = {.searched = {folder / torch_output}};
        } else if (has_torch_output && !exported.profiles.empty()) {
            for (const fs::path& each : subfolders) {
                if (!actors::is_capture(each)) continue;
                note_fallback(RawData{each});
                exported.searched.push_back(each);
            }
        }
        add_exported(folder, exported, depth);
        for (const fs::path& each : subfolders) {
            const auto is_same = [&](const fs::path& searched) { return searched.filename() == each.filename(); };
            if (depth < max_folder_depth && std::none_of(exported.searched.begin(), exported.searched.end(), is_same))
                visit(each, depth + 1);
        }
        if (found_.profiles.size() + loose_.size() > earlier) return;
        found_.add(exported.unread);
        note_if_rank_without_data(folder, found_);
    }

    /// Returns its subfolders, and keeps its archives.
    std::vector<fs::path> list(const fs::path& folder, int depth) {
        const auto options = depth == 0 ? fs::directory_options::none : fs::directory_options::skip_permission_denied;
        std::vector<fs::directory_entry> entries{fs::directory_iterator{folder, options}, {}};
        std::sort(entries.begin(), entries.end());
        std::vector<fs::path> subfolders;
        for (const fs::directory_entry& entry : entries) {
            const std::string name = entry.path().filename();
            std::error_code broken_link;
            if (name == "__MACOSX" || name.starts_with("._")) continue;
            if (entry.is_directory(broken_link)) subfolders.push_back(entry);
            if (entry.is_regular_file(broken_link) && is_named_as_archive(entry)) found_.archives.push_back(entry);
        }
        return subfolders;
    }

    void add_capture(const fs::path& folder) {
        const RawData raw{folder};
        const bool has_core_tasks = actors::has_core_records(folder);
        if (!raw.problem.empty() && !has_core_tasks) {
            const imports::Found exported = imports::find_in_folder(folder);
            for (const imports::FoundProfile& profile : exported.profiles) found_.add(profile);
            if (!exported.profiles.empty()) return note_fallback(raw);
        }
        found_.profiles.push_back({Form::capture, folder, "the raw capture", has_core_tasks});
        if (raw.info) found_.profiles.back().rank = raw.info->rank;
        captures_.push_back(raw.info);
    }

    void note_fallback(const RawData& raw) {
        found_.notes.push_back("the vendor's output is read in place of the raw data: " + raw.problem);
    }

    void add_exported(const fs::path& folder, imports::Found& exported, int depth) {
        if (exported.profiles.empty() && exported.unread.empty()) return;
        const std::set<std::string> own = own_files(folder);
        // Without a manifest, these two show a folder to be npupipe's.
        const bool is_all_own = own.empty() && fs::exists(folder / "summary.json") && fs::exists(folder / "stats.json");
        if (is_all_own || !own.empty()) exported.unread.clear();
        for (const imports::FoundProfile& profile : exported.profiles) {
            const bool is_in_vendors_folder = is_vendor_output(profile.path.parent_path());
            if (!is_in_vendors_folder && (is_all_own || own.contains(profile.path.filename()))) {
                if (depth == 0) own_results_.push_back(profile);
            } else if (!is_in_vendors_folder && profile.parts.info.empty()) {
                loose_.push_back(profile);
            } else {
                found_.add(profile);
            }
        }
    }

    /// People keep copies of the vendor's files near a capture. Such a file begins while the capture ran.
    bool is_of_a_capture(const imports::FoundProfile& loose) const {
        constexpr std::int64_t slack_ns = 1'000'000'000;
        const std::optional<std::int64_t> start_ns = captures_.empty() ? std::nullopt : imports::first_start_of(loose);
        return std::any_of(captures_.begin(), captures_.end(), [&](const auto& info) {
            return info && start_ns && *start_ns > info->start_ns - slack_ns &&
                   (info->end_ns == 0 || *start_ns < info->end_ns + slack_ns);
        });
    }

    Findings found_;
    std::set<fs::path> visited_;
    std::vector<std::shared_ptr<const actors::CaptureInfo>> captures_;
    std::vector<FoundProfile> of_kernels_;
    std::vector<imports::FoundProfile> loose_;        ///< outside the folders that the vendor writes
    std::vector<imports::FoundProfile> own_results_;  ///< in the folder that was given. They count if nothing else does
};

}  // namespace

void Findings::add(const imports::FoundProfile& exported) {
    profiles.push_back(
        {Form::exported, exported.path, exported.description, false, exported.rank, exported.files, exported.folder});
}

void Findings::add(const std::vector<imports::Unread>& things) {
    for (const imports::Unread& thing : things) unread.push_back(thing.path.string() + " is " + thing.what);
}

Findings walk_folder(const fs::path& folder) { return Walk{}.run(folder); }

fs::path raw_data_beside(const fs::path& exported) {
    const fs::path real = fs::canonical(exported);
    const fs::path output = fs::is_directory(real) ? real : real.parent_path();
    if (!is_vendor_output(output)) return {};
    std::error_code unlisted;
    std::vector<fs::path> candidates{fs::directory_iterator{output.parent_path(), unlisted}, {}};
    candidates.push_back(output.parent_path());
    const auto found = std::find_if(candidates.begin(), candidates.end(), is_readable);
    return found == candidates.end() ? fs::path{} : *found;
}

}  // namespace npupipe::api
