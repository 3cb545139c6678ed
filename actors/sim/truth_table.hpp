// Writes true tasks in the spelling of the vendor's task_time.csv.
#pragma once

#include <filesystem>

#include "sim/truth.hpp"
#include "wire/capture_files.hpp"

namespace npupipe::sim {

/// It gets its name when it is finished.
class TruthTable {
public:
    explicit TruthTable(const std::filesystem::path& path);

    /// What the file is called until then.
    static std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".partial"; }

    void add(const TrueTask& task);
    void finish();

private:
    std::filesystem::path path_;
    wire::OutputFile file_;
};

}  // namespace npupipe::sim
