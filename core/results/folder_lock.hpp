// The lock file of an output folder. It also lists what runs have begun there, and it stays after a run that did not
// end well. So the next run can tell npupipe's unfinished files from other people's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

namespace npupipe::core {

class FolderLock {
public:
    /// Throws StartError if another run holds the lock, or if the folder cannot be written.
    explicit FolderLock(const std::filesystem::path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    /// Removes the file if it lists nothing.
    ~FolderLock();

    /// Throws StartError if a run that is under way in the folder above has listed this folder.
    static void check_parent(const std::filesystem::path& folder);
    /// Throws StartError if a run is under way in this folder.
    static void check_free(const std::filesystem::path& folder);

    /// Call it before the files are created. A subfolder is listed as its name, a slash and its input.
    void add(const std::set<std::string>& names);
    const std::set<std::string>& names() const { return names_; }
    void clear() { names_.clear(); }
    /// Takes back all that this object has added.
    void restore();

    /// For a subfolder that the lock of its parent lists. A job may have more of those than it can keep files open.
    void unlock();

private:
    std::filesystem::path file_;
    int descriptor_ = -1;
    std::uintmax_t first_size_ = 0;
    std::set<std::string> names_;
};

}  // namespace npupipe::core
