#include "timeline/swimlanes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "timeline/arguments.hpp"

#include "support/task_tables.hpp"

namespace npupipe::timeline {
namespace {

TrackKey track_of(CoreTask task) {
    if (!task.has(NPUPIPE_CORE_TASK_TIMED)) {
        return {task.raw().core_type == NPUPIPE_CORE_HUB ? &kinds::hubs : &kinds::untimed, task.device()};
    }
    const std::uint32_t type = task.raw().core_type;
    const TrackKind& kind = type == NPUPIPE_CORE_AIC   ? kinds::cube_core
                            : type == NPUPIPE_CORE_AIV ? kinds::vector_core
                                                       : kinds::ai_cpu_core;
    return {&kind, task.device(), task.raw().core};
}

/// By its leaf function, so that a viewer gives those their own colours and sums.
std::string name_of(CoreTask task) {
    if (task.raw().core_type == NPUPIPE_CORE_HUB) return "Hub";
    return task.leaf() ? "Leaf " + std::to_string(*task.leaf()) : "Leaf";
}

}  // namespace

void Swimlanes::add(CoreTask task) {
    if (!task.has(NPUPIPE_CORE_TASK_ANCHORED)) return draw(task);
    const npupipe_core_task& raw = task.raw();
    const std::size_t count = raw.metrics == nullptr ? 0 : raw.metric_count;
    held_.push_back({raw,
                     {task.successors().begin(), task.successors().end()},
                     {task.syncs().begin(), task.syncs().end()},
                     {raw.metric_columns, raw.metric_columns + count},
                     {raw.metrics, raw.metrics + count}});
}

void Swimlanes::write_all() {
    for (Held& held : std::exchange(held_, {})) {
        held.raw.successors = held.successors.data();
        held.raw.syncs = held.syncs.data();
        held.raw.metric_columns = held.columns.data();
        held.raw.metrics = held.metrics.empty() ? nullptr : held.metrics.data();
        draw(CoreTask{held.raw});
    }
    for (auto& [device, round] : rounds_) draw_ready_counts(device, round);
}

void Swimlanes::draw(CoreTask task) {
    const npupipe_core_task& raw = task.raw();
    Round& round = rounds_[raw.device];
    if (round.number != raw.round) {
        draw_ready_counts(raw.device, round);
        // One offset for the whole round, which keeps its shape.
        round = {raw.round, task.has(NPUPIPE_CORE_TASK_ANCHORED) ? clocks_.offset_at(raw.device, raw.start_ns) : 0};
    }
    const Interval time = Interval::valid(raw.start_ns - round.offset_ns, raw.end_ns - round.offset_ns);
    const Arrows leaving{next_arrow_, raw.successor_count};
    for (const std::uint64_t successor : task.successors()) round.arriving[successor].push_back(next_arrow_++);
    std::vector<std::uint64_t> arriving;
    if (const auto found = round.arriving.find(raw.id); found != round.arriving.end()) {
        arriving = std::move(found->second);
        round.arriving.erase(found);
    }

    const std::string name = name_of(task);
    list_arguments(task);
    Slice slice{.lane = tracks_.place_by_start(track_of(task), time),
                .start_ns = time.start_ns,
                .end_ns = time.end_ns,
                .category = task.has(NPUPIPE_CORE_TASK_TIMED) ? Text{"core_task"} : Text{"untimed_task"},
                .name = Text::passing(name),
                .arguments = arguments_,
                .leaving = leaving,
                .arriving = arriving};
    writer_.write(slice);
    if (!task.has(NPUPIPE_CORE_TASK_TIMED)) return;
    draw_syncs(task, slice.lane, time, round.offset_ns);

    if (task.has(NPUPIPE_CORE_TASK_CRITICAL)) {
        slice.lane = tracks_.place_by_start({&kinds::critical_path, raw.device}, time);
        slice.category = "critical_path";
        slice.leaving = {};
        slice.arriving = {};
        writer_.write(slice);
    }
    if (task.has(NPUPIPE_CORE_TASK_LINKED) && raw.core_type <= NPUPIPE_CORE_AIC && raw.ready_ns < raw.start_ns) {
        round.ready.push_back({raw.ready_ns - round.offset_ns, raw.core_type == NPUPIPE_CORE_AIC, 1});
        round.ready.push_back({time.start_ns, raw.core_type == NPUPIPE_CORE_AIC, -1});
    }
}

void Swimlanes::list_arguments(CoreTask task) {
    const npupipe_core_task& raw = task.raw();
    arguments_ = {integer_argument("Round", raw.round), integer_argument("seqNo", raw.device_task),
                  integer_argument("taskId", raw.task_id)};
    const auto add_time = [&](Text name, std::int64_t ns) {
        arguments_.push_back(real_argument(name, static_cast<double>(ns) / 1000));
    };
    if (raw.wrap != NPUPIPE_NONE) arguments_.push_back(integer_argument("wrapId", raw.wrap));
    if (task.has(NPUPIPE_CORE_TASK_LINKED)) {
        leaf_hash_ = std::to_string(raw.leaf_hash);
        arguments_.push_back(text_argument("leafHash", Text::passing(leaf_hash_)));
    }
    if (!task.has(NPUPIPE_CORE_TASK_TIMED)) return;
    if (task.has(NPUPIPE_CORE_TASK_LINKED)) {
        add_time(task_column::schedule_wait.raw.header, raw.schedule_wait_ns);
        add_time(task_column::predecessor_wait.raw.header, raw.wait_ns - raw.schedule_wait_ns);
    } else {
        add_time("Wait(us)", raw.wait_ns);
    }
    for (std::size_t i = 0; raw.metrics != nullptr && i < raw.metric_count; ++i) {
        if (std::isfinite(raw.metrics[i]))
            arguments_.push_back(real_argument(raw.metric_columns[i].name, raw.metrics[i]));
    }
}

void Swimlanes::draw_syncs(CoreTask task, const Lane& lane, Interval time, std::int64_t offset_ns) {
    for (const npupipe_sync& sync : task.syncs()) {
        const std::int64_t time_ns = std::clamp(sync.time_ns - offset_ns, time.start_ns, time.end_ns);
        const Argument index = integer_argument("idx", sync.index);
        writer_.write({.lane = lane,
                       .start_ns = time_ns,
                       .end_ns = time_ns,
                       .category = "sync",
                       .name = sync.is_wait != 0 ? Text{"CV_SYNC_WAIT"} : Text{"CV_SYNC_SET"},
                       .arguments = {&index, 1},
                       .is_instant = true});
    }
}

void Swimlanes::draw_ready_counts(std::uint32_t device, Round& round) {
    std::vector<ReadyChange> changes = std::exchange(round.ready, {});
    std::sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; });
    const std::array tracks{&kinds::ready_vector, &kinds::ready_cube, &kinds::ready_total};
    std::array<std::int64_t, 3> counts{};
    std::array<std::int64_t, 3> drawn{};
    for (std::size_t i = 0; i < changes.size(); ++i) {
        counts[changes[i].is_cube ? 1 : 0] += changes[i].by;
        counts[2] += changes[i].by;
        if (i + 1 < changes.size() && changes[i + 1].time_ns == changes[i].time_ns) continue;
        for (std::size_t which = 0; which < tracks.size(); ++which) {
            if (std::exchange(drawn[which], counts[which]) == counts[which]) continue;
            tracks_.sample({tracks[which], device}, changes[i].time_ns, static_cast<double>(counts[which]));
        }
    }
}

}  // namespace npupipe::timeline
