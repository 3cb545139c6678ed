// The rows that torch_npu adds to META_DATA.
#pragma once

#include <filesystem>

#include "sqlite/database.hpp"

namespace npupipe::torch_db {

/// Adds this process's settings of CANN and HCCL, and then each member of `file`, which is profiler_metadata.json.
/// An empty path stands for no file. One that cannot be read as a JSON object is a std::runtime_error.
void add_metadata(sqlite::Database& database, const std::filesystem::path& file);

}  // namespace npupipe::torch_db
