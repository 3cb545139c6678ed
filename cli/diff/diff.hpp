// `npupipe diff`: what changed between two runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "status.hpp"

namespace npupipe::cli {

struct DiffArguments {
    std::filesystem::path before;
    std::filesystem::path after;
    std::vector<std::string> pairs;   ///< each "X=Y"
    std::optional<double> fail_over;  ///< percent
    int top = 20;
    bool json = false;
};

Status diff(const DiffArguments& arguments);

}  // namespace npupipe::cli
