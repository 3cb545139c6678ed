// Finds what `export` is to read, and where each result goes.
#pragma once

#include <filesystem>
#include <vector>

#include "export.hpp"

namespace npupipe::cli {

struct Job {
    std::filesystem::path capture;  ///< or PyPTO's output folder
    std::filesystem::path output;
    bool has_tasks = true;
    bool has_core_tasks = false;
    Config config;
};

/// At least one, each still without its `config`. Throws if an output, or one of `stats`, lies inside a capture.
std::vector<Job> plan_jobs(const ExportArguments& arguments, const std::vector<std::filesystem::path>& stats);

}  // namespace npupipe::cli
