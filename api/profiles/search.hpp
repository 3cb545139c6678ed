// Finds the profiles at or below the paths that a user gave, and knows how each is read.
#pragma once

#include <npupipe/config.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace npupipe::api {

struct FoundProfile {
    enum class Form : std::uint8_t { capture, pypto, ge_dump };

    Form form;
    std::filesystem::path path;
    bool has_core_tasks = false;

    /// Whether it has tasks of a device, and so gets a summary.json.
    bool has_tasks() const { return form == Form::capture; }
    /// The files that an export reads, sorted.
    std::vector<std::filesystem::path> files() const;
    /// Adds the components that read it, apart from its leaf tasks. The last one is called `last_component()`.
    Config& add_reading(Config& config, const Settings& pmu = {}) const;
    std::string last_component() const { return form == Form::ge_dump ? "dump" : "ops"; }
};

class ProfileSearch {
public:
    /// Throws StartError if an input cannot be read.
    explicit ProfileSearch(const std::vector<std::filesystem::path>& inputs);

    /// Throws StartError, saying why, if an input holds no profile.
    void require_profiles() const;

    std::vector<FoundProfile> profiles;
    std::vector<std::string> notes;

private:
    void add(const std::filesystem::path& input);

    std::string problem_;
};

/// The regular files at or below a path, as deep as a capture has data.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& path);

/// A hash of some lines, as text.
std::string hash_of(const std::vector<std::string>& facts);

}  // namespace npupipe::api
