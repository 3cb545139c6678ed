// Runs the standard pipeline of an export, and keeps its tables in memory.
#pragma once

#include <npupipe/export.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loading/frame_sink.hpp"

namespace npupipe::api {

struct LoadedPart {
    std::string name;  ///< of the subfolder that an export would give it
    std::optional<std::uint32_t> rank;
    Frames frames;
};

struct Loaded {
    ExportResult result;  ///< its output folders no longer exist
    /// With several profiles: the tables of their merge. Each other table has the rows of all parts, after the columns
    /// `profile` and `rank`.
    Frames frames;
    std::vector<LoadedPart> parts;  ///< one for each of `result.profiles`, if there are several
};

/// It does not look at `output` and `formats`. Throws as `export_profiles` does. If the result is a failure, it has no
/// frames.
Loaded load(ExportOptions options);

}  // namespace npupipe::api
