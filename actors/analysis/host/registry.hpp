// All the analyses, and the tables that they declare.
#pragma once

#include <functional>

#include "host/analysis.hpp"

namespace npupipe::actors {

/// In the order in which they get each call.
const std::vector<AnalysisType>& analysis_types();

/// The types that run if a user chooses these: the vendor's, the chosen ones, and those that they use.
std::vector<AnalysisType> chosen_analyses(const std::function<bool(std::string_view name)>& is_chosen);

std::vector<TableType> tables_of_analyses();

}  // namespace npupipe::actors
