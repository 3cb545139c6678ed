#include "pypto/stage_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "support/saturated_sum.hpp"

namespace npupipe::actors {
namespace {

using Time = std::optional<std::int64_t>;

void keep_least(Time& kept, std::int64_t ns) { kept = std::min(kept.value_or(ns), ns); }
void keep_most(Time& kept, std::int64_t ns) { kept = std::max(kept.value_or(ns), ns); }
Time between(Time from, Time to) { return from && to ? Time{*to - *from} : std::nullopt; }

bool share_lane(const StageStamp& a, const StageStamp& b) { return a.kind == b.kind && a.lane == b.lane; }

struct CoreEnds {
    Time earliest;  ///< of the cores that ran a leaf task, like `first_leaf`
    Time first_leaf;
    Time last_leaf;
    Time latest;

    void add(std::span<const Stage> lane) {
        keep_most(latest, lane.back().stamp.end_ns);
        const auto ran_leaves = [](const Stage& stage) { return stage.stamp.stage == wire::core_stage::all_leaves; };
        if (std::none_of(lane.begin(), lane.end(), ran_leaves)) return;
        keep_least(earliest, lane.front().stamp.end_ns);
        for (const Stage& stage : lane) {
            if (stage.stamp.stage == wire::core_stage::first_leaf) keep_least(first_leaf, stage.stamp.end_ns);
            if (ran_leaves(stage)) keep_most(last_leaf, stage.stamp.end_ns);
        }
    }
};

struct SchedulerTimes {
    Time wind_down;
    Time total;

    void add(std::span<const Stage> lane) {
        namespace of_thread = wire::thread_stage;
        std::int64_t ending_ns = 0;
        Time begin;
        Time end;
        for (const Stage& stage : lane) {
            const std::uint32_t which = stage.stamp.stage;
            const bool ends_first_task = which >= of_thread::stop_cores && stage.stamp.device_task == 0;
            if (ends_first_task || which >= of_thread::all_finished) ending_ns += stage.ns();
            if (which == of_thread::begin) keep_least(begin, stage.stamp.end_ns);
            if (which >= of_thread::cores_exited) keep_most(end, stage.stamp.end_ns);
        }
        keep_most(wind_down, ending_ns);
        if (const Time whole = between(begin, end)) keep_most(total, *whole);
    }
};

}  // namespace

std::string_view Stage::name() const {
    return stamp.is_of_core() ? wire::core_stage_names.at(stamp.stage) : wire::thread_stage_names.at(stamp.stage);
}

std::string Stage::lane_name() const {
    constexpr std::array kinds{"AICPU-CTRL", "AICPU-SCHED", "AICPU", "AIC", "AIV"};
    return fmt::format("{} {}", kinds.at(static_cast<std::size_t>(stamp.kind)), stamp.lane);
}

std::vector<Stage> stages_of(std::span<const StageStamp> stamps) {
    std::vector<Stage> stages;
    stages.reserve(stamps.size());
    for (const StageStamp& stamp : stamps) stages.push_back({stamp, stamp.end_ns});
    const auto place = [](const Stage& stage) {
        return std::tie(stage.stamp.kind, stage.stamp.lane, stage.stamp.end_ns, stage.stamp.stage,
                        stage.stamp.device_task);
    };
    std::sort(stages.begin(), stages.end(), [&](const Stage& a, const Stage& b) { return place(a) < place(b); });
    for (std::size_t i = 1; i < stages.size(); ++i) {
        if (share_lane(stages[i - 1].stamp, stages[i].stamp)) stages[i].start_ns = stages[i - 1].stamp.end_ns;
    }
    return stages;
}

StageFigures stage_figures(std::span<const Stage> stages) {
    CoreEnds cores;
    SchedulerTimes schedulers;
    Time build;
    while (!stages.empty()) {
        const StageStamp& first = stages.front().stamp;
        const auto end =
            std::find_if(stages.begin(), stages.end(), [&](const Stage& s) { return !share_lane(s.stamp, first); });
        const std::span lane = stages.first(end - stages.begin());
        stages = stages.subspan(lane.size());
        if (first.is_of_core()) cores.add(lane);
        if (first.kind == LaneKind::scheduler) schedulers.add(lane);
        for (const Stage& stage : lane) {
            if (first.kind != LaneKind::control || stage.stamp.stage != wire::thread_stage::build) continue;
            build = saturated_sum(build.value_or(0), stage.ns());
        }
    }
    return {between(cores.earliest, cores.first_leaf),
            between(cores.first_leaf, cores.last_leaf),
            between(cores.last_leaf, cores.latest),
            between(cores.earliest, cores.latest),
            build,
            schedulers.wind_down,
            schedulers.total};
}

}  // namespace npupipe::actors
