#include "run.hpp"

#include <npupipe/pipeline.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

#include "signals.hpp"
#include "terminal.hpp"

namespace npupipe::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 100ms;
/// A short run has all its warnings at its end.
constexpr int quiet_ticks = 30;
constexpr auto drain_deadline = 30s;

Report until_stopped(Pipeline& pipeline) {
    pipeline.start();
    for (Watch watch; !is_stopping();) {
        if (watch.has_ended(pipeline)) return pipeline.report();
    }
    return drain(pipeline);
}

}  // namespace

bool is_stopping() {
    static bool has_told = false;
    if (!stop_requested()) return false;
    if (!std::exchange(has_told, true))
        print_diagnostic("Stopping: finishing what has been read. Interrupt again to quit at once.");
    return true;
}

bool Watch::has_ended(Pipeline& pipeline) {
    if (pipeline.wait_for(tick)) return true;
    const Report report = pipeline.report();
    progress_.show(report.progress);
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

ConfigError with_flag_names(std::vector<Problem> problems, const std::vector<OptionFlags>& flags) {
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
    return ConfigError{std::move(problems)};
}

void require_valid(const Config& config, const std::vector<OptionFlags>& flags) {
    std::vector<Problem> problems = config.validate();
    if (!problems.empty()) throw with_flag_names(std::move(problems), flags);
}

Status run(const Config& config, const RunFlags& flags) {
    catch_stop_signals();
    return run(config, flags, until_stopped);
}

Status run(Config config, const RunFlags& flags, const Supervisor& supervise) {
    for (const std::filesystem::path& file : flags.stats) config.add_stats_file(file);
    Pipeline pipeline{config.set_force(flags.force), flags.threads};
    return conclude(supervise(pipeline), flags);
}

Status conclude(const Report& report, const RunFlags& flags) {
    for (const std::string& warning : report.warnings) print_diagnostic("warning: " + warning);
    for (const std::string& error : report.errors) print_error(error);
    if (!report.succeeded()) return Status::failed;
    return flags.strict && !report.complete() ? Status::lost_data : Status::done;
}

}  // namespace npupipe::cli
