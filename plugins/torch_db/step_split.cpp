#include "torch_db/step_split.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/overlap.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::torch_db {
namespace {

/// The place of the step that holds a stretch of the host's time.
std::optional<std::size_t> step_around(const std::vector<HostStep>& steps, std::int64_t start_ns, std::int64_t end_ns) {
    const auto after = std::partition_point(steps.begin(), steps.end(),
                                            [&](const HostStep& step) { return step.start_ns <= start_ns; });
    if (after == steps.begin() || end_ns > std::prev(after)->end_ns) return std::nullopt;
    return after - steps.begin() - 1;
}

}  // namespace

/// Of a step on the devices. Those of several steps can overlap.
struct StepSplitter::Bounds {
    std::size_t step;
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::int64_t reach_ns = 0;  ///< the latest end of this and all that start before it
};

/// Sweeps over one device's kernels in one step, in order of start.
class StepSplitter::Sweep {
public:
    void add(const Work& work) {
        const bool computes = work.kind == Kind::computing;
        first_ns_ = std::min(first_ns_, work.start_ns);
        has_computed_ |= computes;
        const Overlap::Cut cut =
            overlap_.add(computes ? Activity::computing : Activity::communicating, work.start_ns, work.end_ns);
        (computes ? split_.computing_ns : split_.communicating_ns) += cut.work.ns();
        busy_ns_ += cut.busy_ns;
        if (work.kind == Kind::receiving)
            split_.receiving_ns = saturated_sum(split_.receiving_ns, work.end_ns - work.start_ns);
    }

    /// `host_start_ns` is 0 if it is unknown.
    StepSplit finish(std::int64_t host_start_ns) {
        if (first_ns_ != INT64_MAX) split_.whole_ns = overlap_.window_end_ns() - first_ns_;
        split_.exposed_ns = busy_ns_ - split_.computing_ns;
        split_.free_ns = split_.whole_ns - busy_ns_;
        if (has_computed_ && host_start_ns != 0) split_.preparing_ns = first_ns_ - host_start_ns;
        return split_;
    }

private:
    Overlap overlap_;
    StepSplit split_;
    std::int64_t first_ns_ = INT64_MAX;
    std::int64_t busy_ns_ = 0;
    bool has_computed_ = false;
};

void StepSplitter::add(Span call) {
    // A capture's calls are numbered from 1 without gaps, so a bit for each costs little.
    if (call.level() == "node" && call.correlation_id() <= UINT32_MAX)
        launches_.add({call.correlation_id(), call.raw().start_ns, call.raw().end_ns});
}

// What computes is what COMPUTE_TASK_INFO lists.
void StepSplitter::add(Task task) {
    if (task.has(NPUPIPE_TASK_XPU)) return;
    const npupipe_task& raw = task.raw();
    Kind kind = Kind::other;
    if (task.has(NPUPIPE_TASK_COLLECTIVE)) {
        kind = task.op_name().starts_with("hcom_receive") ? Kind::receiving : Kind::communicating;
    } else if ((raw.op_name != nullptr || task.has(NPUPIPE_TASK_OPERATOR)) &&
               !task.has(NPUPIPE_TASK_DRIVES_COMMUNICATION) && !task.op_name().ends_with("AicpuKernel")) {
        kind = Kind::computing;
    }
    tasks_.add({raw.start_ns, raw.end_ns, raw.launch_ns, raw.correlation_id, raw.device, kind});
}

std::vector<StepSplitter::Bounds> StepSplitter::find_bounds(const std::vector<HostStep>& steps) {
    std::vector<bool> is_in_step;
    launches_.for_each([&](const Launch& launch) {
        if (launch.id >= is_in_step.size()) is_in_step.resize(launch.id + 1);
        is_in_step[launch.id] = step_around(steps, launch.start_ns, launch.end_ns).has_value();
    });

    std::vector<Bounds> bounds;
    bounds.reserve(steps.size());
    for (const HostStep& step : steps) bounds.push_back({bounds.size(), INT64_MAX, step.end_ns});
    tasks_.for_each([&](const Work& work) {
        if (work.call >= is_in_step.size() || !is_in_step[work.call]) return;
        if (const std::optional<std::size_t> own = step_around(steps, work.launch_ns, work.launch_ns)) {
            bounds[*own].start_ns = std::min(bounds[*own].start_ns, work.start_ns);
            bounds[*own].end_ns = std::max(bounds[*own].end_ns, work.end_ns);
        }
    });

    for (Bounds& each : bounds) {
        if (each.start_ns == INT64_MAX) each.start_ns = steps[each.step].start_ns;
    }
    std::sort(bounds.begin(), bounds.end(), [](const Bounds& a, const Bounds& b) { return a.start_ns < b.start_ns; });
    std::int64_t reach_ns = INT64_MIN;
    for (Bounds& each : bounds) each.reach_ns = reach_ns = std::max(reach_ns, each.end_ns);
    return bounds;
}

void StepSplitter::finish(std::vector<HostStep> steps, std::int64_t first_operator_ns,
                          const std::function<void(const StepSplit&)>& take) {
    if (steps.empty()) steps.push_back({std::nullopt, 0, INT64_MAX});
    const std::vector<Bounds> bounds = find_bounds(steps);

    std::map<std::uint32_t, std::vector<Sweep>> devices;
    tasks_.for_each([&](const Work& work) {
        if (work.kind == Kind::other) return;
        std::vector<Sweep>& sweeps = devices.try_emplace(work.device, steps.size()).first->second;
        const auto has_begun = [&](const Bounds& each) { return each.start_ns <= work.start_ns; };
        auto each = std::make_reverse_iterator(std::partition_point(bounds.begin(), bounds.end(), has_begun));
        for (; each != bounds.rend() && work.start_ns < each->reach_ns; ++each) {
            if (work.start_ns < each->end_ns) sweeps[each->step].add(work);
        }
    });

    for (auto& [device, sweeps] : devices) {
        for (std::size_t i = 0; i < steps.size(); ++i) {
            StepSplit split = sweeps[i].finish(steps[i].number ? steps[i].start_ns : first_operator_ns);
            split.device = device;
            split.step = steps[i].number;
            take(split);
        }
    }
}

}  // namespace npupipe::torch_db
