// Exports many captures side by side, skips those that are done, and merges their summaries.
#pragma once

#include <vector>

#include "export_jobs.hpp"

namespace npupipe::cli {

/// What an export is taken to need. That is twice its bound, for the allocator's arenas and a sink's own threads.
inline constexpr unsigned mib_of_export = 128;

Status export_many(const std::vector<Job>& jobs, const ExportArguments& arguments, const RunFlags& flags);

}  // namespace npupipe::cli
