// Reads the ranks of a summary.json.
#pragma once

#include <filesystem>
#include <vector>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

/// One for each device. Throws std::runtime_error, naming the file.
std::vector<Rank> read_ranks(const std::filesystem::path& file, core::Names& names);

}  // namespace npupipe::actors::ranks
