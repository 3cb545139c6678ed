#include "sim/pypto/launches.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace npupipe::sim {
namespace {

namespace of_core = wire::core_stage;
namespace of_thread = wire::thread_stage;

constexpr std::uint64_t none = wire::CoreStamp::no_device_task;
constexpr std::int64_t cycles_per_us = 1800;
/// The counter has run for days, so that it needs more than 32 bits, and more than a double holds as ns.
constexpr std::int64_t first_us = 9'100'000'000'000;
constexpr std::uint32_t cores_in_block = 1 + wire::vector_cores_per_cube;

}  // namespace

std::int32_t CoreLaunch::core_type(std::uint32_t core) const {
    if (core >= blocks * cores_in_block) return wire::core_type::ai_cpu;
    return core < blocks ? wire::core_type::cube : wire::core_type::vector;
}

std::uint32_t CoreLaunch::scheduler_of(std::uint32_t core) const {
    if (core >= blocks * cores_in_block) return 0;
    const std::uint32_t block = core < blocks ? core : (core - blocks) / wire::vector_cores_per_cube;
    return block * static_cast<std::uint32_t>(thread_stamps.size() - 1) / blocks;
}

Launches::Launches(const CoreScenario& scenario)
    : scenario_{scenario},
      graph_{make_leaf_graph(scenario)},
      random_{scenario.seed, Random::Purpose::faults},
      now_{first_us * scenario.arch->ticks_per_us} {}

CoreLaunch Launches::next() {
    const bool varies = scenario_.varies_blocks && number_ > 0;
    const auto blocks =
        static_cast<std::uint32_t>(varies ? 1 + random_.below(scenario_.cube_cores) : scenario_.cube_cores);
    CoreLaunch launch{number_++, blocks, now_};
    launch.core_stamps.resize(std::size_t{blocks} * cores_in_block);
    launch.thread_stamps.resize(1 + std::min((blocks + 7) / 8, scenario_.arch->max_schedulers));
    core_free_.assign(ai_cpu() + 1, 0);
    scheduler_free_.assign(launch.thread_stamps.size() - 1, 0);

    // Each stage in turn, for all its lanes. They end it at slightly different times.
    const auto stamp = [&](std::span<std::vector<Stamp>> lanes, std::uint32_t stage, std::int64_t typical_ns) {
        std::int64_t latest = now_;
        for (std::vector<Stamp>& lane : lanes) {
            lane.push_back({stage, none, now_ + delay(typical_ns)});
            latest = std::max(latest, lane.back().time);
        }
        now_ = latest;
    };
    const std::span threads{launch.thread_stamps};
    stamp(threads, of_thread::begin, 0);
    stamp(launch.core_stamps, of_core::begin, 1000);
    stamp(threads, of_thread::allocate, 2000);
    stamp(launch.core_stamps, of_core::init, 1000);
    stamp(threads, of_thread::init, 3000);
    stamp(threads.subspan(1), of_thread::handshake, 4000);
    for (std::uint32_t first = 0, last = 0; first < graph_.size(); first = last) {
        const std::uint32_t device_task = graph_[first].device_task;
        while (last < graph_.size() && graph_[last].device_task == device_task) ++last;
        now_ += delay(3000 + 10 * std::int64_t{last - first});
        threads[0].push_back({of_thread::build, device_task, now_});
        const std::size_t first_run = launch.runs.size();
        const std::int64_t until = run_device_task(launch, first, last, now_ + ticks(1000));
        stamp_device_task(launch, first_run, device_task, now_, until);
        now_ = until + ticks(2000);
    }
    stamp(launch.core_stamps, of_core::all_finished, 500);
    stamp(threads.subspan(1), of_thread::all_finished, 500);
    stamp(launch.core_stamps, of_core::exit, 1500);
    stamp(threads.subspan(1), of_thread::cores_exited, 1000);
    stamp(threads, of_thread::exit, 500);
    launch.end = now_;
    now_ += delay(200'000);
    std::stable_sort(launch.runs.begin(), launch.runs.end(),
                     [](const auto& a, const auto& b) { return a.end < b.end; });
    return launch;
}

/// Tasks are handed out in the order in which they became ready, each to the core of its type that is free first.
/// A scheduler hands out one at a time.
std::int64_t Launches::run_device_task(CoreLaunch& launch, std::uint32_t first, std::uint32_t last, std::int64_t from) {
    std::vector<std::uint32_t> unmet(last - first);
    std::vector<std::int64_t> ready(last - first);
    for (std::uint32_t index = first; index < last; ++index) {
        for (const std::uint32_t successor : graph_[index].successors) ++unmet[successor - first];
    }
    using Waiting = std::pair<std::int64_t, std::uint32_t>;
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> queue;
    for (std::uint32_t index = first; index < last; ++index) {
        if (unmet[index - first] == 0) queue.emplace(0, index);
    }

    std::int64_t until = from;
    while (!queue.empty()) {
        const auto [ready_at, index] = queue.top();
        queue.pop();
        const LeafTask& task = graph_[index];
        std::int64_t end = ready_at;
        if (task.core_type != wire::core_type::hub) {
            const bool is_cube = task.core_type == wire::core_type::cube;
            const auto cores = core_free_.begin();
            const auto chosen = task.core_type == wire::core_type::ai_cpu ? cores + ai_cpu()
                                : is_cube ? std::min_element(cores, cores + launch.blocks)
                                          : std::min_element(cores + launch.blocks,
                                                             cores + std::ptrdiff_t{launch.blocks} * cores_in_block);
            const auto core = static_cast<std::uint32_t>(chosen - cores);
            std::int64_t& handed_out = scheduler_free_[launch.scheduler_of(core)];
            handed_out = std::max({handed_out, ready_at, from}) + delay(150);
            const std::int64_t start = std::max(handed_out, *chosen) + delay(400);
            end = start + delay(task.typical_ns);
            add_details(
                launch.runs.emplace_back(LeafRun{index, core, start, end, ready_at, std::exchange(*chosen, end)}));
        }
        until = std::max(until, end);
        for (const std::uint32_t successor : task.successors) {
            ready[successor - first] = std::max(ready[successor - first], end);
            if (--unmet[successor - first] == 0) queue.emplace(ready[successor - first], successor);
        }
    }
    return until;
}

void Launches::add_details(LeafRun& run) {
    if (run.core == ai_cpu()) return;
    const std::int64_t length = run.end - run.start;
    run.cycles = static_cast<std::uint64_t>(length * cycles_per_us / scenario_.arch->ticks_per_us);
    const std::size_t counters = wire::chip_of(scenario_.arch->family).pmu_counters;
    for (std::size_t i = 0; i < counters; ++i) run.counters[i] = static_cast<std::uint32_t>(random_.below(run.cycles));
    if (!scenario_.arch->has_sync_times) return;
    const auto pairs = static_cast<std::int64_t>(random_.below(3));
    for (std::int64_t i = 0; i < pairs; ++i) {
        run.waits.push_back(run.start + length * (4 * i + 1) / (4 * pairs + 1));
        run.sets.push_back(run.start + length * (4 * i + 2) / (4 * pairs + 1));
    }
}

void Launches::stamp_device_task(CoreLaunch& launch, std::size_t first_run, std::uint32_t device_task,
                                 std::int64_t from, std::int64_t until) const {
    std::vector<std::pair<std::int64_t, std::int64_t>> busy(launch.core_stamps.size());
    for (const LeafRun& run : std::span{launch.runs}.subspan(first_run)) {
        if (run.core == ai_cpu()) continue;
        if (busy[run.core].first == 0) busy[run.core].first = run.start;
        busy[run.core].second = run.end;
    }
    for (std::size_t core = 0; core < busy.size(); ++core) {
        std::vector<Stamp>& stamps = launch.core_stamps[core];
        stamps.push_back({of_core::model, device_task, from + ticks(800)});
        if (busy[core].first != 0) {
            stamps.push_back({of_core::first_leaf, device_task, busy[core].first});
            stamps.push_back({of_core::all_leaves, device_task, busy[core].second});
        }
        stamps.push_back({of_core::stop_notified, device_task, until + ticks(1000)});
    }
    for (std::vector<Stamp>& stamps : std::span{launch.thread_stamps}.subspan(1)) {
        stamps.push_back({of_thread::receive, device_task, from + ticks(500)});
        stamps.push_back({of_thread::send_first, device_task, from + ticks(1000)});
        stamps.push_back({of_thread::execute, device_task, until + ticks(500)});
        stamps.push_back({of_thread::stop_cores, device_task, until + ticks(1200)});
        stamps.push_back({of_thread::respond, device_task, until + ticks(1500)});
    }
}

}  // namespace npupipe::sim
