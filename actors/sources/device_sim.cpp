#include "sources/device_sim.hpp"

#include <chrono>
#include <optional>

#include "decode/fed_capture.hpp"
#include "sim/capture_writer.hpp"
#include "sim/simulator.hpp"
#include "sources/ranks_sim.hpp"

namespace npupipe::actors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Option scenario_file{"scenario", "", "A YAML file of further options. Those given here win"};
constexpr Option save{"save", "", "A folder to write the capture and its truth.csv into"};

/// Records can be this late, as they can from a real runtime.
constexpr std::chrono::nanoseconds lateness = 3ms;
/// Simulated time for each step. It fills a batch, and is soon enough for a paced run.
constexpr std::chrono::nanoseconds step = 10ms;

/// Hands the simulator's bytes to the decoders, to a folder, or to both.
class DeviceSim final : public core::Actor, private wire::Collector {
public:
    DeviceSim(const Options& options, core::Outlet& outlet) : outlet_{outlet}, scenario_{sim::read_scenario(options)} {
        if (outlet.is_read()) decoded_.emplace(outlet);
        if (!options[save].empty()) saved_.emplace(options[save], scenario_);
        simulator_.emplace(scenario_, static_cast<wire::Collector&>(*this), saved_ ? &*saved_ : nullptr);
    }

    core::Work work() override {
        if (!is_decoded_) {
            is_decoded_ = decoded_->decode_and_advance(horizon());
            return core::Work::more;
        }
        if (has_ended_) return core::Work::done;
        if (const std::chrono::nanoseconds ahead = lead(); ahead > 0ns) {
            outlet_.wake_after(ahead);
            return core::Work::idle;
        }
        simulate();
        return core::Work::more;
    }

    void on_stop() override {
        is_stopping_ = true;
        simulator_->wind_down();
        if (scenario_.tasks != 0 && !has_ended_) {
            is_cut_short_ = true;
            outlet_.cut_short();
        }
    }

    void finish(npupipe_ending /*ending*/) override {
        // Without its finish, the folder looks like a killed run's, and has no truth.csv.
        if (saved_ && !is_cut_short_) saved_->finish(simulator_->killed());
        if (!decoded_) outlet_.account().tasks += simulator_->tasks_done();
    }

private:
    void on_metadata(std::string_view path, std::string_view text) override {
        if (decoded_) decoded_->on_metadata(path, text);
        if (saved_) saved_->on_metadata(path, text);
    }

    void on_data(const wire::Channel& channel, wire::Bytes bytes) override {
        // The framework's files are read from disk only.
        if (decoded_ && !wire::is_torch_feed(channel.feed)) decoded_->on_data(channel, bytes);
        if (saved_) saved_->on_data(channel, bytes);
    }

    /// How far a paced run is ahead of real time.
    std::chrono::nanoseconds lead() {
        if (!scenario_.paced || is_stopping_) return 0ns;
        if (!started_) started_ = Clock::now();
        return *started_ + simulator_->elapsed() - Clock::now();
    }

    void simulate() {
        const std::chrono::nanoseconds until = simulator_->elapsed() + step;
        while (!has_ended_ && simulator_->elapsed() < until) has_ended_ = !simulator_->advance();
        outlet_.set_progress(simulator_->tasks_done(), scenario_.tasks);
        if (!decoded_) return;
        if (has_ended_) decoded_->close_expecting_end();
        is_decoded_ = false;
    }

    /// The time that the host and all devices have reached, each by its own clock.
    core::Watermark horizon() {
        if (has_ended_) return core::end_of_time;
        const CaptureInfo& info = decoded_->info();
        core::Watermark now = info.host_clock.unix_ns(Ticks{simulator_->host_ticks()});
        for (const DeviceInfo& device : info.devices) {
            now = std::min(now, device.clock.unix_ns(Ticks{simulator_->device_ticks(device.id)}));
        }
        return now - lateness.count();
    }

    core::Outlet& outlet_;
    sim::Scenario scenario_;
    std::optional<FedCapture> decoded_;
    std::optional<sim::CaptureWriter> saved_;
    std::optional<sim::Simulator> simulator_;
    std::optional<Clock::time_point> started_;
    bool is_decoded_ = true;  ///< up to the horizon
    bool has_ended_ = false;
    bool is_stopping_ = false;
    bool is_cut_short_ = false;
};

}  // namespace

core::ComponentType device_sim_type() {
    std::vector<const npupipe_option*> options = sim::scenario_options();
    options.insert(options.begin(), {scenario_file.raw(), save.raw()});
    return {
        .name = "device_sim",
        .help = "Simulates a profiled process, host and devices, and decodes its bytes as if they were a capture's.",
        .role = core::Role::source,
        .options = std::move(options),
        .options_file = scenario_file.raw()->name,
        .produces = core::host_records | core::device_records,
        .check = [](const Options& given) { return sim::check_scenario(sim::read_scenario(given)); },
        .useful_unread = [](const Options& given) { return !given[save].empty(); },
        .make =
            [](const Options& given, core::Outlet& outlet) {
                const sim::Scenario scenario = sim::read_scenario(given);
                return scenario.ranks == 0 ? core::make_actor<DeviceSim>(given, outlet)
                                           : make_ranks_sim(scenario, given[save], outlet);
            },
    };
}

}  // namespace npupipe::actors
