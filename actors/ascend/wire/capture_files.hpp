// The kinds of file that a capture is written to. A failure throws std::system_error, naming the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string_view>

namespace npupipe::wire {

class OutputFile {
public:
    /// Creates its folders too.
    explicit OutputFile(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }

    void write(std::string_view bytes);
    void flush();
    void close();

    /// Closes it, and says so in a .done file as the vendor's collector does.
    void close_and_mark();

private:
    void check() const;

    std::filesystem::path path_;
    std::ofstream stream_;
    std::uint64_t size_ = 0;
};

/// A channel's numbered slices.
class SlicedFile {
public:
    /// About 2 MiB, and a multiple of every fixed record's size: a host slice ends between two records.
    static constexpr std::uint64_t usual_size = (2 << 20) / 11520 * std::uint64_t{11520};

    /// `next_size` says how long each new slice may grow.
    SlicedFile(std::filesystem::path stem, std::function<std::uint64_t()> next_size)
        : stem_{std::move(stem)}, next_size_{std::move(next_size)} {}

    void write(std::string_view bytes);

    void flush();
    /// Closes the open slice, and leaves the next number out.
    void skip();

    /// The open slice of a killed run gets no marker.
    void close(bool killed);

private:
    std::filesystem::path stem_;
    std::function<std::uint64_t()> next_size_;
    std::optional<OutputFile> slice_;
    std::uint64_t room_ = 0;
    unsigned slices_ = 0;
};

}  // namespace npupipe::wire
