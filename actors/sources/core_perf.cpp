#include "sources/core_perf.hpp"

#include <chrono>
#include <optional>

#include "pypto/ascend_memory.hpp"
#include "pypto/live_cores.hpp"
#include "sources/core_sim.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto memory = Option{"memory", required<std::string_view>,
                               "Where the buffers are: on a real device, through the runtime, or in the simulator"}
                            .among("runtime|simulator");
constexpr auto arch =
    Option{"arch", "auto", "The device's architecture. By default the runtime is asked, and the simulator is DAV_2201"}
        .among("auto|DAV_2201|DAV_3510");
constexpr auto cube_cores =
    Option{"cube_cores", 0, "The device's cube cores, each with two vector cores. By default 24 or 36, by `arch`"}
        .between(0, 42);
constexpr auto poll = Option{"poll", 10ms, "How often to look for new entries"}.between(100us, 60s);
constexpr auto reset =
    Option{"reset", "start", "When to empty the buffers. Choose flush only if no launch is under way at a flush"}.among(
        "start|flush");
constexpr auto duration =
    Option{"duration", 0s, "How long the source runs. With 0s, it runs until it is stopped"}.between(0s, 24h * 365);
constexpr Option topology{
    "topology", "", "PyPTO's dependency file (dyn_topo.txt), or 'none'. It is read when the first round has ended"};
constexpr auto device =
    Option{"device", 0, "The device number that this source writes into its records"}.between(0, 63);
constexpr auto handshake = Option{"handshake", 0, "The device address of PyPTO's handshake area"}.between(0, INT64_MAX);
constexpr auto thread_stages =
    Option{"thread_stages", 0, "The device address of the AI CPU threads' stage times; 0 if they are not wanted"}
        .between(0, INT64_MAX);
constexpr Option library{"library", "", "The runtime's library. By default the toolkit's libascendcl.so"};

const wire::CoreArch& arch_of(const Options& options) {
    if (const wire::CoreArch* named = core_arch_named(options[arch])) return *named;
    return options[memory] == "runtime" ? arch_of_runtime(std::string{options[library]}) : wire::dav_2201;
}

std::uint32_t cube_cores_of(const Options& options) {
    const auto given = static_cast<std::uint32_t>(options[cube_cores]);
    return given != 0 ? given : arch_of(options).cube_cores;
}

std::string check(const Options& options) {
    if (options[memory] == "runtime") {
        if (!options[core_sim_save].empty()) return "sim.save is for `memory: simulator`";
        return options[handshake] == 0 ? "`memory: runtime` needs the address in `handshake`" : "";
    }
    if (options[reset] == "flush")
        return "the simulator launches without a pause, so its buffers cannot be reset at a flush";
    return check_core_sim(options, arch_of(options), cube_cores_of(options));
}

class CorePerf final : public core::Actor {
public:
    CorePerf(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          period_{options[poll]},
          duration_{options[duration]},
          resets_at_flush_{options[reset] == "flush"} {
        device_ = options[memory] == "runtime"
                      ? open_ascend_memory(std::string{options[library]}, options[handshake], options[thread_stages])
                      : open_core_sim(options, arch_of(options), cube_cores_of(options), outlet.is_read());
        if (!device_) return;
        const CoreDevice facts{&arch_of(options), static_cast<std::uint32_t>(options[device])};
        cores_.emplace(*device_, facts, cube_cores_of(options), std::string{options[topology]}, outlet);
    }

    core::Work work() override {
        if (cores_ && cores_->write()) return core::Work::more;
        if (!cores_ || cores_->has_ended()) return core::Work::done;
        if (!started_) {
            next_poll_ = started_.emplace(Clock::now());
            device_->start();
        }
        const bool is_over = duration_ > 0ns && Clock::now() - *started_ >= duration_;
        if (is_stopping_ || is_over || device_->has_ended()) {
            cores_->end();
        } else if (const Clock::duration left = next_poll_ - Clock::now(); left > 0ns) {
            outlet_.wake_after(left);
            return core::Work::idle;
        } else {
            cores_->poll();
            next_poll_ = Clock::now() + period_;
        }
        return core::Work::more;
    }

    void on_stop() override { is_stopping_ = true; }

    void on_flush() override {
        if (!cores_ || cores_->has_ended()) return;
        cores_->flush(resets_at_flush_);
        while (cores_->write()) continue;
    }

private:
    core::Outlet& outlet_;
    std::chrono::nanoseconds period_;
    std::chrono::nanoseconds duration_;
    bool resets_at_flush_;
    std::unique_ptr<wire::OperatorDevice> device_;  ///< null if the simulator only saves files
    std::optional<LiveCores> cores_;
    std::optional<Clock::time_point> started_;
    Clock::time_point next_poll_;
    bool is_stopping_ = false;
};

}  // namespace

core::ComponentType core_perf_type() {
    std::vector<const npupipe_option*> options{
        memory.raw(),   arch.raw(),   cube_cores.raw(), poll.raw(),          reset.raw(),   duration.raw(),
        topology.raw(), device.raw(), handshake.raw(),  thread_stages.raw(), library.raw(), core_sim_save.raw()};
    for (const npupipe_option* option : core_sim_options()) options.push_back(option);
    return {
        .name = "core_perf",
        .help = "Gives the cores of a PyPTO operator their buffers, and reads leaf tasks from them as it runs.",
        .role = core::Role::source,
        .options = std::move(options),
        .produces = core::timed_records,
        .check = check,
        .useful_unread = [](const Options& given) { return !given[core_sim_save].empty(); },
        .make = core::make_actor<CorePerf>,
    };
}

}  // namespace npupipe::actors
