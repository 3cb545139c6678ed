// All that one run writes through npupipe: the folders of the sinks that declare their files, and its accounts.
#pragma once

#include <npupipe/report.hpp>

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/plan.hpp"
#include "results/output_folder.hpp"

namespace npupipe::core {

/// The names in a sink's declaration of its files.
std::vector<std::string> declared_files(std::string_view joined);

class Outputs {
public:
    /// One sink's part of a folder. Only that sink's node uses it during the run.
    struct SinkFiles {
        OutputFolder* folder = nullptr;
        std::vector<std::string> table_patterns;
        bool is_whole = false;  ///< the sink has finished, and had all of its input

        void on_table(std::string_view table) const;
    };

    using Prepared = std::vector<OutputFolder*>;

    /// Each of `accounts` gets the run's Report as JSON.
    Outputs(OutputRules rules, std::vector<std::filesystem::path> accounts);
    Outputs(const Outputs&) = delete;
    Outputs& operator=(const Outputs&) = delete;
    ~Outputs();

    /// Before `open`: the caller writes this file too, as NAME.partial.
    void add_file(const std::filesystem::path& folder, const std::string& name) { extras_[folder].names.insert(name); }
    /// Before `open`: `conclude` writes the Report into this file.
    void add_account(const std::filesystem::path& folder, const std::string& name) {
        extras_[folder].accounts.insert(name);
    }

    /// Locks the folders and checks that nothing is in the way. It has an effect only the first time.
    /// Throws StartError or UsageError.
    void open(const Plan& plan);
    /// One of those folders.
    OutputFolder& folder(const std::filesystem::path& path) { return *open_folder(path).files; }
    /// The sinks may now be made.
    void begin();
    /// From now on, a run that ends without a result leaves its unfinished files.
    void start();
    /// Null if the sink declares no files.
    SinkFiles* files_of(const std::string& sink);

    /// Publishes what may be published, writes the accounts and unlocks the folders. Adds its own errors and warnings.
    /// If the run has succeeded, `prepare_others` adds folders that are to be published together with its own.
    void conclude(Report& report, const std::function<void(Prepared&)>& prepare_others = {});
    /// The first half of `conclude`, for a run whose folders are published by another's.
    void prepare(const Report& report, Prepared& prepared);
    void publish_accounts(const Report& report) const;
    void warn_of_spared_results(Report& report) const;

    /// What goes into each folder's manifest. `open` fills in the components, and the inputs if there are none.
    Manifest manifest;
    /// The subfolders of earlier runs stay. `open` sets it for a pipeline that merges, since those are its input.
    bool keeps_folders = false;
    /// The engine does not call `conclude`, because the caller has more to write first.
    bool is_concluded_by_caller = false;
    /// The run counts as failed, although its Report has no error: it replaces no result.
    std::atomic<bool> spares_results = false;

private:
    struct Folder {
        std::unique_ptr<OutputFolder> files;
        std::set<std::string> names;
        std::set<std::string> accounts;
        std::map<std::string, std::string> writers;  ///< the sink that writes each file
    };

    void describe(const Plan& plan);
    void open_sink(const Plan& plan, std::size_t sink);
    Folder& open_folder(const std::filesystem::path& folder);
    void open_account(const std::filesystem::path& file);
    bool is_whole(const OutputFolder& folder) const;

    OutputRules rules_;
    std::vector<std::filesystem::path> accounts_;  ///< after `open`, only those outside the folders
    std::map<std::filesystem::path, Folder> extras_;
    std::map<std::filesystem::path, Folder> folders_;  ///< by their real paths
    std::map<std::string, SinkFiles> sinks_;
    bool is_open_ = false;
    bool has_begun_ = false;
    std::atomic<bool> has_started_ = false;
};

}  // namespace npupipe::core
