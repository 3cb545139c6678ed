#include "pypto/live_cores.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace npupipe::actors {

LiveCores::LiveCores(wire::OperatorDevice& device, const CoreDevice& facts, std::uint32_t cube_cores,
                     std::string topology_file, core::Outlet& outlet)
    : device_{device},
      facts_{facts},
      topology_file_{std::move(topology_file)},
      names_{outlet.names()},
      account_{outlet.account()},
      buffers_{device, device.handshake(), cube_cores, account_},
      held_{account_},
      writer_{outlet} {
    poller_.emplace(device, buffers_.addresses(), device.thread_stages(), *facts.arch, account_);
}

void LiveCores::poll() {
    poller_.value().poll(held_.trace());
    pass_on(held_.take(poller_->finished_rounds()));
}

void LiveCores::flush(bool resets) {
    if (resets) {
        poller_.value().dump(held_.trace());
        poller_->reset();
    } else {
        poller_.value().catch_up(held_.trace());
    }
    pass_on(resets ? held_.take_all() : held_.take(poller_->finished_rounds()));
}

/// The buffers are withdrawn one by one, so a launch that begins meanwhile finds only some of them. A launch that ran a
/// task before the withdrawal has found them all.
void LiveCores::end() {
    device_.wind_down();
    poller_.value().catch_up(held_.trace());
    const std::int64_t latest_start_ns = held_.latest_start_ns();
    buffers_.withdraw();
    poller_->dump(held_.trace());
    poller_.reset();
    buffers_.release();

    std::vector<Round> rounds = held_.take_all();
    const auto began_later = [&](const Round& round) {
        return !round.runs.empty() && round.runs.front().start_ns > latest_start_ns;
    };
    account_.note(core::reason::round_at_stop, std::count_if(rounds.begin(), rounds.end(), began_later));
    pass_on(std::move(rounds));
    if (!has_rounds_) account_.note(core::reason::no_core_tasks);
}

void LiveCores::pass_on(std::vector<Round> rounds) {
    if (rounds.empty()) return;
    if (!std::exchange(has_rounds_, true)) writer_.begin(facts_, read_topology(), {});
    writer_.add(std::move(rounds), held_.trace().idle_cores);
}

/// PyPTO writes the file during the launch, so it cannot be read sooner.
std::shared_ptr<const Topology> LiveCores::read_topology() {
    std::istringstream text{topology_file_.empty() ? device_.topology() : ""};
    if (text.peek() == EOF) return load_topology(topology_file_, names_, account_);
    return std::make_shared<const Topology>(text, "the simulator's topology", account_);
}

}  // namespace npupipe::actors
