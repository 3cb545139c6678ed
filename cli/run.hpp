// Runs a pipeline to its end, for every command that runs one.
#pragma once

#include <npupipe/pipeline.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "status.hpp"
#include "terminal.hpp"

namespace npupipe::cli {

struct RunFlags {
    unsigned threads = 0;                      ///< 0 leaves it to the library
    std::vector<std::filesystem::path> stats;  ///< each gets the account
    bool strict = false;
    bool force = false;
};

/// Options of one component that the user gave as flags.
struct OptionFlags {
    std::string component;                      ///< such as transforms.filter
    std::map<std::string, std::string> values;  ///< by the option's name, which `flag_of` turns into the flag's

    Settings settings() const;
};

/// Such as "--cube-cores" for cube_cores, and "--tasks" for sim.tasks.
std::string flag_of(std::string option);

/// A problem with one of `flags` then names the flag, and not the component.
ConfigError with_flag_names(std::vector<Problem> problems, const std::vector<OptionFlags>& flags);

/// Throws that, unless the configuration is valid.
void require_valid(const Config& config, const std::vector<OptionFlags>& flags = {});

/// Starts a pipeline, waits for it, and returns its report.
using Supervisor = std::function<Report(Pipeline&)>;

/// Waits for a tenth of a second, or the end. Meanwhile it prints the first warning of each kind, if the run has no
/// known end and so may go on for days.
class Watch {
public:
    bool has_ended(Pipeline& pipeline);

private:
    ProgressLine progress_;
    std::set<std::string> told_;  ///< the warnings, less their digits
    int ticks_ = 0;
};

/// Whether a signal has asked to stop, once `catch_stop_signals` was called. The first time, it tells the user.
bool is_stopping();

/// Prints the warnings and errors of a run, and returns its status.
Status conclude(const Report& report, const RunFlags& flags);

/// Stops the sources, and waits for the rest.
Report drain(Pipeline& pipeline);

/// Shows progress, drains on a signal, writes the account, and prints the warnings and errors.
/// Throws if the pipeline cannot start.
Status run(const Config& config, const RunFlags& flags);
/// As above, but it leaves signals and waiting to the caller.
Status run(Config config, const RunFlags& flags, const Supervisor& supervise);

}  // namespace npupipe::cli
