#include "export.hpp"

#include <fmt/format.h>
#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <system_error>

#include "signals.hpp"
#include "terminal.hpp"

namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

struct Job {
    fs::path capture;  ///< or PyPTO's output folder
    fs::path output;
    bool has_tasks = true;
    bool has_core_tasks = false;
};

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
    return config.add_sink("console", "console", inputs);
}

/// A capture names the group of its own counters, so where there are leaf tasks `--pmu` is for those.
Config standard_pipeline(Config config, const Job& job, ExportArguments arguments) {
    const Settings pmu = arguments.pmu.empty() ? Settings{} : Settings{{"group", arguments.pmu}};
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

/// The captures or, where there is none, PyPTO's folders.
std::vector<Job> find_jobs(const ExportArguments& arguments) {
    std::vector<fs::path> with_cores = find_pypto_folders(arguments.input);
    std::vector<Job> jobs;
    try {
        for (const fs::path& capture : find_captures(arguments.input)) {
            jobs.push_back({capture, arguments.output, true, std::erase(with_cores, capture) > 0});
        }
        if (with_cores.empty()) return jobs;
        print_diagnostic(text::make_printable(fmt::format(
            "note: {} is PyPTO's output, and no capture; export it by itself", with_cores.front().string())));
    } catch (const StartError&) {
        if (with_cores.empty()) throw;
        for (const fs::path& folder : with_cores) jobs.push_back({folder, arguments.output, false, true});
    }
    return jobs;
}

/// A capture's folder is named after it. Where names repeat, the path from the input tells them apart.
std::vector<Job> plan_jobs(const ExportArguments& arguments) {
    std::vector<Job> jobs = find_jobs(arguments);
    if (!arguments.cores.values.empty() && std::none_of(jobs.begin(), jobs.end(), std::mem_fn(&Job::has_core_tasks))) {
        throw UsageError{fmt::format("{} is for PyPTO's leaf tasks, but {} has none",
                                     flag_of(arguments.cores.values.begin()->first), arguments.input.string())};
    }
    if (jobs.size() == 1) return jobs;

    std::map<fs::path, int> uses;
    for (const Job& job : jobs) ++uses[job.capture.filename()];
    std::set<std::string> taken;
    for (Job& job : jobs) {
        const fs::path& capture = job.capture;
        std::string name =
            uses[capture.filename()] == 1 ? capture.filename() : capture.lexically_relative(arguments.input);
        std::replace(name.begin(), name.end(), '/', '_');
        while (!taken.insert(name).second) name += '_';
        job.output /= name;
    }
    return jobs;
}

/// Goes by where links lead.
void check_outside_captures(const fs::path& output, const std::vector<Job>& jobs) {
    std::error_code unreachable;  // creating the output will say so
    const fs::path real = fs::weakly_canonical(fs::absolute(output), unreachable);
    for (const Job& job : jobs) {
        if (!job.has_tasks) continue;  // PyPTO's own scripts write into its folder too
        const fs::path capture = fs::canonical(job.capture);
        if (std::mismatch(capture.begin(), capture.end(), real.begin(), real.end()).first != capture.end()) continue;
        throw UsageError{fmt::format("{} is inside the capture {}, which is only ever read; write somewhere else",
                                     output.string(), job.capture.string())};
    }
}

Status export_one(const Config& config, const Job& job, RunFlags flags) {
    flags.stats.push_back(job.output / "stats.json");
    return run(config, flags);
}

Status export_several(const std::vector<Job>& jobs, const std::vector<Config>& configs, const RunFlags& flags) {
    // Made here, so that a bad output is one message and not one for each capture.
    const fs::path output = jobs.front().output.parent_path();
    std::error_code error;
    fs::create_directories(output, error);
    if (error) throw std::system_error(error, "cannot create " + output.string());

    std::set<Status> outcomes;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        if (stop_requested()) {
            print_error(fmt::format("interrupted; {} of {} captures were not exported", jobs.size() - i, jobs.size()));
            return Status::failed;
        }
        print_result(fmt::format("{}[{}/{}] {} -> {}\n", i == 0 ? "" : "\n", i + 1, jobs.size(),
                                 text::make_printable(jobs[i].capture.string()),
                                 text::make_printable(jobs[i].output.string())));
        outcomes.insert(attempt([&] { return export_one(configs[i], jobs[i], flags); }));
    }
    outcomes.erase(Status::done);
    return outcomes.empty() ? Status::done : *outcomes.begin();  // a failure counts for more than lost data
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

Status export_captures(const ExportArguments& arguments, const Config& plugins, const RunFlags& flags) {
    const std::vector<Job> jobs = plan_jobs(arguments);
    if (jobs.size() > 1 && !flags.stats.empty()) {
        throw UsageError{
            fmt::format("--stats takes the account of one run, but {} holds {} captures; each one's "
                        "output folder gets a stats.json without it",
                        arguments.input.string(), jobs.size())};
    }
    for (const fs::path& stats : flags.stats) check_outside_captures(stats, jobs);
    std::vector<Config> configs;
    for (const Job& job : jobs) {
        check_outside_captures(job.output, jobs);
        require_valid(configs.emplace_back(standard_pipeline(plugins, job, arguments)),
                      {arguments.filter, arguments.cores});
    }

    if (arguments.print_config) {
        for (const Config& config : configs) print_result((jobs.size() > 1 ? "---\n" : "") + config.to_yaml());
        return Status::done;
    }
    return jobs.size() == 1 ? export_one(configs.front(), jobs.front(), flags) : export_several(jobs, configs, flags);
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
    std::error_code unreachable;  // the search for captures will say so
    const bool is_file = fs::exists(arguments.input, unreachable) && !fs::is_directory(arguments.input, unreachable);
    return is_file ? export_dump(arguments, plugins, flags) : export_captures(arguments, plugins, flags);
}

}  // namespace npupipe::cli
