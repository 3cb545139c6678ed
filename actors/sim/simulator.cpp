#include "sim/simulator.hpp"

#include <deque>
#include <stdexcept>

#include "sim/metadata.hpp"
#include "sim/workload.hpp"

namespace npupipe::sim {
namespace {

/// A late record misses one delivery, so it is less than two of these late.
constexpr Time slice_time = 1ms;

/// What a reader needs before the first record. No fault but `no_dictionaries` hits it.
void send_preamble(Runtime& runtime, wire::Collector& collector) {
    if (!runtime.scenario.faults.no_dictionaries) {
        const std::string hashes = runtime.catalog.hash_dictionary();
        const std::string types = runtime.catalog.type_dictionary();
        collector.on_data({wire::Feed::hash_dictionary}, std::as_bytes(std::span{hashes}));
        collector.on_data({wire::Feed::type_dictionary}, std::as_bytes(std::span{types}));
    }
    if (id_encoding(runtime.scenario) == wire::IdEncoding::expanded) {
        const HostLog main_thread{runtime.scenario, runtime.outboxes, process_id};
        collector.on_data({wire::Feed::expand_stream_spec}, wire::bytes_of(main_thread.expand_stream_spec()));
    }
}

}  // namespace

struct Simulator::State {
    State(const Scenario& scenario, wire::Collector& destination, TruthSink* truth)
        : runtime{scenario, truth}, collector{destination} {}

    Runtime runtime;
    wire::Collector& collector;
    std::deque<Workload> threads;
    bool ended = false;
};

Simulator::Simulator(const Scenario& scenario, wire::Collector& collector, TruthSink* truth) {
    if (const std::string problem = check_scenario(scenario); !problem.empty()) throw std::invalid_argument(problem);
    state_ = std::make_unique<State>(scenario, collector, truth);
    for (Device& device : state_->runtime.devices) {
        for (std::uint32_t index = 0; index < scenario.threads; ++index) {
            state_->threads.emplace_back(state_->runtime, device, index);
        }
    }
    send_start_metadata(scenario, collector);
}

Simulator::~Simulator() = default;

bool Simulator::advance() {
    if (state_->ended) return false;
    Runtime& runtime = state_->runtime;
    if (elapsed() == 0ns) send_preamble(runtime, state_->collector);

    const Time limit = elapsed() + slice_time;
    while (!killed() && runtime.agenda.step(limit)) {
    }
    const bool finished = !killed() && runtime.agenda.empty();
    state_->ended = finished || killed();

    runtime.outboxes.deliver(state_->collector, finished);
    killed() ? runtime.truth.release_ended() : runtime.truth.release();
    if (finished) send_end_metadata(runtime.scenario, elapsed(), state_->collector);
    return !state_->ended;
}

void Simulator::wind_down() { state_->runtime.unclaimed_tasks = 0; }

std::chrono::nanoseconds Simulator::elapsed() const { return state_->runtime.agenda.now(); }

std::uint64_t Simulator::host_ticks() const { return host_clock(state_->runtime.scenario).ticks(elapsed()); }

std::uint64_t Simulator::device_ticks(std::uint32_t device) const {
    return state_->runtime.devices.at(device).clock().ticks(elapsed());
}

std::uint64_t Simulator::tasks_done() const { return state_->runtime.truth.tasks_done(); }

bool Simulator::killed() const {
    const auto limit = static_cast<std::uint64_t>(state_->runtime.scenario.faults.kill_after);
    return limit != 0 && tasks_done() >= limit;
}

}  // namespace npupipe::sim
