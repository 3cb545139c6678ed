// A profile in any form, and how a pipeline reads it.
#pragma once

#include <npupipe/config.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace npupipe::api {

struct FoundProfile {
    enum class Form : std::uint8_t { capture, exported, pypto, ge_dump };

    Form form;
    std::filesystem::path path;  ///< for its source. It may lie in a scratch folder
    std::string description;     ///< such as "the raw capture"
    bool has_core_tasks = false;
    std::optional<std::uint32_t> rank;
    std::vector<std::filesystem::path> exported_files;

    // These three go through the archive that it came from, if any.
    std::filesystem::path place;    ///< as the user would write it: its folder, or else its main file
    std::filesystem::path input;    ///< absolute. Given as an input, it gives this profile again
    std::filesystem::path archive;  ///< the outermost; empty for none

    /// Whether it is of a device's tasks, and so gets a summary.json.
    bool has_tasks() const { return form == Form::capture || form == Form::exported; }
    /// The files that an export reads, sorted.
    std::vector<std::filesystem::path> files() const;
    /// Those of the user's files that an output could overwrite. An output inside a capture is refused anyway.
    std::vector<std::filesystem::path> files_at_risk() const;
    /// As ProfileInfo::identity.
    std::string identity() const;

    /// Adds the components that read it, apart from its leaf tasks. The last one is called `last_component()`.
    Config& add_reading(Config& config, const Settings& pmu = {}, const Settings& join = {}) const;
    std::string last_component() const { return form == Form::ge_dump ? "dump" : "ops"; }
};

/// The regular files at or below a path, as deep as a capture has data.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& path);

/// A hash of some lines, as text.
std::string hash_of(const std::vector<std::string>& facts);

}  // namespace npupipe::api
