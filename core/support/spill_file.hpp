// A temporary file for what does not fit in memory. It has no name, so nothing is left behind, however the run ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <utility>

namespace npupipe {

/// The file is made at the first `append`. Every failure is a std::system_error that names the folder.
class SpillFile {
public:
    /// Without a folder, it lies in the one that TMPDIR names.
    SpillFile() = default;
    explicit SpillFile(std::filesystem::path folder) : folder_{std::move(folder)} {}
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile() { clear(); }

    /// Returns where the bytes now lie.
    std::uint64_t append(const void* data, std::size_t size);
    /// The bytes must have been appended.
    void read(std::uint64_t offset, void* into, std::size_t size) const;
    /// Gives its room back to the file system.
    void clear();

    std::uint64_t size() const { return size_; }
    /// Something must have been appended.
    int descriptor() const { return descriptor_; }

private:
    std::filesystem::path folder() const;
    [[noreturn]] void fail(int error) const;

    std::filesystem::path folder_;
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
};

}  // namespace npupipe
