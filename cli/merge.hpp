// `npupipe merge`: the tables and the report of a cluster, from its ranks' summaries.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run.hpp"

namespace npupipe::cli {

struct MergeArguments {
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output;
    std::int64_t ranks = 0;  ///< how many the job has at least
    std::string trace;       ///< the ranks to draw, such as "0,4-6"
    std::string steps;       ///< likewise their steps
};

Status merge(const MergeArguments& arguments, RunFlags flags);

}  // namespace npupipe::cli
