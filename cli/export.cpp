#include "export.hpp"

#include <fmt/format.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <set>
#include <system_error>

#include "export_many.hpp"
#include "export_stamp.hpp"
#include "terminal.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

bool is_format(const TypeInfo& type) {
    const auto is_dir = [](const OptionInfo& option) { return option.name == "dir"; };
    return type.role == "sink" && std::any_of(type.options.begin(), type.options.end(), is_dir);
}

void check_formats(const std::vector<std::string>& formats, const Config& plugins) {
    std::set<std::string> known;
    for (const TypeInfo& type : plugins.types()) {
        if (is_format(type)) known.insert(type.name);
    }
    if (known.empty()) plugins.type(formats.front());  // throws, saying why the bundled sinks are missing
    for (const std::string& format : formats) {
        if (known.contains(format)) continue;
        throw UsageError{
            fmt::format("--format: no format is called '{}'; choose from {}", format, fmt::join(known, ", "))};
    }
}

/// A flag that would do nothing is a mistake.
void check_flags(const ExportArguments& arguments) {
    if (arguments.torch && std::count(arguments.formats.begin(), arguments.formats.end(), "csv") == 0)
        throw UsageError{"--torch adds CSV files; add csv to --format"};
    if (arguments.filter.values.size() == 1 && arguments.filter.values.contains("matches"))
        throw UsageError{
            "--drop needs a flag that says what: --steps, --from, --until, --devices, --streams or --names"};
}

/// Ends a pipeline whose records come from `inputs`. The filter is for the first.
Config& add_outputs(Config& config, Inputs inputs, const fs::path& output, const ExportArguments& arguments) {
    if (!arguments.filter.values.empty()) {
        config.add_transform("filter", "filter", {inputs.front()}, arguments.filter.settings());
        inputs.front() = "filter";
    }
    config.add_transform("totals", "summarize", inputs);
    inputs.emplace_back("totals");
    for (const std::string& format : std::set(arguments.formats.begin(), arguments.formats.end())) {
        Settings settings{{"dir", output}};
        if (format == "csv" && arguments.torch) settings.emplace_back("torch", true);
        config.add_sink(format, format, inputs, settings);
    }
    // One of many writes into a subfolder, and gets one line.
    return output == arguments.output ? config.add_sink("console", "console", inputs) : config;
}

/// A capture names the group of its own counters, so where there are leaf tasks `--pmu` is for those.
Config standard_pipeline(Config config, const Job& job, ExportArguments arguments) {
    const Settings pmu = arguments.pmu.empty() ? Settings{} : Settings{{"pmu", arguments.pmu}};
    Inputs inputs;
    if (job.has_tasks) {
        config = decoding(config, job.capture, job.has_core_tasks ? Settings{} : pmu);
        inputs.emplace_back("ops");
        arguments.formats.emplace_back("summary");
    } else if (!arguments.filter.values.empty()) {
        throw UsageError{
            fmt::format("{} has only leaf tasks, which the flags that filter do not apply to", job.capture.string())};
    }
    if (job.has_core_tasks) {
        Settings settings = arguments.cores.settings();
        settings.emplace_back("path", job.capture);
        config.add_source("cores", "pypto", settings).add_transform("leaves", "pmu_decode", {"cores"}, pmu);
        inputs.emplace_back("leaves");
    }
    return add_outputs(config, inputs, job.output, arguments);
}

/// A dump may lie in the output folder, but not where a file is about to be written.
void check_dump_survives(const ExportArguments& arguments, const RunFlags& flags) {
    std::vector<fs::path> written = flags.stats;
    if (std::find(arguments.formats.begin(), arguments.formats.end(), "ge_profiling") != arguments.formats.end()) {
        written.push_back(arguments.output / "ge_profiling.txt");
        written.push_back(arguments.output / "ge_profiling.txt.partial");
    }
    for (const fs::path& file : written) {
        std::error_code absent;
        if (!fs::equivalent(file, arguments.input, absent)) continue;
        throw UsageError{fmt::format("{} is the input, which is only ever read; write somewhere else", file.string())};
    }
}

/// The source tells by the file's lines whether it is a dump, before any sink is made.
Status export_dump(const ExportArguments& arguments, Config config, RunFlags flags) {
    flags.stats.push_back(arguments.output / "stats.json");
    check_dump_survives(arguments, flags);
    config.add_source("dump", "ge_dump", {{"path", arguments.input}});
    require_valid(add_outputs(config, {"dump"}, arguments.output, arguments), {arguments.filter});
    if (!arguments.print_config) return run(config, flags);
    print_result(config.to_yaml());
    return Status::done;
}

Status export_captures(const ExportArguments& arguments, const Config& plugins, RunFlags flags) {
    std::vector<Job> jobs = plan_jobs(arguments, flags.stats);
    if (jobs.size() > 1 && !flags.stats.empty()) {
        throw UsageError{
            fmt::format("--stats takes the account of one run, but {} holds {} captures; each one's "
                        "output folder gets a stats.json without it",
                        arguments.input.string(), jobs.size())};
    }
    const std::map<std::string, std::string> pmu{{"pmu", arguments.pmu}};
    for (Job& job : jobs) {
        job.config = standard_pipeline(plugins, job, arguments);
        require_valid(job.config,
                      {arguments.filter, arguments.cores, {"transforms.ops", pmu}, {"transforms.leaves", pmu}});
    }

    if (arguments.print_config) {
        for (const Job& job : jobs) print_result((jobs.size() > 1 ? "---\n" : "") + job.config.to_yaml());
        return Status::done;
    }
    if (jobs.size() > 1) return export_many(jobs, arguments, flags);
    flags.stats.push_back(arguments.output / "stats.json");
    remove_stamp(arguments.output);
    return run(jobs.front().config, flags);
}

}  // namespace

Config decoding(Config plugins, const fs::path& capture, const Settings& pmu) {
    return plugins.add_source("host", "task_track", {{"path", capture}})
        .add_source("device", "soc_log", {{"path", capture}})
        .add_transform("tasks", "correlate", {"host", "device"})
        .add_transform("timed", "clock", {"tasks"})
        .add_transform("ops", "pmu_decode", {"timed"}, pmu);
}

Status export_input(const ExportArguments& arguments, const Config& plugins, const RunFlags& flags) {
    check_formats(arguments.formats, plugins);
    check_flags(arguments);
    std::error_code unreachable;  // the search for captures will say so
    const bool is_file = fs::exists(arguments.input, unreachable) && !fs::is_directory(arguments.input, unreachable);
    return is_file ? export_dump(arguments, plugins, flags) : export_captures(arguments, plugins, flags);
}

}  // namespace npupipe::cli
