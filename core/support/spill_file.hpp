// A temporary file for what does not fit in memory. It has no name, so nothing is left behind, however the run ends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace npupipe {

/// The file is made at the first `append`, in the folder that TMPDIR names. A failure throws.
class SpillFile {
public:
    SpillFile() = default;
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile();

    void append(const void* data, std::size_t size);
    /// The bytes must have been appended.
    void read(std::uint64_t offset, void* into, std::size_t size) const;
    std::uint64_t size() const { return size_; }

private:
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
};

}  // namespace npupipe
