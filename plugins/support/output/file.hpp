// A buffered file that a sink writes as NAME.partial. npupipe gives it its final name when the run has succeeded.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

namespace npupipe::output {

/// Every failure is a std::runtime_error that names the file and the cause.
class File {
public:
    /// `path` has the final name. Making a second File for the same path begins the file again.
    explicit File(const std::filesystem::path& path);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    /// Returns room for `size` bytes at the end of the file. Write into it, then pass the end to `commit`.
    /// Asking again, for more, keeps what was written there.
    char* room(std::size_t size) {
        if (used_ + size > buffer_.size()) grow(size);
        return buffer_.data() + used_;
    }
    void commit(const char* end) {
        used_ = end - buffer_.data();
        if (used_ >= block) write_out(used_ - used_ % block);
    }
    /// A long text goes in pieces, so that the buffer need not grow to hold it.
    void append(std::string_view text) {
        for (std::size_t at = 0; at < text.size(); at += block) {
            const std::string_view piece = text.substr(at, block);
            char* out = room(piece.size());
            commit(out + piece.copy(out, piece.size()));
        }
    }

    void flush() { write_out(used_); }
    void close();

private:
    /// Large enough to make the system call cheap, and small enough to stay in the second-level cache.
    static constexpr std::size_t block = 256 << 10;

    void grow(std::size_t room);
    void write_out(std::size_t size);

    std::filesystem::path partial_;
    int descriptor_ = -1;
    std::vector<char> buffer_;
    std::size_t used_ = 0;
};

}  // namespace npupipe::output
