// manifest.json: what the run in an output folder read, how it was set up, and which files and subfolders it wrote.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::core {

inline constexpr std::string_view manifest_name = "manifest.json";

/// Tells whether a file has changed. It uses no time, so a copy of the file has the same fingerprint.
struct Fingerprint {
    std::uint64_t bytes = 0;
    std::uint32_t crc32 = 0;  ///< of the first and the last 128 KiB

    bool operator==(const Fingerprint&) const = default;
};

/// Nothing for a link, or for anything else that is not a regular file which can be read.
std::optional<Fingerprint> fingerprint_of(const std::filesystem::path& file);

/// Each name in it is that of an entry directly in its folder.
struct Manifest {
    struct Component {
        std::string type;
        std::vector<std::string> inputs;
        std::map<std::string, std::string> options;

        bool operator==(const Component&) const = default;
    };
    /// The subfolders of a job, each with the profile that it was made from.
    using Folders = std::map<std::string, std::filesystem::path>;

    bool is_finished = false;  ///< false if the run failed, and left only its account
    bool is_complete = false;  ///< as Report::complete
    std::vector<std::filesystem::path> inputs;
    std::string identity;  ///< of the profile of an export, as ProfileInfo::identity
    std::map<std::string, Component> components;
    std::string stamp;  ///< equal for runs that give the same files; empty if that is not known
    std::map<std::string, Fingerprint> files;
    Folders folders;
    Folders earlier_folders;  ///< of earlier runs. The next run that succeeds removes them
    /// Files that were in the way of a run with `force`, which then had no file of that name. They are renamed.
    std::set<std::string> spared_files;

    bool operator==(const Manifest&) const = default;
    bool has_folder(const std::string& name) const { return folders.contains(name) || earlier_folders.contains(name); }
    std::string to_json() const;
};

/// Nothing if the file is absent, or is not a manifest of npupipe. Throws StartError if it is one, but is not valid.
std::optional<Manifest> read_manifest(const std::filesystem::path& file);

/// A path may hold any bytes. These two spell it as one line of UTF-8, with \xNN where needed, and read that back.
std::string escape(std::string_view bytes);
std::string unescape(std::string_view text);

/// Whether it names an entry directly in a folder.
bool is_plain_name(std::string_view name);

}  // namespace npupipe::core
