// Runs a pipeline to its end, for every command that runs one.
#pragma once

#include <npupipe/config.hpp>

#include <filesystem>
#include <vector>

#include "status.hpp"

namespace npupipe::cli {

struct RunFlags {
    unsigned threads = 0;                      ///< 0 leaves it to the library
    std::vector<std::filesystem::path> stats;  ///< each gets the account
    bool strict = false;
};

/// Throws ConfigError, unless it is valid.
void require_valid(const Config& config);

/// Shows progress, drains on a signal, writes the account, and prints the warnings and errors.
/// Throws if the pipeline cannot start.
Status run(const Config& config, const RunFlags& flags);

}  // namespace npupipe::cli
