#include "results/output_folder.hpp"

#include <fmt/format.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;

constexpr std::array unfinished_suffixes{".partial-journal", ".partial"};

/// Also true for a link that leads nowhere.
bool is_there(const fs::path& path) {
    std::error_code absent;
    return fs::exists(fs::symlink_status(path, absent));
}

bool is_among(const fs::path& file, const std::vector<fs::path>& files) {
    std::error_code absent;
    return is_there(file) && std::any_of(files.begin(), files.end(),
                                         [&](const fs::path& each) { return fs::equivalent(file, each, absent); });
}

/// Whether a subfolder holds the run of this input, or no run at all.
bool holds_only(const fs::path& folder, const fs::path& input) try {
    const std::optional<Manifest> manifest = read_manifest(folder / manifest_name);
    return !manifest || (manifest->inputs == std::vector{input} && manifest->folders.empty());
} catch (const StartError&) {
    return false;
}

void erase_entry(const fs::path& path) {
    std::error_code error;
    fs::remove(path, error);
    if (error) throw std::system_error(error, "cannot remove " + path.string());
}

void move_entry(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error) throw std::system_error(error, "cannot create " + to.string());
}

std::string time_of(const fs::path& file) {
    std::error_code absent;
    const fs::file_time_type time = fs::last_write_time(file, absent);
    return absent ? "" : std::to_string(time.time_since_epoch().count());
}

}  // namespace

void write_text(const fs::path& file, std::string_view text) {
    std::ofstream stream{file, std::ios::binary};
    stream << text;
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

void check_not_read(const fs::path& file, const OutputRules& rules) {
    for (const fs::path& written : {file, partial_of(file)}) {
        if (is_among(written, rules.files_read))
            throw UsageError{written.string() + " is an input, which is only ever read; write somewhere else"};
    }
}

std::optional<Manifest> manifest_in(const fs::path& folder) {
    if (read_manifest(partial_of(folder / manifest_name))) {
        throw StartError{
            fmt::format("{} holds half a result, because a run was stopped while it replaced the files; "
                        "run the command that wrote it again",
                        folder.string())};
    }
    return read_manifest(folder / manifest_name);
}

OutputFolder::Created::Created(const fs::path& folder) {
    if (folder.empty()) throw StartError{"the output folder's name is empty; '.' is the current folder"};
    for (fs::path above = fs::absolute(folder); !is_there(above); above = above.parent_path()) folders.push_back(above);
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw StartError{fmt::format("cannot create the folder {}: {}", folder.string(), error.message())};
}

OutputFolder::Created::~Created() {
    std::error_code not_empty;
    for (const fs::path& folder : folders) fs::remove(folder, not_empty);
}

// NOLINTNEXTLINE(misc-no-recursion): see publish
OutputFolder::OutputFolder(fs::path path, OutputRules rules)
    : created_{path}, lock_{path}, name_{std::move(path)}, path_{fs::absolute(name_)}, rules_{std::move(rules)} {
    rules_.is_in_job ? lock_.unlock() : FolderLock::check_parent(name_);
    if (rules_.shared && rules_.shared->path != name_) rules_.shared.reset();
    const fs::path manifest = rules_.shared ? rules_.shared->manifest : name_ / manifest_name;
    manifest_ = fs::absolute(manifest);
    try {
        earlier_ = read_manifest(manifest).value_or(Manifest{});
        if (earlier_ == Manifest{}) manifest_problem_ = "It is not a manifest of npupipe, or it is damaged. ";
    } catch (const StartError& error) {
        manifest_problem_ = error.what() + std::string{". "};
    }
    if (rules_.shared) read_shared_result();
    if (!lock_.names().contains(std::string{manifest_name})) return;
    if (std::optional<Manifest> prepared = read_manifest(partial_of(manifest))) {
        next_ = std::move(*prepared);
        warnings_ = publish();
    }
}

/// The manifest tells which files were changed, but only as long as the other program has not written the folder again.
void OutputFolder::read_shared_result() {
    const bool is_current = earlier_.stamp == time_of(path_ / rules_.shared->last_file);
    Manifest found{.is_finished = true, .identity = is_current ? earlier_.identity : ""};
    for (const fs::path& file : fs::directory_iterator{path_}) {
        const std::string name = file.filename();
        const std::optional<Fingerprint> now = rules_.shared->is_of_result(name) ? fingerprint_of(file) : std::nullopt;
        if (now) found.files[name] = is_current && earlier_.files.contains(name) ? earlier_.files.at(name) : *now;
    }
    earlier_ = std::move(found);
    manifest_problem_.clear();
}

OutputFolder::~OutputFolder() {
    try {
        if (!has_begun_) lock_.restore();
        if (has_begun_ && !keeps_unfinished_) remove_unfinished();
        const auto is_left = [&](const std::string& name) {
            const std::string folder = name.substr(0, name.find('/'));
            if (folder == name) return is_there(partial_of(path_ / name));
            return !has_published_ && is_there(path_ / folder) && !earlier_.has_folder(folder);
        };
        if (std::none_of(lock_.names().begin(), lock_.names().end(), is_left)) lock_.clear();
    } catch (const std::exception&) {
        return;  // the lock file stays, so the next run cleans up
    }
}

bool OutputFolder::is_foreign(const std::string& name) const {
    return is_there(path_ / name) &&
           (name == manifest_name ? !manifest_problem_.empty() : !earlier_.files.contains(name));
}

bool OutputFolder::is_read(const std::string& name) const { return is_among(path_ / name, rules_.files_read); }

void OutputFolder::refuse_unless_forced(const std::set<std::string>& names, const std::string& remark) const {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
        paths.push_back(name_ / name);
        if (fs::is_directory(fs::symlink_status(path_ / name)))
            throw StartError{paths.back() + " is a folder where a file must go; move it, or write somewhere else"};
    }
    if (paths.empty() || rules_.force) return;
    const bool is_one = paths.size() == 1;
    throw StartError{fmt::format(
        "{0} {1} in the way. {3}npupipe overwrites only the files that {4} lists. Move {2}, write somewhere else, or "
        "allow npupipe to overwrite {2} with --force",
        fmt::join(paths, ", "), is_one ? "is" : "are", is_one ? "it" : "them", remark, manifest_name)};
}

void OutputFolder::expect(const std::set<std::string>& names) {
    std::set<std::string> fresh = names;
    fresh.emplace(manifest_name);
    std::erase_if(fresh, [&](const std::string& name) { return expected_.contains(name); });
    for (const std::string& name : fresh) {
        check_not_read(name_ / name, rules_);
        if (is_foreign(name)) in_the_way_.insert(name);
        for (const char* suffix : unfinished_suffixes) {
            if (is_there(path_ / (name + suffix)) && !lock_.names().contains(name)) in_the_way_.insert(name + suffix);
        }
    }
    const bool has_bad_manifest = in_the_way_.contains(std::string{manifest_name});
    refuse_unless_forced(has_bad_manifest && !rules_.force ? std::set{std::string{manifest_name}} : in_the_way_,
                         has_bad_manifest ? manifest_problem_ : "");
    expected_.merge(fresh);
    reserve(subfolders());
}

void OutputFolder::reserve(const Manifest::Folders& folders) {
    std::set<std::string> entries;
    for (const auto& [name, input] : folders) entries.insert(name + '/' + input.native());
    // A run in a subfolder takes its lock and then reads this list, so one of the two runs always sees the other.
    lock_.add(entries);
    for (const auto& folder : folders) FolderLock::check_free(name_ / folder.first);
}

Manifest::Folders OutputFolder::subfolders() const {
    std::set<std::pair<std::string, fs::path>> listed{earlier_.folders.begin(), earlier_.folders.end()};
    listed.insert(earlier_.earlier_folders.begin(), earlier_.earlier_folders.end());
    for (const std::string& entry : lock_.names()) {
        const std::size_t slash = entry.find('/');
        if (slash != std::string::npos) listed.emplace(entry.substr(0, slash), entry.substr(slash + 1));
    }
    Manifest::Folders own;
    for (const auto& [name, input] : listed) {
        if (is_there(path_ / name) && holds_only(path_ / name, input)) own[name] = input;
    }
    return own;
}

void OutputFolder::remove_unfinished() const {
    for (const std::string& name : lock_.names()) {
        for (const char* suffix : unfinished_suffixes) {
            if (is_plain_name(name) && !is_read(name + suffix)) erase_entry(path_ / (name + suffix));
        }
    }
}

void OutputFolder::begin() {
    lock_.add(expected_);
    if (!std::exchange(has_begun_, true)) remove_unfinished();
}

void OutputFolder::add(const std::string& name) {
    const std::scoped_lock only_one{mutex_};
    if (expected_.contains(name) || !is_plain_name(name)) return;
    expect({name});
    lock_.add({name});
    erase_entry(partial_of(path_ / name));
}

void OutputFolder::prepare(Manifest next, bool keeps_folders, const std::optional<std::set<std::string>>& only) {
    next.files.clear();
    next.spared_files.clear();
    std::set<std::string> overwritten;
    for (const std::string& name : only.value_or(expected_)) {
        if (name == manifest_name) continue;
        const fs::path partial = partial_of(path_ / name);
        if (is_there(partial)) {
            const std::optional<Fingerprint> fingerprint = fingerprint_of(partial);
            if (!fingerprint) throw std::runtime_error("cannot read " + partial.string());
            next.files[name] = *fingerprint;
        }
        if (!is_foreign(name)) continue;
        if (is_there(partial)) {
            overwritten.insert(name);
        } else if (in_the_way_.contains(name)) {
            next.spared_files.insert(name);
        }
    }
    refuse_unless_forced(overwritten);  // one may have come during the run
    for (const auto& [name, fingerprint] : earlier_.files) {
        if (is_read(name)) next.files[name] = fingerprint;
    }
    for (const auto& folder : subfolders()) {
        if (keeps_folders && !next.folders.contains(folder.first)) next.earlier_folders.insert(folder);
    }
    if (rules_.shared) next.stamp = time_of(partial_of(path_ / rules_.shared->last_file));
    next_ = std::move(next);
    write_text(partial_of(manifest_), next_.to_json());
}

void OutputFolder::cancel() const {
    std::error_code absent;
    fs::remove(partial_of(manifest_), absent);
}

// NOLINTNEXTLINE(misc-no-recursion): only into the subfolders of a job
std::vector<std::string> OutputFolder::publish() {
    keeps_unfinished_ = true;
    const std::string last = rules_.shared ? rules_.shared->last_file : "";
    const bool has_last = rules_.shared && is_there(partial_of(path_ / last));
    if (has_last && earlier_.files.contains(last)) remove_file(last, earlier_.files.at(last));
    // All of the earlier result goes first, so that old and new files are never side by side.
    for (const auto& [name, fingerprint] : earlier_.files) {
        if (!next_.files.contains(name) || is_there(partial_of(path_ / name))) remove_file(name, fingerprint);
    }
    std::vector<std::string> renamed;
    for (const std::string& name : next_.spared_files) {
        if (is_there(path_ / name)) renamed.push_back(set_aside(name, ".old"));
    }
    if (!renamed.empty()) {
        warnings_.push_back(fmt::format("files in {} that would look like a part of this result were renamed to {}",
                                        name_.string(), fmt::join(renamed, ", ")));
    }
    for (const auto& folder : subfolders()) {
        if (!next_.has_folder(folder.first)) remove_subfolder(folder.first);
    }
    for (const auto& file : next_.files) {
        const fs::path to = path_ / file.first;
        if (file.first != last && is_there(partial_of(to))) move_entry(partial_of(to), to);
    }
    if (has_last) move_entry(partial_of(path_ / last), path_ / last);
    move_entry(partial_of(manifest_), manifest_);
    earlier_ = std::exchange(next_, {});
    manifest_problem_.clear();
    keeps_unfinished_ = has_published_ = has_begun_;
    return std::exchange(warnings_, {});
}

std::string OutputFolder::set_aside(const std::string& name, const std::string& suffix) const {
    std::string kept = name + suffix;
    for (int number = 2; is_there(path_ / kept); ++number) kept = fmt::format("{}{}{}", name, suffix, number);
    move_entry(path_ / name, path_ / kept);
    return kept;
}

void OutputFolder::remove_file(const std::string& name, const Fingerprint& written) {
    if (!is_there(path_ / name)) return;
    if (fingerprint_of(path_ / name) == written) return erase_entry(path_ / name);
    const std::string kept = set_aside(name, ".changed");
    warnings_.push_back(
        fmt::format("{} was changed after npupipe wrote it, so it was kept as {}", (name_ / name).string(), kept));
}

// NOLINTNEXTLINE(misc-no-recursion): see publish
void OutputFolder::remove_subfolder(const std::string& name) {
    if (!fs::is_directory(fs::symlink_status(path_ / name))) return;
    {
        OutputFolder inner{name_ / name, {.is_in_job = true, .files_read = rules_.files_read}};
        const auto holds_input = [&](const auto& file) { return inner.is_read(file.first); };
        if (std::any_of(inner.earlier_.files.begin(), inner.earlier_.files.end(), holds_input)) return;
        inner.remove_unfinished();
        for (const auto& [file, fingerprint] : inner.earlier_.files) inner.remove_file(file, fingerprint);
        if (inner.manifest_problem_.empty()) erase_entry(inner.path_ / manifest_name);
        warnings_.insert(warnings_.end(), inner.warnings_.begin(), inner.warnings_.end());
    }
    std::error_code has_other_files;
    fs::remove(path_ / name, has_other_files);
}

}  // namespace npupipe::core
