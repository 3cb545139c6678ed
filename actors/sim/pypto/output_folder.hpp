// Writes a simulated operator's launches as PyPTO would, with truth.csv beside them.
#pragma once

#include <filesystem>

#include "sim/pypto/scenario.hpp"

namespace npupipe::sim {

/// Throws std::runtime_error, naming the file, if it cannot be written or the folder has PyPTO's files already.
void write_pypto_folder(const std::filesystem::path& folder, const CoreScenario& scenario);

}  // namespace npupipe::sim
