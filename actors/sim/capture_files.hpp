// The kinds of file that a simulated capture is written to. A failure throws std::system_error, naming the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string_view>

#include "sim/truth.hpp"

namespace npupipe::sim {

class OutputFile {
public:
    /// Creates its folders too.
    explicit OutputFile(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }

    void write(std::string_view bytes);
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
    /// `next_size` says how long each new slice may grow.
    SlicedFile(std::filesystem::path stem, std::function<std::uint64_t()> next_size)
        : stem_{std::move(stem)}, next_size_{std::move(next_size)} {}

    void write(std::string_view bytes);

    /// The open slice of a killed run gets no marker.
    void close(bool killed);

private:
    std::filesystem::path stem_;
    std::function<std::uint64_t()> next_size_;
    std::optional<OutputFile> slice_;
    std::uint64_t room_ = 0;
    unsigned slices_ = 0;
};

/// True tasks in the spelling of the vendor's task_time.csv. It gets its name when it is finished.
class TruthTable {
public:
    explicit TruthTable(const std::filesystem::path& path);

    /// What the file is called until then.
    static std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".partial"; }

    void add(const TrueTask& task);
    void finish();

private:
    std::filesystem::path path_;
    OutputFile file_;
};

}  // namespace npupipe::sim
