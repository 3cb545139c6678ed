// The commands that are one call of the library. These functions print what it returns.
#pragma once

#include <npupipe/npupipe.hpp>

#include "run.hpp"

namespace npupipe::cli {

Status export_command(const ExportOptions& options, const RunFlags& flags, bool prints_config);
Status analyse_command(AnalyseOptions options, const RunFlags& flags);
Status merge_command(MergeOptions options, const RunFlags& flags);
enum class DiffStyle : std::uint8_t { text, json, markdown };
Status diff_command(DiffOptions options, DiffStyle style, std::size_t top);

/// Prints a line for each profile: its identity, its rank and its path, with tabs between.
Status find_command(const std::vector<std::filesystem::path>& inputs);
/// Reads paths from standard input, each ended by a zero byte, and prints the name of each one's subfolder.
Status name_command();

}  // namespace npupipe::cli
