// Finds the profiles in the paths that a user gave: files, folders at any level, archives, and paths through archives.
#pragma once

#include <npupipe/report.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "profiles/archives.hpp"
#include "profiles/found_profile.hpp"

namespace npupipe::api {

struct Findings;

/// The profiles from archives last as long as this object. Its functions throw StartError if an input cannot be read.
class ProfileSearch {
public:
    explicit ProfileSearch(const Callbacks& callbacks) : archives_{callbacks} {}

    /// Each profile comes once. There may be none, and then `problem` says why.
    std::vector<FoundProfile> find(const std::vector<std::filesystem::path>& inputs);

    /// Takes the scratch folder out of a message, or out of the messages of a report.
    std::string shown(const std::string& text) const { return archives_.shown(text); }
    void show(Report& report) const;

    std::vector<std::string> notes;
    std::vector<std::uint32_t> ranks_without_data;  ///< whose folders were found
    std::string problem;

private:
    std::filesystem::path resolve(const std::filesystem::path& input);
    Findings look_at(const std::filesystem::path& path);
    Findings look_at_file(const std::filesystem::path& file);

    Archives archives_;
};

}  // namespace npupipe::api
