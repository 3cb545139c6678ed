// A folder that holds the result of one run, while the next run writes into it.
//
// The run writes each file as NAME.partial. Its result then replaces the earlier one in two steps. `prepare` writes
// manifest.json.partial, and is the last step that needs room on the disk. `publish` only removes and renames, and it
// can be repeated. So if a kill comes after `prepare`, the next run first finishes the work of `publish`.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/folder_lock.hpp"
#include "results/manifest.hpp"

namespace npupipe::core {

/// A folder that another program writes too. It holds no manifest, since that program and its clients know of none.
struct SharedFolder {
    std::filesystem::path path;
    std::filesystem::path manifest;  ///< in another folder, which must exist by the time of `prepare`
    /// Whether a file of this name is part of a result, whichever program wrote it.
    bool (*is_of_result)(std::string_view name);
    std::string last_file;  ///< it shows that the result is whole, so it is removed first and comes last
};

struct OutputRules {
    bool force = false;                             ///< files that are in the way may be overwritten
    bool is_in_job = false;                         ///< this same export has reserved the folder in the folder above
    std::vector<std::filesystem::path> files_read;  ///< they are never overwritten or removed, even with `force`
    std::optional<SharedFolder> shared;             ///< one of the folders of the run
};

inline std::filesystem::path partial_of(std::filesystem::path file) { return file += ".partial"; }

/// Creates or replaces a file. Throws std::system_error, naming it.
void write_text(const std::filesystem::path& file, std::string_view text);

/// Throws UsageError if writing this file would overwrite one that the run reads.
void check_not_read(const std::filesystem::path& file, const OutputRules& rules);

/// The manifest of a folder, for a command that reads its result. Throws StartError if a kill left half a result.
std::optional<Manifest> manifest_in(const std::filesystem::path& folder);

class OutputFolder {
public:
    /// Creates and locks it. Throws StartError.
    OutputFolder(std::filesystem::path path, OutputRules rules);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    /// Before the run: it may write these files. Throws StartError, naming each file that is in the way.
    void expect(const std::set<std::string>& names);
    /// Before the run: it writes these subfolders, each with an OutputFolder of its own. Throws if one is busy.
    void reserve(const Manifest::Folders& folders);
    /// Removes the files that earlier runs did not finish. From now on the run may create its own.
    void begin();
    /// During the run, from any thread: it may write this file too.
    void add(const std::string& name);
    /// Whether unfinished files stay, if the run ends without a result. At first they do not.
    void keep_unfinished(bool keeps) { keeps_unfinished_ = keeps; }

    /// Completes the manifest with the files that were written, or only with those among `only`.
    /// The subfolders of earlier runs stay if `keeps_folders`.
    void prepare(Manifest next, bool keeps_folders, const std::optional<std::set<std::string>>& only = {});
    /// Takes `prepare` back.
    void cancel() const;
    /// Returns warnings for the user.
    std::vector<std::string> publish();

    const std::filesystem::path& path() const { return path_; }
    const Manifest& earlier() const { return earlier_; }
    /// Whether it holds anything that a failed run must not replace.
    bool has_result() const { return earlier_.is_finished || !in_the_way_.empty(); }

private:
    void read_shared_result();
    bool is_foreign(const std::string& name) const;
    bool is_read(const std::string& name) const;
    void refuse_unless_forced(const std::set<std::string>& names, const std::string& remark = "") const;
    /// Those that runs have written or begun here, unless they now hold a run of another input.
    Manifest::Folders subfolders() const;
    void remove_unfinished() const;
    /// Gives a file a name that is free, and returns that.
    std::string set_aside(const std::string& name, const std::string& suffix) const;
    void remove_file(const std::string& name, const Fingerprint& written);
    void remove_subfolder(const std::string& name);

    /// Removes the folders that it created, if they are empty at the end.
    struct Created {
        explicit Created(const std::filesystem::path& folder);
        Created(const Created&) = delete;
        Created& operator=(const Created&) = delete;
        ~Created();

        std::vector<std::filesystem::path> folders;  ///< the innermost first
    };

    Created created_;
    FolderLock lock_;
    std::filesystem::path name_;  ///< as the user wrote it
    std::filesystem::path path_;  ///< absolute, as the program may change its working directory
    OutputRules rules_;           ///< `shared` is empty unless it is this folder
    std::filesystem::path manifest_;
    Manifest earlier_;
    std::string manifest_problem_;
    Manifest next_;
    std::mutex mutex_;  ///< for `add`
    std::set<std::string> expected_;
    std::set<std::string> in_the_way_;
    std::vector<std::string> warnings_;
    bool has_begun_ = false;
    bool keeps_unfinished_ = false;
    bool has_published_ = false;
};

}  // namespace npupipe::core
