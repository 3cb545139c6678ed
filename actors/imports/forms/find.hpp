// Finds the exported profiles among a folder's files, and picks the richest evidence for each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace npupipe::imports {

/// The files of one profile. Those that it lacks, or that add nothing to richer ones, are empty.
struct ProfileFiles {
    std::filesystem::path database;
    std::vector<std::filesystem::path> trace;    ///< its slices, in order
    std::vector<std::filesystem::path> kernels;  ///< kernel_details.csv or op_summary.csv: its slices, in order
    std::filesystem::path step_totals;           ///< step_trace_time.csv
    std::filesystem::path communication;         ///< communication.json
    std::filesystem::path analysis;              ///< analysis.db, which holds the same as those two
    std::vector<std::filesystem::path> memory;
    std::filesystem::path info;      ///< profiler_info.json
    std::filesystem::path metadata;  ///< profiler_metadata.json
};

struct FoundProfile {
    /// Where it lies: its *_ascend_pt or PROF_* folder, or its main file if the folder holds other profiles too.
    std::filesystem::path folder;
    /// Its main file. `profile_at` gives the same profile for it.
    std::filesystem::path path;
    std::string description;                   ///< such as "trace_view.json joined with kernel_details.csv"
    std::vector<std::filesystem::path> files;  ///< all that will be read
    std::optional<std::uint32_t> rank;         ///< if profiler_info.json or profiler_metadata.json says it
    ProfileFiles parts;
};

/// An input that is recognised, but that cannot be read as a profile.
struct Unread {
    std::filesystem::path path;
    std::string what;  ///< it can follow the path and "is"
};

struct Found {
    std::vector<FoundProfile> profiles;
    std::vector<Unread> unread;
    std::vector<std::filesystem::path> searched;  ///< subfolders that need no search of their own
};

/// Looks at the files directly in a folder, and at those in the vendor's output folders in it.
Found find_in_folder(const std::filesystem::path& given);

/// Takes this file as the main evidence, with the files beside it that add to it.
/// Both lists are empty if the file is of no form that is known here.
Found find_in_file(const std::filesystem::path& file);

/// The one profile in a file or a folder. Throws if there is none, or more than one, and says why.
FoundProfile profile_at(const std::filesystem::path& path);

/// The time of the first task or event in its files, in ns since the epoch. Nothing if that cannot be read quickly.
std::optional<std::int64_t> first_start_of(const FoundProfile& profile);

}  // namespace npupipe::imports
