#include <fmt/core.h>
#include <npupipe/analyse.hpp>

#include <algorithm>
#include <array>
#include <set>

#include "commands/running.hpp"
#include "commands/side_by_side.hpp"
#include "commands/torch_folder.hpp"
#include "ledger/reasons.hpp"
#include "summary/file.hpp"
#include "support/scratch_folder.hpp"

namespace npupipe {
namespace {

namespace fs = std::filesystem;

/// One folder, from its pipeline to its published files.
class FolderAnalysis {
public:
    FolderAnalysis(AnalysedFolder& result, const AnalyseOptions& options, bool has_console)
        : result_{result},
          folder_{result.folder},
          types_{options.types.empty() ? folder_.export_types() : options.types},
          outputs_{{.force = options.run.force,
                    .shared = core::SharedFolder{result.output, result.results / "output_manifest.json",
                                                 api::is_torch_output_file, api::torch_done_name}},
                   {}},
          has_console_{has_console},
          is_forced_{options.run.force} {}

    void run(unsigned threads, const Callbacks& callbacks) {
        if (folder_.capture().empty()) return refuse("It has only PyTorch's records, and no PROF_* folder.");
        outputs_.manifest.identity = folder_.identity();
        outputs_.add_account(result_.results, api::account_name);
        outputs_.add_file(result_.output, api::torch_done_name);
        Report& report = result_.report = api::run_to_end(pipeline(), outputs_, threads, callbacks);
        // A folder that is not concluded keeps its earlier result, and nothing of this run.
        for (const fs::path& written : {result_.output, result_.results})
            outputs_.folder(written).keep_unfinished(false);
        if (report.succeeded()) check_raw_data(report);
        if (report.succeeded()) {
            if (const std::string unread = take_unread_files(report); !unread.empty()) return refuse(unread);
            if (has_xpu_tasks_)
                return refuse("It has tasks of an XPU, which get a process of their own in the timeline.");
            core::write_text(core::partial_of(result_.output / api::torch_done_name), "");
            outputs_.conclude(report);
        }
        using State = AnalysedFolder::State;
        const State unless_failed = report.interrupted ? State::interrupted : State::analysed;
        result_.state = report.errors.empty() ? unless_failed : State::failed;
    }

private:
    bool wants(const std::string& type) const { return std::count(types_.begin(), types_.end(), type) > 0; }

    Config pipeline() {
        Config config;
        const api::FoundProfile capture{api::FoundProfile::Form::capture, folder_.capture()};
        // operator_details.csv is made of the operators' spans.
        capture.add_reading(config, {}, {{"operator_details", false}})
            .add_transform("totals", "summarize", {capture.last_component()});
        const Inputs inputs{capture.last_component(), "totals"};
        if (wants("text")) add_text(config, inputs);
        if (wants("db")) add_databases(config, inputs);
        for (const char* format : {"summary", "html"})
            config.add_sink(format, format, inputs, {{"dir", result_.results}});
        const auto find_xpu = [this](Batch<Task> tasks) {
            for (const Task task : tasks) has_xpu_tasks_ |= task.has(NPUPIPE_TASK_XPU);
        };
        config.add_sink("xpu", find_xpu, {capture.last_component()});
        if (has_console_) config.add_sink("console", "console", inputs, {{"top", 5}});
        return config;
    }

    void add_text(Config& config, const Inputs& inputs) const {
        const actors::ProfilerInfo& info = folder_.info();
        config.add_sink("tables", "torch_csv", inputs,
                        {{"dir", result_.output},
                         {"level", folder_.level()},
                         {"l2_cache", info.records_l2_cache},
                         {"block_header", folder_.block_header()},
                         {"shapes_at_level_0", folder_.always_lists_shapes()}});
        config.add_sink("trace", "torch_trace", inputs,
                        {{"dir", result_.output},
                         {"calls", info.level != 0},
                         {"wait_arrows", folder_.links_waits()},
                         {"program", folder_.program()}});
        if (info.level >= 1) config.add_sink("communication", "torch_communication", inputs, {{"dir", result_.output}});
    }

    void add_databases(Config& config, const Inputs& inputs) {
        const actors::ProfilerInfo& info = folder_.info();
        const fs::path metadata = folder_.path() / "profiler_metadata.json";
        outputs_.add_file(result_.output, folder_.database_name());
        config.add_sink("databases", "torch_db", inputs,
                        {{"dir", result_.output},
                         {"file", folder_.database_name()},
                         {"rank", info.rank ? std::int64_t{*info.rank} : -1},
                         {"cann_version", info.cann_version},
                         {"metadata", fs::exists(metadata) ? metadata : ""},
                         {"analysis", !info.is_level_none}});
    }

    /// If raw data are gone or damaged, an earlier output may be all that is left of them.
    void check_raw_data(Report& report) {
        namespace reason = core::reason;
        constexpr std::array damage{&reason::file_missing, &reason::file_damaged, &reason::slice_missing,
                                    &reason::record_cut, &reason::device_unreadable};
        const auto is_lost = [&](const core::Reason* each) { return report.lost.contains(std::string{each->name}); };
        const core::Manifest& earlier = outputs_.folder(result_.output).earlier();
        const bool may_hold_more = earlier.files.size() > earlier.files.count(api::torch_done_name) &&
                                   earlier.identity != outputs_.manifest.identity;
        const bool is_damaged = folder_.lacks_operators() || std::any_of(damage.begin(), damage.end(), is_lost);
        if (is_forced_ || !may_hold_more || !is_damaged) return;
        report.errors.push_back(
            fmt::format("some raw data are missing or damaged, so {} may hold more than a new output would. It was "
                        "kept. Move it away, or replace it with --force",
                        result_.output.string()));
    }

    /// Takes the warnings on data that were not read out of the report. Empty if there are none.
    static std::string take_unread_files(Report& report) {
        std::string text;
        for (const core::Reason* reason : {&core::reason::file_not_read, &core::reason::group_unknown}) {
            std::erase_if(report.warnings, [&](const std::string& warning) {
                if (warning.find(reason->summary) == std::string::npos) return false;
                text += (text.empty() ? "" : " ") + warning.substr(0, warning.size() - reason->advice.size() - 1);
                return true;
            });
        }
        return text;
    }

    void refuse(const std::string& cause) {
        result_.state = AnalysedFolder::State::unsupported;
        result_.report.errors.push_back(
            fmt::format("npupipe cannot export all of {}, so it wrote nothing. {} Use torch_npu's analyse() for this "
                        "folder{}",
                        result_.folder.string(), cause,
                        folder_.capture().empty() ? "" : ", or `npupipe export` for the part that npupipe reads"));
    }

    AnalysedFolder& result_;
    api::TorchFolder folder_;
    std::vector<std::string> types_;
    core::Outputs outputs_;
    bool has_console_;
    bool is_forced_;
    bool has_xpu_tasks_ = false;
};

void check_analyse_options(const AnalyseOptions& options) {
    if (options.folders.empty()) throw UsageError{"no folder was given"};
    if (!options.run.stats_files.empty())
        throw UsageError{"analyse writes each folder's account to npupipe/stats.json"};
    for (const std::string& type : options.types) {
        if (type != "text" && type != "db")
            throw UsageError{fmt::format("--types: no type is called '{}'; choose from text, db", type)};
    }
}

/// Empty unless each folder gives its rank. If not, they may be any runs, and are not compared.
std::set<std::uint32_t> ranks_of(const std::vector<fs::path>& folders) try {
    std::set<std::uint32_t> ranks;
    for (const fs::path& folder : folders) {
        const std::optional<std::uint32_t> rank = api::TorchFolder{folder}.info().rank;
        if (!rank) return {};
        ranks.insert(*rank);
    }
    return ranks;
} catch (const std::runtime_error&) {
    return {};  // the run of that folder will say what is wrong
}

/// The files are written by now, so what goes wrong here is only a warning.
void print_findings_of_job(AnalyseResult& result, std::uint32_t last_rank, const RunOptions& run) try {
    const ScratchFolder scratch;
    std::string list;
    std::int64_t least_size = 0;  // so that a rank whose folder failed is named as missing
    for (const AnalysedFolder& folder : result.folders) {
        if (folder.succeeded()) list += fs::absolute(folder.results / summary::file_name).native() + '\0';
        if (!folder.succeeded()) least_size = std::int64_t{last_rank} + 1;
    }
    if (list.empty()) return;
    core::write_text(scratch.path() / "summaries.txt", list);
    Config config;
    config.add_source("ranks", "summaries", {{"list", scratch.path() / "summaries.txt"}, {"ranks", least_size}});
    result.report.warnings =
        api::run_in_scratch(config.add_sink("console", "console", {"ranks"}), 1, run.callbacks).warnings;
} catch (const std::runtime_error& error) {
    result.report.warnings.push_back(fmt::format("the ranks could not be compared: {}", error.what()));
}

void add_up(AnalyseResult& result) {
    Report& total = result.report;
    std::size_t failures = 0;
    for (const AnalysedFolder& folder : result.folders) {
        failures += folder.succeeded() ? 0 : 1;
        total.tasks += folder.report.tasks;
        for (const auto& [reason, count] : folder.report.lost) total.lost[reason] += count;
    }
    if (failures == 0) return;
    total.errors.push_back(fmt::format("{}{} of {} folders were not analysed", total.interrupted ? "interrupted; " : "",
                                       failures, result.folders.size()));
}

}  // namespace

AnalyseResult analyse(const AnalyseOptions& options) {
    check_analyse_options(options);
    const std::vector<fs::path> folders = api::find_torch_folders(options.folders);
    AnalyseResult result;
    for (const fs::path& folder : folders)
        result.folders.push_back({folder, folder / api::torch_output_name, folder / "npupipe"});
    const std::set<std::uint32_t> ranks = options.run.console ? ranks_of(folders) : std::set<std::uint32_t>{};
    const bool compares_ranks = ranks.size() > 1;

    const auto work = [&](std::size_t index, unsigned threads, const Callbacks& callbacks) {
        AnalysedFolder& folder = result.folders[index];
        try {
            FolderAnalysis{folder, options, options.run.console && !compares_ranks}.run(threads, callbacks);
        } catch (const std::exception& error) {
            folder.state = AnalysedFolder::State::failed;
            folder.report.errors.emplace_back(error.what());
        }
    };
    const auto tell = [&](std::size_t index, std::size_t ended) {
        if (options.on_folder && folders.size() > 1) options.on_folder(result.folders[index], ended, folders.size());
    };
    const bool is_stopped = api::run_side_by_side({folders.size(), options.memory_mib, work, tell}, options.run);
    // A stop that comes after the last folder has ended changes nothing.
    const bool is_cut = is_stopped && !std::all_of(result.folders.begin(), result.folders.end(),
                                                   std::mem_fn(&AnalysedFolder::succeeded));
    if (folders.size() == 1) result.report = result.folders.front().report;
    result.report.interrupted |= is_cut;
    if (compares_ranks && !is_stopped) print_findings_of_job(result, *ranks.rbegin(), options.run);
    if (folders.size() > 1) add_up(result);
    return result;
}

}  // namespace npupipe
