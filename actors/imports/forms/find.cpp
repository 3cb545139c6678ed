#include "forms/find.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "forms/series.hpp"
#include "results/manifest.hpp"
#include "tables/settings.hpp"

namespace npupipe::imports {
namespace {

namespace fs = std::filesystem;

/// In a folder with more files, those beside a given file are looked at only if their names fit its name.
constexpr std::size_t max_unrelated_files = 64;

bool is_vendor_output(const fs::path& folder) {
    return folder.filename() == "ASCEND_PROFILER_OUTPUT" || folder.filename() == "mindstudio_profiler_output";
}

bool is_capture_folder(const fs::path& folder) { return folder.filename().native().starts_with("PROF_"); }

/// The same path, but one that ends in the folder's own name.
fs::path named(const fs::path& folder) {
    const fs::path name = folder.filename();
    if (!name.empty() && name != "." && name != "..") return folder;
    std::error_code error;
    const fs::path whole = fs::canonical(folder.empty() ? "." : folder, error);
    return error ? folder : whole;
}

fs::path parent_of(const fs::path& path) { return named(path.parent_path()); }

std::vector<fs::path> entries_of(const fs::path& folder, fs::file_type type) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry{folder, error}; !error && entry != fs::directory_iterator{};
         entry.increment(error)) {
        std::error_code broken_link;
        const bool is_wanted = entry->status(broken_link).type() == type;
        if (is_wanted && !entry->path().filename().native().starts_with(".")) entries.push_back(entry->path());
    }
    std::sort(entries.begin(), entries.end());
    return entries;
}

/// The files of one folder, or of a few that belong together.
struct Listing {
    std::vector<KnownFile> known;
    std::vector<Unread> unread;

    void add(const fs::path& file) {
        const FileForm form = form_of(file);
        if (form.form == Form::unread) unread.push_back({file, form.what});
        if (form.form < Form::unread) known.push_back({file, form.form});
    }

    void add_folder(const fs::path& folder) {
        for (const fs::path& file : entries_of(folder, fs::file_type::regular)) {
            // msprof repeats parts of its trace in these.
            const std::string name = file.filename();
            const bool is_part =
                name.ends_with(".json") && (name.starts_with("step_trace") || name.starts_with("msprof_tx"));
            if (!is_part) add(file);
        }
    }

    /// torch_npu writes its settings one level above its tables, and msprof writes its own two levels further down.
    void add_settings_above(fs::path folder) {
        while (is_vendor_output(folder) || is_capture_folder(folder)) {
            folder = parent_of(folder);
            for (const fs::path& file : entries_of(folder, fs::file_type::regular)) {
                if (file.filename().native().starts_with("profiler_")) add(file);
            }
        }
    }

    /// An export may have been written into the folder of its input. Its own tables are then no part of that input.
    void drop_own_results(const fs::path& folder, const fs::path& chosen = {}) {
        const std::optional<core::Manifest> manifest = core::read_manifest(folder / core::manifest_name);
        if (!manifest) return;
        Listing others = *this;
        std::erase_if(others.known, [&](const KnownFile& file) {
            return file.path != chosen && file.path.parent_path() == folder &&
                   manifest->files.contains(file.path.filename());
        });
        if (others.has_tasks()) known = others.known;
    }

    bool has_tasks() const {
        return std::any_of(known.begin(), known.end(),
                           [](const KnownFile& file) { return file.form <= Form::kernels; });
    }
};

using Group = std::vector<Series>;

std::size_t count_of(const Group& group, Form form) {
    return std::count_if(group.begin(), group.end(), [&](const Series& series) { return series.form == form; });
}

bool is_one_run(const Group& group) {
    return count_of(group, Form::database) <= 1 && count_of(group, Form::trace) <= 1 &&
           count_of(group, Form::kernels) <= 1 && count_of(group, Form::step_totals) <= 1;
}

/// Of several exports of one capture, the latest is kept.
void drop_earlier_exports(Group& group, const fs::path& chosen) {
    for (std::size_t i = group.size(); i-- > 0;) {
        const Series& series = group[i];
        const fs::path folder = series.first().parent_path();
        const bool is_vendors = is_vendor_output(folder) || is_capture_folder(folder);
        const auto replaces = [&](const Series& other) {
            if (&other == &series || other.form != series.form || series.first() == chosen) return false;
            const bool is_later =
                std::pair{export_time_of(other.first()), &other} > std::pair{export_time_of(series.first()), &series};
            if (!is_later && other.first() != chosen) return false;
            if (series.form != Form::kernels) return is_vendors && series.form <= Form::trace;
            return label_of(other.first()) == label_of(series.first()) && is_same_run(other, series);
        };
        if (std::any_of(group.begin(), group.end(), replaces))
            group.erase(group.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

/// Files of several runs go together if their names do. What is still unclear is read by itself.
std::vector<Group> split_into_runs(const Group& all) {
    const std::size_t others = count_of(all, Form::trace) + count_of(all, Form::kernels);
    std::map<std::string, Group> by_label;
    for (const Series& series : all) by_label[label_of(series.first())].push_back(series);
    const auto is_named_apart = [](const auto& entry) {
        return entry.first.find_first_not_of("0123456789") != std::string::npos &&
               count_of(entry.second, Form::database) + count_of(entry.second, Form::trace) > 0;
    };
    // A database hides the rest, so it must not have been renamed as if it were another run's.
    const bool hides_other_run = count_of(all, Form::database) > 0 && others > 0 && by_label.size() > 1 &&
                                 std::any_of(by_label.begin(), by_label.end(), is_named_apart);
    if (is_one_run(all) && !hides_other_run) return {all};

    std::vector<Group> runs;
    for (const auto& [label, group] : by_label) {
        if (is_one_run(group)) {
            runs.push_back(group);
            continue;
        }
        for (const Series& series : group) {
            if (series.form <= Form::step_totals) runs.push_back({series});
        }
    }
    return runs;
}

std::string name_of(const std::vector<fs::path>& slices) {
    const std::string name = slices.front().filename();
    return slices.size() == 1 ? name : fmt::format("{} and {} more slice(s)", name, slices.size() - 1);
}

/// Leaves out what a richer file makes needless, and says what is left.
std::string choose_evidence(ProfileFiles& parts) {
    if (!parts.step_totals.empty() && !parts.communication.empty()) parts.analysis.clear();
    if (!parts.database.empty()) {
        parts.trace = parts.kernels = parts.memory = {};
        parts.communication.clear();
        return "the database " + parts.database.filename().string();
    }
    if (!parts.trace.empty()) {
        return name_of(parts.trace) + (parts.kernels.empty() ? "" : " joined with " + name_of(parts.kernels));
    }
    if (!parts.kernels.empty()) return name_of(parts.kernels);
    std::vector<std::string> names;
    for (const fs::path& file : {parts.step_totals, parts.communication, parts.analysis}) {
        if (!file.empty()) names.push_back(file.filename());
    }
    if (names.empty()) {
        for (const fs::path& file : parts.memory) names.push_back(file.filename());
    }
    return fmt::format("{}", fmt::join(names, " and "));
}

void set_part(ProfileFiles& parts, const Series& series) {
    if (series.form == Form::database) parts.database = series.first();
    if (series.form == Form::trace) parts.trace = series.files;
    if (series.form == Form::kernels) parts.kernels = series.files;
    if (series.form == Form::step_totals) parts.step_totals = series.first();
    if (series.form == Form::communication) parts.communication = series.first();
    if (series.form == Form::analysis) parts.analysis = series.first();
    if (series.form == Form::info) parts.info = series.first();
    if (series.form == Form::metadata) parts.metadata = series.first();
}

/// Forms that are richer than `richest` are left out.
std::optional<FoundProfile> profile_of(const Group& run, Form richest) {
    FoundProfile profile;
    ProfileFiles& parts = profile.parts;
    const Series* main = nullptr;
    std::map<std::string, const Series*> memory;  // the latest export of each table
    for (const Series& series : run) {
        if (series.form < richest) continue;
        if (series.form <= Form::memory && (main == nullptr || series.form < main->form)) main = &series;
        set_part(parts, series);
        if (series.form == Form::memory)
            memory[fmt::format("{}", fmt::join(header_of(series.first()).keys, ","))] = &series;
    }
    if (main == nullptr) return std::nullopt;
    for (const auto& [keys, series] : memory)
        parts.memory.insert(parts.memory.end(), series->files.begin(), series->files.end());

    profile.folder = profile.path = main->first();
    profile.description = choose_evidence(parts);
    profile.files = {parts.database, parts.step_totals, parts.communication,
                     parts.analysis, parts.info,        parts.metadata};
    for (const std::vector<fs::path>* more : {&parts.trace, &parts.kernels, &parts.memory}) {
        profile.files.insert(profile.files.end(), more->begin(), more->end());
    }
    std::erase(profile.files, fs::path{});
    profile.rank = read_settings(parts.info, parts.metadata).rank;
    return profile;
}

std::vector<Group> runs_of(const Listing& listing, const fs::path& chosen = {}) {
    Group all = series_of(listing.known);
    const auto holds_chosen = [&](const Series& series) {
        return std::count(series.files.begin(), series.files.end(), chosen) > 0;
    };
    const auto own = std::find_if(all.begin(), all.end(), holds_chosen);
    drop_earlier_exports(all, own == all.end() ? fs::path{} : fs::path{own->first()});
    std::vector<Group> runs = split_into_runs(all);
    if (!chosen.empty())
        std::erase_if(runs, [&](const Group& run) { return std::none_of(run.begin(), run.end(), holds_chosen); });
    return runs;
}

}  // namespace

Found find_in_folder(const fs::path& given) {
    const fs::path folder = named(given);
    Found found;
    Listing listing;
    listing.add_folder(folder);
    const std::vector<fs::path> subfolders = entries_of(folder, fs::file_type::directory);
    for (const fs::path& subfolder : subfolders) {
        if (!is_vendor_output(subfolder)) continue;
        listing.add_folder(subfolder);
        found.searched.push_back(subfolder);
    }
    // torch_npu's output is made from msprof's, which then adds nothing.
    if (listing.has_tasks() &&
        std::count(found.searched.begin(), found.searched.end(), folder / "ASCEND_PROFILER_OUTPUT") > 0) {
        std::copy_if(subfolders.begin(), subfolders.end(), std::back_inserter(found.searched), is_capture_folder);
    }
    if (!listing.known.empty()) {
        listing.drop_own_results(folder);
        listing.add_settings_above(folder);
    }

    for (const Group& run : runs_of(listing)) {
        if (std::optional<FoundProfile> profile = profile_of(run, Form::database)) found.profiles.push_back(*profile);
    }
    if (found.profiles.size() == 1)
        found.profiles.front().folder = is_vendor_output(folder) ? parent_of(folder) : folder;
    found.unread = std::move(listing.unread);
    return found;
}

Found find_in_file(const fs::path& file) {
    const FileForm form = form_of(file);
    if (form.form == Form::unknown) return {};
    if (form.form == Form::unread) return {.unread = {{file, form.what}}};
    if (form.form > Form::memory)
        return {.unread = {{file, "the profiler's settings. Give the folder that it lies in"}}};

    const fs::path folder = parent_of(file);
    const fs::path own = folder / file.filename();
    Listing listing{.known = {{own, form.form}}};
    const std::vector<fs::path> beside = entries_of(folder, fs::file_type::regular);
    for (const fs::path& other : beside) {
        if (other != own && (beside.size() <= max_unrelated_files || label_of(other) == label_of(own)))
            listing.add(other);
    }
    listing.drop_own_results(folder, own);
    listing.add_settings_above(folder);

    const std::vector<Group> runs = runs_of(listing, own);
    const Form richest = std::min(form.form, Form::step_totals);
    return {{*profile_of(runs.empty() ? Group{{form.form, {own}}} : runs.front(), richest)}};
}

FoundProfile profile_at(const fs::path& path) {
    std::error_code error;
    const fs::file_type type = fs::status(path, error).type();
    if (error) refuse(path, error.message());
    if (type != fs::file_type::directory && type != fs::file_type::regular)
        refuse(path, "not a regular file or a folder");
    const Found found = type == fs::file_type::directory ? find_in_folder(path) : find_in_file(path);
    if (found.profiles.size() == 1) return found.profiles.front();
    if (found.profiles.size() > 1) {
        refuse(path, fmt::format("holds {} profiles. Give the main file of one, such as {}", found.profiles.size(),
                                 found.profiles.front().path.string()));
    }
    if (found.unread.empty()) refuse(path, "holds no table of kernels, trace or database of a profiler");
    throw std::runtime_error(fmt::format("{} is {}", found.unread.front().path.string(), found.unread.front().what));
}

}  // namespace npupipe::imports
