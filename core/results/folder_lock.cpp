#include "results/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "results/manifest.hpp"

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_name = ".npupipe.lock";

[[noreturn]] void refuse_as_busy(const fs::path& folder) {
    throw StartError{fmt::format(
        "{} is in use by another run of npupipe; wait until that run ends, or write somewhere else", folder.string())};
}

[[noreturn]] void refuse_as_unwritable(const fs::path& folder, int cause) {
    throw StartError{
        fmt::format("cannot write to the folder {}: {}", folder.string(), std::generic_category().message(cause))};
}

/// A file system without locks gives other errors. Then runs are not kept apart.
bool is_held(int descriptor, int mode) { return ::flock(descriptor, mode | LOCK_NB) != 0 && errno == EWOULDBLOCK; }

bool is_busy(const fs::path& folder) {
    const int descriptor = ::open((folder / lock_name).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) return false;
    const bool result = is_held(descriptor, LOCK_SH);
    ::close(descriptor);
    return result;
}

std::set<std::string> names_in(const fs::path& file) {
    std::set<std::string> names;
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) return names;
    std::ifstream stream{file};
    for (std::string line; std::getline(stream, line);) {
        const std::string name = unescape(line);
        if (is_plain_name(name.substr(0, name.find('/')))) names.insert(name);
    }
    return names;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder) : file_{fs::absolute(folder / lock_name)} {
    while (true) {
        descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor_ < 0) refuse_as_unwritable(folder, errno);
        const bool is_taken = is_held(descriptor_, LOCK_EX);
        struct stat opened {};
        struct stat named {};
        // The run before may have removed the file, after it was opened here and before it was locked.
        const bool is_current =
            ::fstat(descriptor_, &opened) == 0 && ::stat(file_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
        first_size_ = opened.st_size;
        if (!is_taken && is_current) break;
        ::close(descriptor_);
        if (is_taken) refuse_as_busy(folder);
    }
    names_ = names_in(file_);
}

FolderLock::~FolderLock() {
    if (names_.empty()) ::unlink(file_.c_str());
    unlock();
}

void FolderLock::check_parent(const fs::path& folder) {
    const fs::path real = fs::canonical(folder);
    const std::set<std::string> names = names_in(real.parent_path() / lock_name);
    const auto is_this = [&](const std::string& name) { return name.starts_with(real.filename().native() + '/'); };
    if (std::any_of(names.begin(), names.end(), is_this) && is_busy(real.parent_path())) refuse_as_busy(folder);
}

void FolderLock::check_free(const fs::path& folder) {
    if (is_busy(folder)) refuse_as_busy(folder);
}

void FolderLock::add(const std::set<std::string>& names) {
    std::string lines;
    for (const std::string& name : names) {
        // The line break comes first, so that a line which a full disk has cut cannot spoil the next.
        if (!names_.contains(name)) lines += '\n' + escape(name);
    }
    if (lines.empty()) return;
    std::ofstream stream{file_, std::ios::app};
    stream << lines;
    stream.close();
    if (!stream) refuse_as_unwritable(file_.parent_path(), errno);
    names_.insert(names.begin(), names.end());
}

void FolderLock::restore() {
    fs::resize_file(file_, first_size_);
    names_ = names_in(file_);
}

void FolderLock::unlock() {
    if (descriptor_ < 0) return;
    ::flock(descriptor_, LOCK_UN);  // closing is not enough if the program has forked
    ::close(std::exchange(descriptor_, -1));
}

}  // namespace npupipe::core
