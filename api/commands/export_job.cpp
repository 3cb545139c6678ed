#include "commands/export_job.hpp"

#include <fmt/format.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <functional>
#include <utility>

#include "commands/merger.hpp"
#include "commands/running.hpp"
#include "commands/side_by_side.hpp"
#include "config_state.hpp"
#include "ledger/reasons.hpp"
#include "live/own_collector.hpp"
#include "summary/file.hpp"
#include "wire/pmu_groups.hpp"

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;
using State = ProfileResult::State;

/// Changes when one of the files does.
std::string stamp_of(const std::vector<fs::path>& files, std::vector<std::string> facts) {
    for (const fs::path& file : files) {
        std::error_code unreadable;  // the export will say so
        facts.push_back(fmt::format("{} {} {}", file.string(), fs::file_size(file, unreadable),
                                    fs::last_write_time(file, unreadable).time_since_epoch().count()));
    }
    return hash_of(facts);
}

/// Of all that decides a result, apart from the profile: the program, its options and its environment.
std::string stamp_of(const ExportOptions& options) {
    std::vector<std::string> facts{fmt::format("{} {} {} {} {} {}", version(), fmt::join(options.formats, ","),
                                               fmt::join(options.analyses, ","), options.pmu, options.torch,
                                               wire::pmu_choice_of_environment())};
    for (const auto* values : {&options.filter, &options.cores}) {
        for (const auto& [name, value] : *values) facts.push_back(fmt::format("{}={}", name, value));
    }
    for (const auto& [name, values] : options.summarize) {
        facts.push_back(fmt::format("{}={}", name, fmt::join(values, "|")));
    }
    std::vector<fs::path> paths = options.plugins;
    paths.push_back(actors::library_folder() / "npupipe");
    if (options.cores.contains("topology")) paths.emplace_back(options.cores.at("topology"));
    for (const fs::path& path : paths) facts.push_back(stamp_of(files_below(path), {}));
    return hash_of(facts);
}

/// The manifest of a folder that holds the result with this stamp, with all of its files unchanged.
std::optional<core::Manifest> manifest_if_current(const fs::path& folder, const std::string& stamp) try {
    std::optional<core::Manifest> manifest = core::manifest_in(folder);
    if (!manifest || stamp.empty() || manifest->stamp != stamp) return std::nullopt;
    for (const auto& [name, fingerprint] : manifest->files) {
        if (core::fingerprint_of(folder / name) != fingerprint) return std::nullopt;
    }
    return manifest;
} catch (const StartError&) {
    return std::nullopt;  // opening the folder will repair it, or say what is wrong
}

/// For one profile that is an error. In a job it is usual, as with --devices 1 where each rank has one device.
bool is_filtered_out(const Report& report) {
    const auto kept_nothing = [](const ComponentReport& each) {
        return each.noted.contains("nothing_kept") || each.noted.contains("steps_absent");
    };
    return report.errors.size() == 1 && !report.interrupted &&
           std::any_of(report.components.begin(), report.components.end(), kept_nothing);
}

class Job {
public:
    Job(const std::vector<PlannedExport>& plans, const ExportOptions& options, const ProfileSearch& search)
        : plans_{plans},
          options_{options},
          search_{search},
          merger_{{.output = options.output, .run = options.run}, files_at_risk(plans)},
          parts_(plans.size()) {
        for (const PlannedExport& planned : plans) folders_[planned.output.filename()] = planned.profile.input;
        merger_.reserve(folders_);
        const core::Plan first = ConfigAccess::plan(plans.front().config);
        const auto hides_files = [](const core::PlannedComponent& each) {
            return each.type->role == core::Role::sink && each.type->files.empty();
        };
        // Nobody can tell whether the files of such a sink are still there.
        const std::string common = std::any_of(first.begin(), first.end(), hides_files) ? "" : stamp_of(options);
        for (std::size_t i = 0; i < plans.size(); ++i) check(plans[i], parts_[i], common);
        merger_.start();
    }

    ExportResult run() {
        const auto tell = [this](std::size_t index, std::size_t ended) {
            if (options_.on_profile) options_.on_profile(parts_[index].result, ended, parts_.size());
        };
        const bool is_stopped = run_side_by_side(
            {parts_.size(), options_.memory_mib, std::bind_front(&Job::export_part, this), tell}, options_.run);
        ExportResult result;
        const auto count = [&](const auto& holds) {
            return static_cast<std::size_t>(std::count_if(parts_.begin(), parts_.end(), holds));
        };
        const std::size_t exported = count([](const Part& part) { return part.result.succeeded(); });
        const std::size_t unwanted = count([](const Part& part) { return part.result.state == State::filtered_out; });
        const std::size_t failures = parts_.size() - exported - unwanted;
        const bool spares_earlier = failures > 0 && merger_.holds_other_inputs(folders_);
        if (!is_stopped && !spares_earlier && exported > 0) result.report = publish(failures);
        if (unwanted == parts_.size()) {
            result.report.errors.push_back(fmt::format("the filter keeps nothing of any of the {} captures. For {}: {}",
                                                       unwanted, parts_[0].result.input.string(),
                                                       parts_[0].result.report.errors[0]));
        }
        result.report.interrupted |= is_stopped;
        if (is_stopped || failures > 0) {
            std::string message = fmt::format("{}{} of {} captures were not exported",
                                              is_stopped ? "interrupted; " : "", failures, parts_.size());
            if (spares_earlier && !is_stopped)
                message +=
                    fmt::format(", so {} keeps its earlier result. To merge the others, write into another folder",
                                options_.output.string());
            result.report.errors.push_back(message);
        }
        for (Part& part : parts_) {
            // Its files never got their names.
            if (part.waits && part.result.succeeded())
                part.result.state = is_stopped ? State::interrupted : State::failed;
            result.profiles.push_back(std::move(part.result));
        }
        return result;
    }

private:
    struct Part {
        ProfileResult result;
        std::unique_ptr<core::Outputs> outputs;  ///< null once it is concluded, or if there is nothing to do
        /// Its folder holds an earlier result. That stays until the end of the job, which may yet be interrupted.
        bool waits = false;
    };

    static std::vector<fs::path> files_at_risk(const std::vector<PlannedExport>& plans) {
        std::vector<fs::path> files;
        for (const PlannedExport& planned : plans) {
            for (fs::path& file : planned.profile.files_at_risk()) files.push_back(std::move(file));
        }
        return files;
    }

    /// Before any work, so that a file in the way of the last profile does not come as a late surprise.
    void check(const PlannedExport& planned, Part& part, const std::string& common_stamp) const {
        const FoundProfile& profile = planned.profile;
        part.result = {profile.place, profile.description, planned.output};
        const std::vector<fs::path> files = profile.archive.empty() ? profile.files() : std::vector{profile.archive};
        const std::string stamp = common_stamp.empty() ? "" : stamp_of(files, {common_stamp, profile.input});
        if (const std::optional<core::Manifest> manifest = manifest_if_current(planned.output, stamp)) {
            part.result.state = State::unchanged;
            part.result.is_complete = manifest->is_complete;
            return;
        }
        part.outputs = std::make_unique<core::Outputs>(
            core::OutputRules{options_.run.force, true, planned.profile.files_at_risk()}, std::vector<fs::path>{});
        part.outputs->manifest.stamp = stamp;
        part.outputs->manifest.inputs = {profile.input};
        part.outputs->add_account(planned.output, account_name);
        if (!fs::exists(planned.output)) return;
        part.outputs->open(ConfigAccess::plan(planned.config));
        part.waits = part.outputs->folder(planned.output).has_result();
    }

    void export_part(std::size_t index, unsigned threads, const Callbacks& callbacks) {
        Part& part = parts_[index];
        if (!part.outputs) return;
        Report report;
        try {
            part.outputs->manifest.identity = plans_[index].profile.identity();
            report = run_to_end(plans_[index].config, *part.outputs, threads, callbacks);
            search_.show(report);
            part.waits &= report.succeeded();
            if (is_filtered_out(report)) {
                part.outputs->folder(plans_[index].output).keep_unfinished(false);
            } else if (!part.waits) {
                part.outputs->conclude(report);
            }
        } catch (const std::exception& error) {
            report.errors.push_back(search_.shown(error.what()));
            part.waits = false;
        }
        if (!part.waits) part.outputs.reset();
        part.result = result_of(plans_[index], report);
        if (is_filtered_out(report)) part.result.state = State::filtered_out;
    }

    /// With failures, the subfolders that were not replaced stay, but no longer count as part of the result.
    Report publish(std::size_t failures) {
        const std::vector<std::string>& analyses = options_.analyses;
        const bool has_all_analyses = analyses.empty() || std::count(analyses.begin(), analyses.end(), "all") > 0;
        std::set<fs::path> summaries;
        std::set<fs::path> unpublished;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const ProfileResult& result = parts_[i].result;
            if (!result.succeeded()) folders_.erase(result.output.filename());
            if (result.state == State::failed && plans_[i].profile.rank) merger_.expect_rank(*plans_[i].profile.rank);
            if (!result.succeeded() || !plans_[i].profile.has_tasks() || !has_all_analyses) continue;
            const fs::path summary = fs::canonical(result.output) / summary::file_name;
            summaries.insert(summary);
            if (parts_[i].waits) unpublished.insert(summary);
        }
        for (const std::uint32_t rank : search_.ranks_without_data) merger_.expect_rank(rank);
        merger_.own(folders_, failures > 0);
        Report report = summaries.empty() ? Report{} : merger_.run(summaries, unpublished);
        if (failures > 0) report.lost[std::string{core::reason::profile_failed.name}] = failures;
        merger_.conclude(report, [this](core::Outputs::Prepared& prepared) {
            for (Part& part : parts_) {
                if (std::exchange(part.waits, false)) part.outputs->prepare(part.result.report, prepared);
            }
        });
        if (report.lost.contains("summary_unreadable")) report.errors.emplace_back("not every summary could be merged");
        return report;
    }

    const std::vector<PlannedExport>& plans_;
    const ExportOptions& options_;
    const ProfileSearch& search_;
    Merger merger_;
    core::Manifest::Folders folders_;
    std::vector<Part> parts_;
};

}  // namespace

ProfileResult result_of(const PlannedExport& planned, const Report& report) {
    const State unless_failed = report.interrupted ? State::interrupted : State::exported;
    return {planned.profile.place, planned.profile.description,
            planned.output,        report.errors.empty() ? unless_failed : State::failed,
            report.complete(),     report};
}

ExportResult export_job(const std::vector<PlannedExport>& plans, const ExportOptions& options,
                        const ProfileSearch& search) {
    return Job{plans, options, search}.run();
}

}  // namespace npupipe::api
