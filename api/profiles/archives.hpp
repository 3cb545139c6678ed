// Unpacks archives, and files that are only compressed, into a scratch folder.
#pragma once

#include <npupipe/run_options.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/scratch_folder.hpp"

struct archive;
struct archive_entry;

namespace npupipe::api {

/// By its name alone, for a file that the user did not name.
bool is_named_as_archive(const std::filesystem::path& file);

class Archives {
public:
    explicit Archives(Callbacks callbacks) : callbacks_{std::move(callbacks)} {}

    /// Returns the folder with its members, or nothing if it is no archive. Each archive is unpacked only once.
    /// Throws StartError if it is damaged or passes a limit.
    std::optional<std::filesystem::path> unpack(const std::filesystem::path& file);

    /// Spells each path in the scratch folder as a path through its archive, such as job.zip/rank0/kernel_details.csv.
    std::string shown(std::string text) const;
    /// The absolute path of a file or folder, through its archive if it came from one.
    std::filesystem::path lasting(const std::filesystem::path& path) const;
    /// The user's own archive that a path came from. Empty if it came from none.
    std::filesystem::path origin(const std::filesystem::path& path) const;

private:
    /// What an archive of the user's, with all the archives inside it, may still unpack to.
    struct Budget {
        std::uint64_t bytes = 0;
        std::uint64_t members = 0;
    };
    struct Unpacked {
        std::filesystem::path file;    ///< it may itself be in the scratch folder
        std::filesystem::path origin;  ///< canonical
        int depth = 1;
    };
    using ByFolder = std::map<std::filesystem::path, Unpacked>;

    const ByFolder::value_type* holder_of(const std::filesystem::path& path) const;
    void add_member(archive* reader, archive_entry* entry, const std::filesystem::path& folder, Budget& budget);
    void copy_data(archive* reader, const std::filesystem::path& target, Budget& budget);

    Callbacks callbacks_;
    std::optional<ScratchFolder> scratch_;
    ByFolder unpacked_;
    std::map<std::filesystem::path, Budget> budgets_;
};

}  // namespace npupipe::api
