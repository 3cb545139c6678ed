#include "sources/live.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "live/own_collector.hpp"
#include "live/peer.hpp"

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
constexpr auto duration = Option{"duration", 0s, "When to end, counted from then; 0 for never"}.between(0s, 24h * 365);
constexpr Option while_exists{"while_exists", "", "Collect only while there is a file at this path"};
constexpr Option keep_dir{"keep.dir", "", "A folder to keep the raw bytes in, as a PROF_* folder for each process"};
constexpr auto keep_mib = Option{"keep.mib", 1024, "Keeping stops at this size"}.between(1, 1 << 30);

constexpr std::size_t max_peers = 1024;
/// A collector that is told to stop, and sends nothing for so long, is cut off.
constexpr auto stop_patience = 3s;
constexpr auto greeting_patience = 3s;

std::string check(const Options& options) {
    const std::string problem = options[pmu] == "none" ? "" : wire::problem_on_every_chip(options[pmu]);
    return problem.empty() ? "" : "pmu: " + problem;
}

std::string advice_for(const std::string& refusal) {
    return fmt::format("{}. Run it on a host with the Ascend driver, with the toolkit's set_env.sh sourced", refusal);
}

/// Takes its socket's file away again.
struct Listener {
    explicit Listener(const std::string& at)
        : socket{wire::LocalSocket::listen(at)}, path{std::filesystem::absolute(at)} {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { std::remove(path.c_str()); }

    wire::LocalSocket socket;
    std::filesystem::path path;
};

class Live final : public core::Actor {
public:
    Live(const Options& options, core::Outlet& outlet)
        : run_{outlet, options[level], std::string{options[pmu]}, options[keep_dir], options[keep_mib] << 20},
          delay_{options[delay]},
          duration_{options[duration]},
          switch_{options[while_exists]} {
        if (!run_.keep.empty()) std::filesystem::create_directories(run_.keep);
        if (!options[socket].empty()) listeners_.emplace_back(std::string{options[socket]});
        if (options[in_process]) {
            attach();
            return;
        }
        const char* given = std::getenv(wire::live::socket_variable);  // NOLINT(concurrency-mt-unsafe): none is set
        if (given != nullptr && *given != '\0' && given != options[socket]) listeners_.emplace_back(given);
        is_recording_ = given != nullptr;
        if (!listeners_.empty()) return;
        throw std::runtime_error(
            "has nothing to collect from. Run the pipeline with `npupipe record PIPELINE -- COMMAND`, or set `socket` "
            "or `in_process`");
    }

    core::Work work() override {
        const Peer::Wish now = wish();
        accept();
        bool has_worked = false;
        for (Peer& peer : peers_) {
            if (waited_ > stop_patience) peer.cut_off();
            has_worked |= peer.step(now);
            if (!peer.refusal().empty()) refusal_ = peer.refusal();
            has_greeted_ |= peer.is_greeted() && peer.refusal().empty();
        }
        const auto has_outlived = [&](const Peer& peer) { return peer.is_over() && peer.was_cut_short(); };
        if (const auto count = std::count_if(peers_.begin(), peers_.end(), has_outlived);
            count > 0 && is_stopping_ && is_recording_) {
            run_.outlet.account().note(core::reason::process_outlived, count);
        }
        peers_.remove_if([](const Peer& peer) { return peer.is_over(); });
        advance();
        if (has_worked || now != Peer::Wish::hang_up) waited_ = 0s;
        if (has_worked) return core::Work::more;
        if (now == Peer::Wish::hang_up && peers_.empty()) return core::Work::done;
        // A socket holds only part of a pass.
        const bool is_in_pass = std::any_of(peers_.begin(), peers_.end(), std::mem_fn(&Peer::is_in_pass));
        const std::chrono::microseconds pause = is_in_pass ? 200us : 5ms;
        waited_ += pause;
        run_.outlet.wake_after(pause);
        return core::Work::idle;
    }

    void on_stop() override { is_stopping_ = true; }

    void finish(npupipe_ending /*ending*/) override {
        if (run_.kernels == 0 || run_.log_bytes == 0) throw std::runtime_error("saw no kernel: " + why_empty());
    }

private:
    /// It returns once collection is under way, so that the service's next launch is seen.
    void attach() {
        Peer& peer = peers_.emplace_back(attach_own_collector(), run_);
        const Clock::time_point deadline = Clock::now() + greeting_patience;
        while (!peer.is_greeted() && !peer.is_over() && Clock::now() < deadline) {
            if (!peer.step(wish())) peer.socket().wait_for_input(10ms);
        }
        if (!peer.refusal().empty()) throw std::runtime_error("cannot collect: " + advice_for(peer.refusal()));
        peer.tell(wish());
        peer.socket().wait_for_input(greeting_patience);
    }

    Peer::Wish wish() {
        const Clock::duration age = Clock::now() - started_;
        if (is_stopping_ || (duration_ > 0s && age >= delay_ + duration_)) return Peer::Wish::hang_up;
        std::error_code unreachable;
        const bool is_on = age >= delay_ && (switch_.empty() || std::filesystem::exists(switch_, unreachable));
        was_on_ |= is_on;
        return is_on ? Peer::Wish::on : Peer::Wish::off;
    }

    void accept() {
        for (const Listener& listener : listeners_) {
            while (peers_.size() < max_peers) {
                wire::LocalSocket accepted = listener.socket.accept();
                if (!accepted.is_open()) break;
                peers_.emplace_back(std::move(accepted), run_);
            }
        }
    }

    /// Each session has a watermark of its own, so this one only says that time passes.
    void advance() {
        for (const Peer& peer : peers_) {
            if (const auto time = peer.horizon(); time && *time != core::end_of_time) run_.outlet.advance(*time);
        }
    }

    std::string why_empty() const {
        if (!run_.obstacle.empty()) return run_.obstacle;
        if (!has_greeted_ && !refusal_.empty()) return advice_for(refusal_);
        if (!has_greeted_) {
            return "no process set a device with the collector inside it. Check that the program uses an NPU, and that "
                   "LD_PRELOAD and NPUPIPE_SOCKET reach it: sudo, containers and static programs drop them";
        }
        if (!was_on_) return "collection was never on. Shorten `delay`, or create the file of `while_exists`";
        if (run_.sessions == 0) return "no device was set while collection was on. Collect for longer";
        if (run_.kernels > 0) return "the devices logged none of those that were launched. Check the driver's log";
        return "none was launched while collection was on. Check that the work runs on the NPU, and that no other "
               "profiler in the process takes its records";
    }

    LiveRun run_;
    std::chrono::nanoseconds delay_;
    std::chrono::nanoseconds duration_;
    std::filesystem::path switch_;
    std::list<Listener> listeners_;
    std::list<Peer> peers_;
    Clock::time_point started_ = Clock::now();
    /// In vain, for collectors to hang up. It is no difference of times, so that a stall of this process does not
    /// count.
    std::chrono::microseconds waited_{};
    std::string refusal_;
    bool has_greeted_ = false;
    bool is_recording_ = false;
    bool was_on_ = false;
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
    };
}

}  // namespace npupipe::actors
