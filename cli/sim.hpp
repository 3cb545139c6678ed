// `npupipe sim`: a pipeline of one simulator, which saves its capture.
#pragma once

#include <filesystem>

#include "run.hpp"

namespace npupipe::cli {

struct SimArguments {
    std::filesystem::path output;
    OptionFlags options{"sources.sim"};
    bool pypto = false;
};

Status simulate(const SimArguments& arguments, const RunFlags& flags);

}  // namespace npupipe::cli
