#include "sources/live.hpp"

#include <cstdlib>

#include "live/collectors.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Option socket{"socket", "",
                        "The path of a Unix socket for collectors to connect to. `npupipe record` needs none"};
constexpr Option in_process{"in_process", false, "Collect from this very process, for a service that embeds npupipe"};
constexpr auto level = Option{"level", 1, "The profiling level. 1 adds operators' types and shapes"}.between(0, 1);
constexpr Option pmu{"pmu", "PipeUtilization", "The PMU group to count for each task, by name or number, or none"};
constexpr auto delay = Option{"delay", 0s, "How long to wait before collecting"}.between(0s, 24h * 365);
constexpr auto duration =
    Option{"duration", 0s, "How long to collect, after the delay. With 0s, it collects until it is stopped"}.between(
        0s, 24h * 365);
constexpr Option while_exists{"while_exists", "", "Collect only while there is a file at this path"};
constexpr Option keep_dir{"keep.dir", "", "A folder to keep the raw bytes in, as a PROF_* folder for each process"};
constexpr auto keep_mib =
    Option{"keep.mib", 1024, "The most that the kept files may take, in MiB. Past it, no more is kept"}.between(
        1, 1 << 30);

std::string check(const Options& options) {
    const std::string problem = options[pmu] == "none" ? "" : wire::problem_on_every_chip(options[pmu]);
    return problem.empty() ? "" : "pmu: " + problem;
}

class Live final : public core::Actor {
public:
    Live(const Options& options, core::Outlet& outlet)
        : collectors_{{outlet, options[level], std::string{options[pmu]}, options[keep_dir], options[keep_mib] << 20}},
          delay_{options[delay]},
          duration_{options[duration]},
          switch_{options[while_exists]} {
        if (!options[keep_dir].empty()) std::filesystem::create_directories(options[keep_dir]);
        if (!options[socket].empty()) collectors_.listen(std::string{options[socket]});
        if (options[in_process]) {
            collectors_.attach(request());
            return;
        }
        const char* given = std::getenv(wire::live::socket_variable);  // NOLINT(concurrency-mt-unsafe): none is set
        if (given != nullptr && *given != '\0' && given != options[socket]) collectors_.listen(given);
        is_recording_ = given != nullptr;
        if (collectors_.is_listening()) return;
        throw std::runtime_error(
            "has nothing to collect from. Run the pipeline with `npupipe record PIPELINE -- COMMAND`, or set `socket` "
            "or `in_process`");
    }

    core::Work work() override { return collectors_.work(request(), is_stopping_ && is_recording_); }
    void on_stop() override { is_stopping_ = true; }
    void finish(npupipe_ending /*ending*/) override { collectors_.require_kernels(); }

private:
    Request request() const {
        const Clock::duration age = Clock::now() - started_;
        if (is_stopping_ || (duration_ > 0s && age >= delay_ + duration_)) return Request::disconnect;
        std::error_code unreachable;
        const bool is_on = age >= delay_ && (switch_.empty() || std::filesystem::exists(switch_, unreachable));
        return is_on ? Request::on : Request::off;
    }

    Collectors collectors_;
    std::chrono::nanoseconds delay_;
    std::chrono::nanoseconds duration_;
    std::filesystem::path switch_;
    Clock::time_point started_ = Clock::now();
    bool is_recording_ = false;
    bool is_stopping_ = false;
};

}  // namespace

core::ComponentType live_type() {
    return {
        .name = "live",
        .help = "Takes the records of running processes from the collector inside each, and decodes them.",
        .role = core::Role::source,
        .options = {socket.raw(), in_process.raw(), level.raw(), pmu.raw(), delay.raw(), duration.raw(),
                    while_exists.raw(), keep_dir.raw(), keep_mib.raw()},
        .produces = core::host_records | core::device_records,
        .check = check,
        .make = core::make_actor<Live>,
        .is_live = true,
    };
}

}  // namespace npupipe::actors
