#include "record.hpp"

#include <npupipe/npupipe.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "child.hpp"
#include "support/scratch_folder.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): the environment is changed only while there is one thread
namespace npupipe::cli {
namespace {

namespace fs = std::filesystem;

/// The loader splits LD_PRELOAD at spaces and colons, and has no escape for them.
fs::path preloadable_collector(const ScratchFolder& folder) {
    fs::path collector = collector_path();
    if (!fs::exists(collector)) throw std::runtime_error(collector.string() + " is missing; install npupipe again");
    if (collector.string().find_first_of(" :") == std::string::npos) return collector;
    fs::create_symlink(collector, folder.path() / collector.filename());
    return folder.path() / collector.filename();
}

void require_live_source(const Report& report) {
    const auto is_live = [](const ComponentReport& component) { return component.type == "live"; };
    if (std::any_of(report.components.begin(), report.components.end(), is_live)) return;
    throw UsageError{"the pipeline has no source of type 'live', so nothing would be recorded; see configs/live.yaml"};
}

}  // namespace

Status record(const Config& config, const std::vector<std::string>& command, const RunFlags& flags) {
    if (command.empty())
        throw UsageError{"no command was given; write it after two dashes: `npupipe record FILE -- COMMAND`"};
    require_valid(config);
    const ScratchFolder folder;
    const char* preloaded = std::getenv("LD_PRELOAD");
    const std::string preload =
        (preloaded == nullptr ? "" : std::string{preloaded} + ':') + preloadable_collector(folder).string();
    ::setenv("LD_PRELOAD", preload.c_str(), 1);
    ::setenv("NPUPIPE_SOCKET", (folder.path() / "socket").c_str(), 1);

    int failure = 0;
    const auto beside_command = [&](Pipeline& pipeline) {
        require_live_source(pipeline.report());
        Child child{command};
        pipeline.start();
        // The command runs on if the pipeline ends first, as it does after a `duration` or a failure.
        for (Watch watch; !child.has_ended() && !watch.has_ended(pipeline);) continue;
        failure = child.wait();
        // A signal is the usual way to end a service, whatever status that gives.
        const bool was_stopped = Child::was_signalled() || failure == 128 + SIGINT || failure == 128 + SIGTERM;
        if (failure != 0 && !was_stopped) pipeline.keep_earlier_results();
        return drain(pipeline);
    };
    try {
        const Status status = run(config, flags, beside_command);
        return failure != 0 ? static_cast<Status>(failure) : status;
    } catch (const Child::NotStarted& error) {
        print_error(error.what());
        return static_cast<Status>(error.status());
    }
}

}  // namespace npupipe::cli
// NOLINTEND(concurrency-mt-unsafe)
