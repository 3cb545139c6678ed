// Finds and reads the runs on one side of a comparison.
#pragma once

#include <npupipe/run_options.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "diff/comparison.hpp"
#include "profiles/search.hpp"

namespace npupipe::api {

class DiffSide {
public:
    /// It finds at least one run, and reads none yet. Throws StartError or UsageError.
    DiffSide(std::filesystem::path root, ProfileSearch& search);

    std::size_t size() const { return runs_.size(); }
    /// Of each run, for pairing it with one of the other side. A short place has only what tells it from the others,
    /// like the subfolders of an export.
    std::vector<std::string> places(bool are_short) const;
    /// Says that the other side has only one run.
    [[noreturn]] void refuse_several() const;
    /// Throws UsageError if the folder lies inside one of its captures.
    void check_outside(const std::filesystem::path& output) const;
    /// What an output must never overwrite.
    std::vector<std::filesystem::path> files_at_risk() const;

    /// Adds what it has to warn of to `warnings`.
    actors::comparing::Run read(std::size_t index, const Callbacks& callbacks);

    std::vector<std::string> warnings;

private:
    struct Found {
        std::filesystem::path path;     ///< as the user would write it
        std::filesystem::path summary;  ///< empty for a profile
        std::optional<FoundProfile> profile;
    };

    void find_profiles();
    void find_exports(const std::filesystem::path& folder);

    std::filesystem::path root_;
    ProfileSearch& search_;
    std::vector<Found> runs_;
};

}  // namespace npupipe::api
