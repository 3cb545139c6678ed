// Runs a pipeline to its end, for every command that runs one.
#pragma once

#include <npupipe/config.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "status.hpp"

namespace npupipe::cli {

struct RunFlags {
    unsigned threads = 0;                      ///< 0 leaves it to the library
    std::vector<std::filesystem::path> stats;  ///< each gets the account
    bool strict = false;
};

/// Options of one component that the user gave as flags.
struct OptionFlags {
    std::string component;                      ///< such as transforms.filter
    std::map<std::string, std::string> values;  ///< by the option's name, which `flag_of` turns into the flag's

    Settings settings() const;
};

/// Such as "--cube-cores" for cube_cores, and "--tasks" for sim.tasks.
std::string flag_of(std::string option);

/// Throws ConfigError, unless it is valid. A problem with one of `flags` names the flag, and not the component.
void require_valid(const Config& config, const std::vector<OptionFlags>& flags = {});

/// Shows progress, drains on a signal, writes the account, and prints the warnings and errors.
/// Throws if the pipeline cannot start.
Status run(const Config& config, const RunFlags& flags);

}  // namespace npupipe::cli
