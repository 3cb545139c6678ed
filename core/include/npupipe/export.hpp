// `npupipe export` as a function. Its messages name an option by its flag, such as --format.
#pragma once

#include <npupipe/config.hpp>
#include <npupipe/report.hpp>
#include <npupipe/run_options.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace npupipe {

/// What became of one profile.
struct ProfileResult {
    enum class State : std::uint8_t {
        not_begun,
        exported,
        unchanged,     ///< its folder already held the same result
        filtered_out,  ///< one of several, of which the filter keeps nothing
        interrupted,
        failed,
    };

    std::filesystem::path input;  ///< its folder, or else its main file
    std::string form;             ///< what was read, such as "the raw capture" or "kernel_details.csv"
    std::filesystem::path output;
    State state = State::not_begun;
    bool is_complete = false;  ///< no data was lost
    Report report;             ///< empty unless it was run

    bool succeeded() const { return state == State::exported || state == State::unchanged; }
};

struct ExportOptions {
    /// The memory that is counted for each profile: twice its bound, for the allocator and for the threads of sinks.
    static constexpr unsigned mib_of_profile = 128;

    std::vector<std::filesystem::path> inputs;  ///< profiles in any form, folders above them, and archives
    std::filesystem::path output;
    std::vector<std::string> formats{"csv"};    ///< types of sinks that have the option `dir`
    std::vector<std::string> analyses;          ///< as the option of `summarize`; empty for its default
    std::map<std::string, std::string> filter;  ///< options of `filter`, such as {"steps", "2-3"}
    std::map<std::string, std::string> cores;   ///< options of `pypto`
    std::string pmu;                            ///< the PMU group, for an input that does not say it
    bool torch = false;                         ///< write torch_npu's tables for any capture
    std::vector<std::filesystem::path> plugins;
    unsigned memory_mib = 2048;  ///< for all the profiles that are exported side by side
    RunOptions run;
    /// With several profiles: one more of `total` has ended. It is called like the other callbacks.
    std::function<void(const ProfileResult& profile, std::size_t ended, std::size_t total)> on_profile;
    /// Further options of `summarize`, such as {"chip", {"910B3"}}. Only an option that is a list takes several values.
    std::map<std::string, std::vector<std::string>> summarize;
};

struct ExportResult {
    std::vector<ProfileResult> profiles;  ///< at least one
    /// The warnings and errors of the whole export. With one profile it is that profile's report. With several it is
    /// the report of their merge, and has an error if one of them was not exported.
    Report report;

    bool succeeded() const { return report.succeeded(); }
};

/// Exports each profile at or below the inputs. One goes directly into the output folder. Several get a subfolder each,
/// and are then merged. Throws UsageError, ConfigError or StartError if it cannot start, and has then changed nothing.
NPUPIPE_EXPORT ExportResult export_profiles(const ExportOptions& options);

/// The pipelines that `export_profiles` would run, one for each profile.
NPUPIPE_EXPORT std::vector<Config> export_pipelines(const ExportOptions& options);

/// For a program that spreads the profiles of a job over several machines.
struct ProfileInfo {
    std::filesystem::path path;  ///< as an input of `export_profiles`
    std::string identity;        ///< equal on all machines that see this profile, wherever it is mounted
    std::optional<std::uint32_t> rank;
};

/// The profiles that `export_profiles` would read. There may be none. Throws StartError if an input cannot be read.
NPUPIPE_EXPORT std::vector<ProfileInfo> find_profiles(const std::vector<std::filesystem::path>& inputs);

/// The names of the subfolders that profiles at these paths get. They all differ, also for equal paths.
NPUPIPE_EXPORT std::vector<std::string> subfolder_names(const std::vector<std::filesystem::path>& profiles);

}  // namespace npupipe
