#include "pypto/rounds.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdlib>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace npupipe::actors {
namespace {

/// Entries hold 16 bits of a device task's number. Device tasks run nearly in order, which tells the rest.
void unwrap_device_tasks(std::vector<CoreRun>& runs) {
    constexpr int largest_step = 1024;
    std::int64_t previous = 0;
    for (CoreRun& run : runs) {
        const auto step = static_cast<std::int16_t>(run.device_task - previous);
        if (run.device_task <= UINT16_MAX && std::abs(step) < largest_step && previous + step >= 0) {
            run.device_task = static_cast<std::uint32_t>(previous + step);
        }
        previous = run.device_task;
    }
}

/// Where new rounds begin among runs: at a task that has run before, or at the last pause before that.
std::vector<std::size_t> repeats_among(std::span<const CoreRun> runs) {
    std::vector<std::size_t> begins{0};
    boost::unordered_flat_map<std::uint64_t, std::size_t> latest;
    latest.reserve(runs.size());
    std::size_t pause = 0;
    std::int64_t busy_until_ns = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (runs[i].start_ns >= busy_until_ns) pause = i;
        busy_until_ns = std::max(busy_until_ns, runs[i].end_ns);
        const auto [earlier, is_new] = latest.try_emplace(runs[i].key(), i);
        if (!is_new && earlier->second >= begins.back()) begins.push_back(pause > earlier->second ? pause : i);
        earlier->second = i;
    }
    return begins;
}

struct Window {
    std::int64_t begin_ns = INT64_MAX;
    std::int64_t end_ns = 0;
    Round round;
};

std::vector<Window> windows_of(const std::vector<StageStamp>& stamps) {
    std::map<std::uint32_t, Window> by_number;
    for (const StageStamp& stamp : stamps) {
        Window& window = by_number[stamp.round];
        window.begin_ns = std::min(window.begin_ns, stamp.end_ns);
        window.end_ns = std::max(window.end_ns, stamp.end_ns);
        window.round.number = stamp.round;
        window.round.stamps.push_back(stamp);
    }
    std::vector<Window> windows;
    windows.reserve(by_number.size());
    for (auto& [number, window] : by_number) windows.push_back(std::move(window));
    std::stable_sort(windows.begin(), windows.end(),
                     [](const auto& a, const auto& b) { return a.begin_ns < b.begin_ns; });
    return windows;
}

}  // namespace

void relabel_ai_cpu(CoreTrace& trace) {
    // No more cube cores were in use than this, so no vector core has three times its index.
    std::uint32_t first_vector = NPUPIPE_NONE;
    const auto see = [&](const Core& core) {
        if (core.type == NPUPIPE_CORE_AIV) first_vector = std::min(first_vector, core.index);
    };
    for (const CoreRun& run : trace.runs) see(run.core);
    for (const Core& core : trace.idle_cores) see(core);
    for (const StageStamp& stamp : trace.stamps) {
        if (stamp.kind == LaneKind::vector) see({stamp.lane, NPUPIPE_CORE_AIV});
    }
    constexpr std::uint32_t cores_per_cube = 1 + wire::vector_cores_per_cube;
    for (CoreRun& run : trace.runs) {
        const bool is_past_cores =
            run.core.index % cores_per_cube == 0 && run.core.index / cores_per_cube >= first_vector;
        if (run.core.type == NPUPIPE_CORE_AIV && first_vector > 0 && is_past_cores) run.core.type = NPUPIPE_CORE_AI_CPU;
    }
}

void order_runs(CoreTrace& trace, core::Account& account) {
    const auto identity = [](const CoreRun& run) {
        return std::tuple{run.start_ns, run.core.index, run.end_ns, run.task_id, run.device_task & UINT16_MAX};
    };
    std::vector<CoreRun>& runs = trace.runs;
    // Stable, so that of two copies the first read stays, which is the one with sync times.
    std::stable_sort(runs.begin(), runs.end(), [&](const auto& a, const auto& b) { return identity(a) < identity(b); });
    const auto end =
        std::unique(runs.begin(), runs.end(), [&](const auto& a, const auto& b) { return identity(a) == identity(b); });
    account.note(core::reason::entry_repeated, runs.end() - end);
    runs.erase(end, runs.end());
    unwrap_device_tasks(runs);
}

/// Nothing but their order tells the rounds of one task on one core apart, so their counts have to agree.
void join_counters(CoreTrace& trace, core::Account& account) {
    if (trace.readings.empty()) return;
    const auto key_of = [](std::uint32_t core, std::uint32_t device_task, std::uint32_t task_id) {
        return std::uint64_t{core} << 48U | core_task_key(device_task & UINT16_MAX, task_id & wire::core_task_id_mask);
    };
    struct Chain {
        std::uint32_t first = NPUPIPE_NONE;
        std::int64_t surplus = 0;  ///< of readings over runs
    };
    boost::unordered_flat_map<std::uint64_t, Chain> chains;
    std::vector<std::uint32_t> next(trace.readings.size());
    for (auto i = static_cast<std::uint32_t>(trace.readings.size()); i-- > 0;) {
        const CoreReading& reading = trace.readings[i];
        Chain& chain = chains[key_of(reading.core, reading.entry.device_task, reading.entry.task_id)];
        next[i] = std::exchange(chain.first, i);
        ++chain.surplus;
    }
    const auto chain_of = [&](const CoreRun& run) -> Chain& {
        return chains[key_of(run.core.index, run.device_task, run.task_id)];
    };
    for (const CoreRun& run : trace.runs) --chain_of(run).surplus;
    std::size_t unmatched = trace.readings.size();
    for (CoreRun& run : trace.runs) {
        Chain& chain = chain_of(run);
        if (chain.surplus != 0) continue;
        run.counters = std::exchange(chain.first, next[chain.first]);
        --unmatched;
    }
    account.note(core::reason::counters_unmatched, unmatched);
}

std::vector<Round> cut_rounds(CoreTrace& trace, std::uint32_t first_number) {
    std::vector<Round> rounds;
    std::span<CoreRun> rest = trace.runs;
    const auto take_before = [&](std::int64_t time_ns) {
        const auto end =
            std::partition_point(rest.begin(), rest.end(), [&](auto& run) { return run.start_ns < time_ns; });
        const std::span<CoreRun> taken{rest.begin(), end};
        rest = rest.subspan(taken.size());
        return taken;
    };
    const auto add = [&](std::span<CoreRun> runs, Round* stamped) {
        if (runs.empty() && stamped == nullptr) return;
        std::vector<std::size_t> begins = repeats_among(runs);
        begins.push_back(runs.size());
        for (std::size_t i = 0; i + 1 < begins.size(); ++i) {
            const std::uint32_t number = rounds.empty() ? first_number : rounds.back().number + 1;
            rounds.push_back(i == 0 && stamped != nullptr ? std::move(*stamped) : Round{number});
            const std::span own = runs.subspan(begins[i], begins[i + 1] - begins[i]);
            rounds.back().runs.assign(std::move_iterator{own.begin()}, std::move_iterator{own.end()});
        }
    };
    for (Window& window : windows_of(trace.stamps)) {
        add(take_before(window.begin_ns), nullptr);
        add(take_before(window.end_ns + 1), &window.round);
    }
    add(rest, nullptr);
    trace.runs = {};
    trace.stamps = {};
    return rounds;
}

}  // namespace npupipe::actors
