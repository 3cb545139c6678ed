#include "sim/simulator.hpp"

#include <deque>
#include <stdexcept>

#include "sim/metadata.hpp"
#include "sim/parallel_workload.hpp"
#include "sim/ranks.hpp"
#include "sim/serving.hpp"
#include "sim/torch_settings.hpp"
#include "sim/trial.hpp"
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

struct SimulatedProcess {
    SimulatedProcess(const Scenario& scenario, World& world, const Simulator::Output& output)
        : runtime{scenario, world, output.truth}, collector{*output.collector} {
        for (Device& device : runtime.devices) {
            if (scenario.parallel.is_set()) {
                parallel.emplace_back(runtime, device);
                continue;
            }
            if (scenario.serving.steps > 0) {
                servers.emplace_back(runtime, device);
                continue;
            }
            if (scenario.trial.steps > 0) {
                trials.emplace_back(runtime, device);
                continue;
            }
            for (std::uint32_t index = 0; index < scenario.threads; ++index)
                threads.emplace_back(runtime, device, index);
        }
        send_start_metadata(scenario, collector);
    }

    Runtime runtime;
    wire::Collector& collector;
    std::deque<Workload> threads;
    std::deque<Trial> trials;
    std::deque<ParallelWorkload> parallel;
    std::deque<Serving> servers;
};

}  // namespace

struct Simulator::State {
    World world;
    std::deque<SimulatedProcess> processes;
    bool ended = false;

    const Runtime& first() const { return processes.front().runtime; }
};

Simulator::Simulator(const Scenario& scenario, wire::Collector& collector, TruthSink* truth)
    : Simulator{scenario, std::vector{Output{&collector, truth}}} {}

Simulator::Simulator(const Scenario& job, const std::vector<Output>& outputs) : state_{std::make_unique<State>()} {
    if (const std::string problem = check_scenario(job); !problem.empty()) throw std::invalid_argument(problem);
    for (std::int64_t rank = 0; rank < std::max<std::int64_t>(job.ranks, 1); ++rank) {
        state_->processes.emplace_back(job.ranks == 0 ? job : scenario_of_rank(job, rank), state_->world,
                                       outputs.at(rank));
    }
}

Simulator::~Simulator() = default;

bool Simulator::advance() {
    if (state_->ended) return false;
    if (elapsed() == 0ns) {
        for (SimulatedProcess& process : state_->processes) send_preamble(process.runtime, process.collector);
    }
    Agenda& agenda = state_->world.agenda;
    const Time limit = elapsed() + slice_time;
    while (!killed() && agenda.step(limit)) {
    }
    const bool finished = !killed() && agenda.empty();
    state_->ended = finished || killed();

    for (SimulatedProcess& process : state_->processes) {
        Runtime& runtime = process.runtime;
        runtime.torch_files.write_until(finished ? Time::max() : elapsed() - runtime.scenario.torch.lead,
                                        runtime.outboxes);
        runtime.outboxes.deliver(process.collector, finished);
        killed() ? runtime.truth.release_ended() : runtime.truth.release();
        if (finished) send_end_metadata(runtime.scenario, elapsed(), process.collector);
        if (finished && runtime.scenario.has("torch"))
            send_torch_settings(runtime.scenario, elapsed(), process.collector);
    }
    return !state_->ended;
}

void Simulator::wind_down() {
    for (SimulatedProcess& process : state_->processes) process.runtime.unclaimed_tasks = 0;
}

std::chrono::nanoseconds Simulator::elapsed() const { return state_->world.agenda.now(); }

std::uint64_t Simulator::host_ticks() const { return host_clock(state_->first().scenario).ticks(elapsed()); }

std::uint64_t Simulator::device_ticks(std::uint32_t device) const {
    return state_->first().devices.at(device).clock().ticks(elapsed());
}

std::uint64_t Simulator::tasks_done() const {
    std::uint64_t done = 0;
    for (const SimulatedProcess& process : state_->processes) done += process.runtime.truth.tasks_done();
    return done;
}

bool Simulator::killed() const {
    const auto limit = static_cast<std::uint64_t>(state_->first().scenario.faults.kill_after);
    return limit != 0 && state_->first().truth.tasks_done() >= limit;
}

}  // namespace npupipe::sim
