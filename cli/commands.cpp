#include "commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "diff_text.hpp"
#include "open_files.hpp"
#include "signals.hpp"
#include "support/layout.hpp"

namespace npupipe::cli {
namespace {

/// Shows progress and notes, and cancels on a signal.
Callbacks callbacks_for(ProgressLine& progress) {
    catch_stop_signals();
    return {[&progress](double share) { progress.show(share); }, is_stopping,
            [](const std::string& note) { print_diagnostic("note: " + note); }};
}

RunOptions options_of(const RunFlags& flags, ProgressLine& progress) {
    return {flags.threads, flags.force, true, flags.stats, callbacks_for(progress)};
}

std::string state_of(const ProfileResult& profile) {
    using State = ProfileResult::State;
    // PyPTO's files and a rank's totals have results, but no tasks.
    if (profile.state == State::exported)
        return profile.report.tasks == 0 ? "done" : text::spell_count(profile.report.tasks, "task");
    if (profile.state == State::unchanged) return profile.is_complete ? "unchanged" : "unchanged; data was lost";
    if (profile.state == State::filtered_out) return "the filter keeps nothing of it";
    return profile.state == State::interrupted ? "interrupted" : "failed";
}

std::string what_was_read(const ProfileResult& profile) {
    return profile.input.string() + (profile.form == profile.input.filename() ? "" : " (" + profile.form + ')');
}

/// The warnings and errors of one input among several.
void print_problems(const std::string& input, const Report& report) {
    const auto located = [&](const std::string& message) {
        return message.find(input) == std::string::npos ? input + ": " + message : message;
    };
    for (const std::string& warning : report.warnings) print_diagnostic("warning: " + located(warning));
    for (const std::string& error : report.errors) print_error(located(error));
}

Status print_profile(const ProfileResult& profile, std::size_t ended, std::size_t total) {
    print_result(text::make_printable(fmt::format("[{}/{}] {} -> {}: {}", ended, total, what_was_read(profile),
                                                  profile.output.string(), state_of(profile))) +
                 (ended == total ? "\n\n" : "\n"));
    if (profile.state != ProfileResult::State::filtered_out) print_problems(profile.input, profile.report);
    return Status::done;
}

Status print_folder(const AnalysedFolder& folder, std::size_t ended, std::size_t total) {
    using State = AnalysedFolder::State;
    const std::string state = folder.succeeded()                   ? text::spell_count(folder.report.tasks, "task")
                              : folder.state == State::unsupported ? "not supported"
                              : folder.state == State::interrupted ? "interrupted"
                                                                   : "failed";
    print_result(text::make_printable(fmt::format("[{}/{}] {}: {}", ended, total, folder.output.string(), state)) +
                 (ended == total ? "\n\n" : "\n"));
    print_problems(folder.folder, folder.report);
    return Status::done;
}

Status print_pipelines(ExportOptions options) {
    options.run.console = true;
    const std::vector<Config> configs = export_pipelines(options);
    for (const Config& config : configs) print_result((configs.size() > 1 ? "---\n" : "") + config.to_yaml());
    return Status::done;
}

Status export_and_print(ExportOptions options, const RunFlags& flags) {
    allow_many_files();
    ProgressLine progress;
    options.run = options_of(flags, progress);
    bool has_printed_all = true;  // a closed standard output does not stop the work
    options.on_profile = [&](const ProfileResult& profile, std::size_t ended, std::size_t total) {
        has_printed_all &= attempt([&] { return print_profile(profile, ended, total); }) == Status::done;
    };
    const ExportResult result = export_profiles(options);
    progress.wipe();
    const Status status = conclude(result.report, flags);
    if (status == Status::failed || !has_printed_all) return Status::failed;
    if (result.profiles.size() == 1)
        print_result("Read " + text::make_printable(what_was_read(result.profiles.front())) + '\n');
    const bool is_complete = std::all_of(result.profiles.begin(), result.profiles.end(), [](const ProfileResult& each) {
        return each.is_complete || !each.succeeded();
    });
    return flags.strict && !is_complete ? Status::lost_data : status;
}

}  // namespace

Status export_command(const ExportOptions& options, const RunFlags& flags, bool prints_config) try {
    return prints_config ? print_pipelines(options) : export_and_print(options, flags);
} catch (const ConfigError& error) {
    const std::map<std::string, std::string> pmu{{"pmu", options.pmu}};
    std::map<std::string, std::string> summarize{{"analyses", ""}};
    for (const auto& [name, values] : options.summarize) summarize[name];
    throw with_flag_names(error.problems(), {{"transforms.filter", options.filter},
                                             {"sources.cores", options.cores},
                                             {"transforms.totals", summarize},
                                             {"transforms.ops", pmu},
                                             {"transforms.leaves", pmu}});
}

Status analyse_command(AnalyseOptions options, const RunFlags& flags) {
    ProgressLine progress;
    options.run = options_of(flags, progress);
    bool has_printed_all = true;  // a closed standard output does not stop the work
    options.on_folder = [&](const AnalysedFolder& folder, std::size_t ended, std::size_t total) {
        has_printed_all &= attempt([&] { return print_folder(folder, ended, total); }) == Status::done;
    };
    const AnalyseResult result = analyse(options);
    progress.wipe();
    const Status status = conclude(result.report, flags);
    if (status == Status::failed || !has_printed_all) return Status::failed;
    if (const AnalysedFolder& first = result.folders.front(); result.folders.size() == 1) {
        print_result(fmt::format("Wrote {}\nThe report is {}\n", text::make_printable(first.output.string()),
                                 text::make_printable((first.results / "report.html").string())));
    }
    return status;
}

Status merge_command(MergeOptions options, const RunFlags& flags) {
    ProgressLine progress;
    options.run = options_of(flags, progress);
    const MergeResult result = merge(options);
    progress.wipe();
    const Status status = conclude(result.report, flags);
    if (result.traced_ranks > 0) {
        print_result(fmt::format("\nWrote {} into {}\n", text::spell_count(result.traced_ranks, "rank"),
                                 text::make_printable((options.output / "trace.pftrace").string())));
    }
    return result.succeeded() ? status : Status::failed;
}

Status diff_command(DiffOptions options, DiffStyle style, std::size_t top) {
    ProgressLine progress;
    options.callbacks = callbacks_for(progress);
    const Comparison comparison = diff(options);
    progress.wipe();
    for (const auto* warnings : {&comparison.before.warnings, &comparison.after.warnings, &comparison.warnings}) {
        for (const std::string& warning : *warnings) print_diagnostic("warning: " + warning);
    }
    print_result(style == DiffStyle::json       ? comparison.to_json() + '\n'
                 : style == DiffStyle::markdown ? comparison.to_markdown(top)
                                                : as_text(comparison, top));
    if (!options.output.empty() && style == DiffStyle::text)
        print_result("The report is " + text::make_printable((options.output / "report.html").string()) + '\n');
    for (const std::string& failure : comparison.failures) print_diagnostic("failed: " + failure);
    for (const std::string& error : comparison.errors) print_error(error);
    if (!comparison.errors.empty()) return Status::failed;
    return comparison.passed() ? Status::done : Status::regression;
}

Status find_command(const std::vector<std::filesystem::path>& inputs) {
    if (inputs.empty()) throw UsageError{"INPUT is required; see `npupipe find --help`"};
    for (const ProfileInfo& profile : find_profiles(inputs)) {
        print_result(fmt::format("{}\t{}\t{}\n", profile.identity, profile.rank ? std::to_string(*profile.rank) : "",
                                 text::make_printable(profile.path.native(), "\\")));
    }
    return Status::done;
}

Status name_command() {
    std::vector<std::filesystem::path> paths;
    for (std::string path; std::getline(std::cin, path, '\0');) paths.emplace_back(path);
    for (const std::string& name : subfolder_names(paths)) print_result(text::make_printable(name, "\\") + '\n');
    return Status::done;
}

}  // namespace npupipe::cli
