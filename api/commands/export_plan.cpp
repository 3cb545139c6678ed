#include "commands/export_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;
using Form = FoundProfile::Form;

bool is_format(const TypeInfo& type) {
    const auto is_dir = [](const OptionInfo& option) { return option.name == "dir"; };
    return type.role == "sink" && std::any_of(type.options.begin(), type.options.end(), is_dir);
}

void check_formats(const std::vector<std::string>& formats, const Config& plugins) {
    std::set<std::string> sinks;
    std::set<std::string> known;
    for (const TypeInfo& type : plugins.types()) {
        if (type.role == "sink") sinks.insert(type.name);
        if (is_format(type)) known.insert(type.name);
    }
    for (const std::string& format : formats) {
        if (known.empty()) plugins.type(format);  // throws, saying why the bundled sinks are missing
        if (known.contains(format)) continue;
        if (sinks.contains(format)) {
            throw UsageError{
                fmt::format("--format: the sink '{}' has no option `dir`, so it cannot write into the output folder. "
                            "Use it in a pipeline file (--print-config gives you one to start from), or choose from {}",
                            format, fmt::join(known, ", "))};
        }
        throw UsageError{
            fmt::format("--format: no format is called '{}'; choose from {}", format, fmt::join(known, ", "))};
    }
}

/// An option that would do nothing is a mistake.
void check_options(const ExportOptions& options, const std::vector<FoundProfile>& profiles) {
    if (options.torch && std::count(options.formats.begin(), options.formats.end(), "csv") == 0)
        throw UsageError{"--torch adds CSV files; add csv to --format"};
    if (options.filter.size() == 1 && options.filter.contains("matches"))
        throw UsageError{
            "--drop needs a flag that says what: --steps, --from, --until, --devices, --streams or --names"};
    const std::string inputs = options.inputs.size() == 1 ? options.inputs.front().string() : "INPUT";
    if (!options.cores.empty() &&
        std::none_of(profiles.begin(), profiles.end(), std::mem_fn(&FoundProfile::has_core_tasks))) {
        std::string flag = options.cores.begin()->first;
        std::replace(flag.begin(), flag.end(), '_', '-');
        throw UsageError{fmt::format("--{} is for PyPTO's leaf tasks, but {} has none", flag, inputs)};
    }
    const auto is_exported = [](const FoundProfile& profile) { return profile.form == Form::exported; };
    if (!options.pmu.empty() && std::all_of(profiles.begin(), profiles.end(), is_exported))
        throw UsageError{fmt::format("--pmu is for raw counters, but {} has none", inputs)};
    if (profiles.size() > 1 && !options.run.stats_files.empty()) {
        throw UsageError{
            fmt::format("--stats takes the account of one run, but {} holds {} captures; each one's output folder "
                        "gets a stats.json without it",
                        inputs, profiles.size())};
    }
}

Settings settings_of(const std::map<std::string, std::string>& values) {
    Settings settings;
    for (const auto& [name, value] : values) settings.emplace_back(name, value);
    return settings;
}

Settings summarize_settings(const ExportOptions& options) {
    Settings settings;
    if (!options.analyses.empty()) settings.emplace_back("analyses", options.analyses);
    for (const auto& [name, values] : options.summarize) {
        settings.push_back(values.size() == 1 ? Setting{name, values.front()} : Setting{name, values});
    }
    return settings;
}

/// Returns the components that give the records.
Inputs add_sources(Config& config, const FoundProfile& profile, const ExportOptions& options) {
    const Settings pmu = options.pmu.empty() ? Settings{} : Settings{{"pmu", options.pmu}};
    Inputs inputs;
    if (profile.form != Form::pypto) {
        // A capture names the group of its own counters, so where there are leaf tasks `pmu` is for those.
        profile.add_reading(config, profile.has_core_tasks ? Settings{} : pmu);
        inputs.push_back(profile.last_component());
    } else if (!options.filter.empty()) {
        throw UsageError{
            fmt::format("{} has only leaf tasks, which the flags that filter do not apply to", profile.place.string())};
    }
    if (profile.has_core_tasks) {
        Settings settings = settings_of(options.cores);
        settings.emplace_back("path", profile.path);
        config.add_source("cores", "pypto", settings).add_transform("leaves", "pmu_decode", {"cores"}, pmu);
        inputs.emplace_back("leaves");
    }
    return inputs;
}

/// Whether the output folder gets a report of all profiles, beside the subfolder of this one.
bool has_parent_report(const PlannedExport& planned, const ExportOptions& options) {
    const std::vector<std::string>& analyses = options.analyses;
    return planned.output != options.output && planned.profile.has_tasks() &&
           (analyses.empty() || std::count(analyses.begin(), analyses.end(), "all") > 0);
}

void build_pipeline(PlannedExport& planned, const ExportOptions& options, bool has_console) {
    Config& config = planned.config;
    Inputs inputs = add_sources(config, planned.profile, options);
    if (!options.filter.empty()) {
        config.add_transform("filter", "filter", {inputs.front()}, settings_of(options.filter));
        inputs.front() = "filter";
    }
    config.add_transform("totals", "summarize", inputs, summarize_settings(options));
    inputs.emplace_back("totals");
    std::set formats(options.formats.begin(), options.formats.end());
    if (planned.profile.has_tasks()) formats.insert("summary");
    for (const std::string& format : formats) {
        Settings settings{{"dir", planned.output}};
        if (format == "csv" && options.torch) settings.emplace_back("torch", true);
        if (format == "html" && has_parent_report(planned, options)) settings.emplace_back("parent", "../report.html");
        config.add_sink(format, format, inputs, settings);
    }
    if (has_console) config.add_sink("console", "console", inputs, {{"top", 5}});  // to fit one screen
    if (std::vector<Problem> problems = config.validate(); !problems.empty()) throw ConfigError{std::move(problems)};
}

/// With `export job -o job`, the subfolder of a rank would be the folder that its profile lies in.
fs::path subfolder_for(const FoundProfile& profile, fs::path folder) {
    std::error_code absent;
    const fs::path real = fs::canonical(folder, absent);
    if (!absent && profile.input.native().starts_with(real.native() + '/')) folder += "_results";
    return folder;
}

/// It follows links. PyPTO's folders are not protected, as its own scripts write into them.
void check_outside_captures(const std::vector<PlannedExport>& plans, std::vector<fs::path> outputs) {
    std::map<fs::path, fs::path> captures;
    for (const PlannedExport& planned : plans) {
        const FoundProfile& profile = planned.profile;
        if (profile.form == Form::capture) captures.emplace(fs::canonical(profile.path), profile.path);
        outputs.push_back(planned.output);
    }
    for (const fs::path& output : outputs) {
        std::error_code unreachable;  // creating the output will say so
        for (fs::path real = fs::weakly_canonical(fs::absolute(output), unreachable); real.has_relative_path();
             real = real.parent_path()) {
            if (!captures.contains(real)) continue;
            throw UsageError{fmt::format("{} is inside the capture {}, which is only ever read; write somewhere else",
                                         output.string(), captures.at(real).string())};
        }
    }
}

}  // namespace

std::vector<PlannedExport> plan_exports(const ExportOptions& options, ProfileSearch& search) {
    if (options.output.empty()) throw UsageError{"the output folder's name is empty; '.' is the current folder"};
    Config plugins;
    for (const fs::path& plugin : options.plugins) plugins.add_plugin(plugin);
    check_formats(options.formats, plugins);
    const std::vector<FoundProfile> profiles = search.find(options.inputs);
    if (profiles.empty()) throw StartError{search.problem};
    check_options(options, profiles);

    std::vector<fs::path> paths;
    paths.reserve(profiles.size());
    for (const FoundProfile& profile : profiles) paths.push_back(profile.place);
    const std::vector<std::string> names = subfolder_names(paths);
    const bool is_single = names.size() == 1;
    std::vector<PlannedExport> plans;
    for (std::size_t i = 0; i < names.size(); ++i) {
        plans.push_back(
            {profiles[i], is_single ? options.output : subfolder_for(profiles[i], options.output / names[i]), plugins});
        build_pipeline(plans.back(), options, is_single && options.run.console);
    }
    std::vector<fs::path> others = options.run.stats_files;
    others.push_back(options.output);
    check_outside_captures(plans, others);
    return plans;
}

}  // namespace npupipe::api
