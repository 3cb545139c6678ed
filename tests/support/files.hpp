// Scratch folders, whole-file reads and writes, and the real captures, for tests.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace npupipe::test {

/// A new empty folder, removed with all that it holds.
class TempDir {
public:
    TempDir() {
        std::string pattern = std::filesystem::temp_directory_path() / "npupipe-test-XXXXXX";
        if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
        path_ = pattern;
    }
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream file{path, std::ios::binary};
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

/// Creates the file's folders too, and returns its path.
inline std::filesystem::path write_file(const std::filesystem::path& path, std::string_view text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file{path, std::ios::binary};
    if (!(file << text)) throw std::runtime_error("cannot write " + path.string());
    return path;
}

/// The folder that an environment variable names.
inline std::optional<std::filesystem::path> folder_in(const char* variable) {
    const char* folder = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (folder == nullptr || *folder == '\0') return std::nullopt;
    return folder;
}

/// The folder of real captures, each with raw/ and expected/. Tests skip without it.
inline std::optional<std::filesystem::path> real_captures() { return folder_in("NPUPIPE_TEST_DATA"); }

}  // namespace npupipe::test
