// Reads what `diff` compares from a summary.json.
#pragma once

#include <npupipe/diff.hpp>

namespace npupipe::actors {

/// Throws StartError, naming the file and the cause.
RunFigures read_figures(const std::filesystem::path& summary_file);

}  // namespace npupipe::actors
