// `npupipe sim`: a pipeline of one simulator, which saves its capture.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "run.hpp"

namespace npupipe::cli {

struct SimArguments {
    std::filesystem::path output;
    std::map<std::string, std::string> options;  ///< of device_sim, each given by the flag of its name
};

Status simulate(const SimArguments& arguments, const RunFlags& flags);

}  // namespace npupipe::cli
