// A buffered file that a sink writes as NAME.partial. npupipe gives it its final name when the run has succeeded.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "output/buffer.hpp"

namespace npupipe::output {

/// Every failure is a std::runtime_error that names the file and the cause.
class File {
public:
    /// Large enough to make the system call cheap, and small enough to stay in the second-level cache.
    static constexpr std::size_t usual_block = 256 << 10;

    /// `path` has the final name. Making a second File for the same path begins the file again.
    explicit File(const std::filesystem::path& path, std::size_t block = usual_block);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    /// As a Buffer's.
    char* room(std::size_t size) { return buffer_.room(size); }
    void commit(const char* end) {
        buffer_.commit(end);
        if (const std::size_t held = buffer_.text().size(); held >= block_) write_held(held - held % block_);
    }
    /// Whole blocks of a long text go to the file without a copy.
    void append(std::string_view text);

    void flush() { write_held(buffer_.text().size()); }
    void close();

private:
    void write_held(std::size_t size);
    void write_out(std::string_view text);

    std::filesystem::path partial_;
    std::size_t block_;  ///< how much it writes at a time
    int descriptor_ = -1;
    Buffer buffer_;
};

}  // namespace npupipe::output
