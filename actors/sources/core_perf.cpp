#include "sources/core_perf.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <sstream>
#include <utility>

#include "pypto/ascend_memory.hpp"
#include "pypto/buffers.hpp"
#include "pypto/live_rounds.hpp"
#include "pypto/poller.hpp"
#include "pypto/round_writer.hpp"
#include "sim/pypto/device.hpp"
#include "sim/pypto/output_folder.hpp"
#include "sources/core_options.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto memory =
    Option{"memory", required<std::string_view>, "Whose device memory holds the buffers"}.among("runtime|simulator");
constexpr auto arch = Option{"arch", "DAV_2201", "The device's architecture"}.among("DAV_2201|DAV_3510");
constexpr auto cube_cores =
    Option{"cube_cores", 0, "The device's cube cores, each with two vector cores. By default 24 or 36, by `arch`"}
        .between(0, 42);
constexpr auto poll = Option{"poll", 10ms, "How often to look for new entries"}.between(100us, 60s);
constexpr auto reset =
    Option{"reset", "start", "When to empty the buffers. Choose flush only if no launch is under way at a flush"}.among(
        "start|flush");
constexpr auto duration = Option{"duration", 0s, "When to end by itself; 0 for never"}.between(0s, 24h * 365);
constexpr Option topology{"topology", "",
                          "The operator's dyn_topo.txt, or none. It is read when the first round has ended"};
constexpr auto device = Option{"device", 0, "The number that its records get"}.between(0, 63);
constexpr auto handshake = Option{"handshake", 0, "The device address of PyPTO's handshake area"}.between(0, INT64_MAX);
constexpr auto thread_stages =
    Option{"thread_stages", 0, "Likewise of the AI CPU threads' stage times, if they are wanted"}.between(0, INT64_MAX);
constexpr Option library{"library", "", "The runtime's library. By default the toolkit's libascendcl.so"};
constexpr Option save{"sim.save", "", "A folder to write PyPTO's files and truth.csv into"};

std::uint32_t cube_cores_of(const Options& options) {
    const auto given = static_cast<std::uint32_t>(options[cube_cores]);
    return given != 0 ? given : core_arch_named(options[arch])->cube_cores;
}

sim::CoreScenario scenario_of(const Options& options) {
    return sim::read_core_scenario(options, *core_arch_named(options[arch]), cube_cores_of(options));
}

std::string check(const Options& options) {
    if (options[memory] == "runtime") {
        if (!options[save].empty()) return "sim.save is for `memory: simulator`";
        return options[handshake] == 0 ? "`memory: runtime` needs the address in `handshake`" : "";
    }
    if (options[reset] == "flush")
        return "the simulator launches without a pause, so its buffers cannot be reset at a flush";
    return sim::check_core_scenario(scenario_of(options), !options[save].empty());
}

class CorePerf final : public core::Actor {
public:
    CorePerf(const Options& options, core::Outlet& outlet)
        : outlet_{outlet},
          device_{core_arch_named(options[arch]), static_cast<std::uint32_t>(options[device])},
          period_{options[poll]},
          duration_{options[duration]},
          resets_at_flush_{options[reset] == "flush"},
          topology_file_{options[topology]} {
        wire::DeviceAddress slots = options[handshake];
        wire::DeviceAddress stages = options[thread_stages];
        if (options[memory] == "runtime") {
            memory_ = open_ascend_memory(std::string{options[library]});
        } else {
            const sim::CoreScenario scenario = scenario_of(options);
            if (!options[save].empty()) sim::write_pypto_folder(options[save], scenario);
            if (!outlet.is_read()) return;
            auto made = std::make_unique<sim::CoreDevice>(scenario);
            simulated_ = made.get();
            memory_ = std::move(made);
            slots = simulated_->handshake();
            stages = simulated_->thread_stages();
        }
        buffers_.emplace(*memory_, slots, cube_cores_of(options), outlet.account());
        poller_.emplace(*memory_, buffers_->addresses(), stages, *device_.arch, outlet.account());
    }

    core::Work work() override {
        if (writer_.write()) return core::Work::more;
        if (!poller_) return core::Work::done;
        if (!started_) start();
        const bool is_over = duration_ > 0ns && Clock::now() - *started_ >= duration_;
        if (is_stopping_ || is_over || (simulated_ != nullptr && simulated_->has_ended())) {
            end();
        } else if (const Clock::duration left = next_poll_ - Clock::now(); left > 0ns) {
            outlet_.wake_after(left);
            return core::Work::idle;
        } else {
            poller_->poll(held_.trace());
            pass_on(held_.take(poller_->finished_rounds()));
            next_poll_ = Clock::now() + period_;
        }
        return core::Work::more;
    }

    void on_stop() override { is_stopping_ = true; }

    void on_flush() override {
        if (!poller_) return;
        if (resets_at_flush_) {
            poller_->dump(held_.trace());
            poller_->reset();
            pass_on(held_.take_all());
        } else {
            poller_->catch_up(held_.trace());
            pass_on(held_.take(poller_->finished_rounds()));
        }
        while (writer_.write()) continue;
    }

private:
    void start() {
        next_poll_ = started_.emplace(Clock::now());
        if (simulated_ != nullptr) simulated_->start();
    }

    /// The buffers are withdrawn one by one, so a launch that begins meanwhile finds only some. One that has run a task
    /// before then has found all.
    void end() {
        if (simulated_ != nullptr) simulated_->wind_down();
        poller_->catch_up(held_.trace());
        const std::int64_t latest_start_ns = held_.latest_start_ns();
        buffers_->withdraw();
        poller_->dump(held_.trace());
        poller_.reset();
        buffers_->release();

        std::vector<Round> rounds = held_.take_all();
        const auto began_later = [&](const Round& round) {
            return !round.runs.empty() && round.runs.front().start_ns > latest_start_ns;
        };
        outlet_.account().note(core::reason::round_at_stop, std::count_if(rounds.begin(), rounds.end(), began_later));
        pass_on(std::move(rounds));
        if (!has_rounds_) outlet_.account().note(core::reason::no_core_tasks);
    }

    void pass_on(std::vector<Round> rounds) {
        if (rounds.empty()) return;
        if (!std::exchange(has_rounds_, true)) writer_.begin(device_, read_topology(), {});
        writer_.add(std::move(rounds), held_.trace().idle_cores);
    }

    /// PyPTO writes it during the launch.
    std::shared_ptr<const Topology> read_topology() {
        if (simulated_ == nullptr || !topology_file_.empty()) return load_topology(topology_file_, outlet_.account());
        std::istringstream text{simulated_->topology()};
        return std::make_shared<const Topology>(text, "the simulator's topology", outlet_.account());
    }

    core::Outlet& outlet_;
    CoreDevice device_;
    std::chrono::nanoseconds period_;
    std::chrono::nanoseconds duration_;
    bool resets_at_flush_;
    std::string topology_file_;
    std::unique_ptr<wire::DeviceMemoryAccess> memory_;
    sim::CoreDevice* simulated_ = nullptr;  ///< the same object, if it is the simulator's
    std::optional<CoreBuffers> buffers_;
    std::optional<CorePoller> poller_;  ///< until the final dump
    LiveRounds held_{outlet_.account()};
    RoundWriter writer_{outlet_};
    std::optional<Clock::time_point> started_;
    Clock::time_point next_poll_;
    bool has_rounds_ = false;
    bool is_stopping_ = false;
};

}  // namespace

core::ComponentType core_perf_type() {
    std::vector<const npupipe_option*> options{memory.raw(),    arch.raw(),          cube_cores.raw(), poll.raw(),
                                               reset.raw(),     duration.raw(),      topology.raw(),   device.raw(),
                                               handshake.raw(), thread_stages.raw(), library.raw(),    save.raw()};
    for (const npupipe_option* option : sim::core_scenario_options()) options.push_back(option);
    return {
        .name = "core_perf",
        .help = "Gives the cores of a PyPTO operator their buffers, and reads leaf tasks from them as it runs.",
        .role = core::Role::source,
        .options = std::move(options),
        .produces = core::timed_records,
        .check = check,
        .useful_unread = [](const Options& given) { return !given[save].empty(); },
        .make = core::make_actor<CorePerf>,
    };
}

}  // namespace npupipe::actors
