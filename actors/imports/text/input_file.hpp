// Reads a file from its start to its end, and decompresses it if it is gzipped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace npupipe::imports {

/// Throws an error that names the file and the cause.
[[noreturn]] void refuse(const std::filesystem::path& file, std::string_view cause);

class InputFile {
public:
    explicit InputFile(std::filesystem::path path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// Returns less than `size` only at the end.
    std::size_t read(char* into, std::size_t size);
    std::string read(std::size_t size);

    const std::filesystem::path& path() const { return path_; }
    /// How much of the file on disk has been read.
    std::uint64_t position() const;
    bool is_compressed() const { return gzip_ != nullptr; }
    /// Whether the compressed data broke off. What came before that has been returned.
    bool is_broken() const { return is_broken_; }

private:
    std::filesystem::path path_;
    int descriptor_;
    std::unique_ptr<archive, int (*)(archive*)> gzip_;
    bool is_broken_ = false;
};

}  // namespace npupipe::imports
