#include "run.hpp"

#include <npupipe/pipeline.hpp>

#include <algorithm>
#include <chrono>
#include <list>
#include <set>

#include "signals.hpp"
#include "stats_file.hpp"
#include "terminal.hpp"

namespace npupipe::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 100ms;
/// A short run has all its warnings at its end.
constexpr int quiet_ticks = 30;
constexpr auto drain_deadline = 30s;

}  // namespace

Report until_stopped(Pipeline& pipeline) {
    pipeline.start();
    for (Watch watch; !stop_requested();) {
        if (watch.has_ended(pipeline)) return pipeline.report();
    }
    print_diagnostic("Stopping: finishing what has been read. Interrupt again to quit at once.");
    return drain(pipeline);
}

bool Watch::has_ended(Pipeline& pipeline) {
    if (pipeline.wait_for(tick)) return true;
    const Report report = pipeline.report();
    if (ProgressLine::is_visible() && report.progress >= 0) progress_.show(report.progress);
    if (report.progress >= 0 || ++ticks_ < quiet_ticks) return false;
    for (const std::string& warning : report.warnings) {
        std::string kind = warning.substr(0, warning.find_first_of(":."));
        std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
        if (told_.insert(kind.substr(0, kind.find(" ("))).second) print_diagnostic("warning: so far, " + warning);
    }
    return false;
}

Report drain(Pipeline& pipeline) {
    pipeline.stop(drain_deadline);
    return pipeline.wait();
}

Settings OptionFlags::settings() const {
    Settings settings;
    for (const auto& [name, value] : values) settings.emplace_back(name, value);
    return settings;
}

std::string flag_of(std::string option) {
    std::replace(option.begin(), option.end(), '_', '-');
    return "--" + option.substr(option.rfind('.') + 1);
}

void require_valid(const Config& config, const std::vector<OptionFlags>& flags) {
    std::vector<Problem> problems = config.validate();
    for (Problem& problem : problems) {
        for (const auto& [component, values] : flags) {
            if (!problem.file.empty() || !problem.path.starts_with(component)) continue;
            const std::string option = problem.path.substr(std::min(component.size() + 1, problem.path.size()));
            problem.path = values.contains(option) ? flag_of(option) : "";
            // A check of the whole component begins with the option that it blames.
            const std::string blamed = problem.message.substr(0, problem.message.find_first_of(" :"));
            if (option.empty() && values.contains(blamed)) problem.message.replace(0, blamed.size(), flag_of(blamed));
        }
    }
    if (!problems.empty()) throw ConfigError{std::move(problems)};
}

Status run(const Config& config, const RunFlags& flags) {
    catch_stop_signals();
    return run(config, flags, until_stopped);
}

Status run(const Config& config, const RunFlags& flags, const Supervisor& supervise) {
    std::set<std::filesystem::path> stats_paths;
    for (const std::filesystem::path& path : flags.stats) stats_paths.insert(absolute(path).lexically_normal());
    for (const std::filesystem::path& path : stats_paths) remove_stale_stats(path);

    Pipeline pipeline{config, flags.threads};
    std::list<StatsFile> stats_files{stats_paths.begin(), stats_paths.end()};
    const Report report = supervise(pipeline);

    for (const std::string& warning : report.warnings) print_diagnostic("warning: " + warning);
    for (const std::string& error : report.errors) print_error(error);
    for (StatsFile& file : stats_files) file.write(report);

    if (!report.errors.empty() || report.interrupted) return Status::failed;
    return flags.strict && !report.complete() ? Status::lost_data : Status::done;
}

}  // namespace npupipe::cli
