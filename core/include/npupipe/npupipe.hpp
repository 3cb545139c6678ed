// The embedding API: describe a pipeline with a Config, and run it as a Pipeline. Or run a command in one call.
// The library prints nothing, installs no signal handler and never ends the process.
#pragma once

#include <npupipe/analyse.hpp>
#include <npupipe/config.hpp>
#include <npupipe/diff.hpp>
#include <npupipe/errors.hpp>
#include <npupipe/executor.hpp>
#include <npupipe/export.hpp>
#include <npupipe/feed.hpp>
#include <npupipe/merge.hpp>
#include <npupipe/pipeline.hpp>
#include <npupipe/report.hpp>
#include <npupipe/sink.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe {

/// Of the library that is loaded, such as "1.2.3".
NPUPIPE_EXPORT std::string_view version();

/// The reference page of every table and its columns, as Markdown.
NPUPIPE_EXPORT std::string tables_reference();

/// The library to preload into a process, for a `live` source to collect from it.
NPUPIPE_EXPORT std::filesystem::path collector_path();

/// Returns `path` if it is a capture, or else the captures below it, sorted. Throws StartError if there is none.
NPUPIPE_EXPORT std::vector<std::filesystem::path> find_captures(const std::filesystem::path& path);

/// Returns the folders that the `pypto` source can read: PyPTO's output folders, and captures that have its records.
/// There may be none. Throws StartError if `path` is no folder that can be read.
NPUPIPE_EXPORT std::vector<std::filesystem::path> find_pypto_folders(const std::filesystem::path& path);

}  // namespace npupipe
