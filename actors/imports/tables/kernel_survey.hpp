// A quick first pass over a table of kernels, for what must be known before its first task is sent.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "staging/staging.hpp"
#include "text/decimal.hpp"

namespace npupipe::imports {

struct KernelSurvey {
    DecimalMark mark = DecimalMark::point;
    bool is_in_order = true;  ///< of start
    /// Why the table's start times cannot be used. Empty if they can.
    std::string timeline_problem;
    Facts facts;  ///< about its tasks
};

/// Throws if the table has no row that can be read.
KernelSurvey survey_kernels(const std::vector<std::filesystem::path>& slices, const Staging& staging);

}  // namespace npupipe::imports
