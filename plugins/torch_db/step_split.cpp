#include "torch_db/step_split.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "support/overlap.hpp"
#include "support/saturated_sum.hpp"

namespace npupipe::torch_db {
namespace {

struct StepBounds {
    std::optional<std::int64_t> number;
    std::int64_t host_start_ns;
    std::int64_t host_end_ns;
    std::int64_t start_ns = INT64_MAX;  ///< of the first task that it launched
    std::int64_t end_ns = host_end_ns;
};

std::vector<StepBounds> find_bounds(sqlite::Database& profile) {
    std::vector<StepBounds> steps;
    sqlite::Statement step{profile, "SELECT id, startNs, endNs FROM STEP_TIME ORDER BY startNs"};
    while (step.next()) steps.push_back({step.integer(0), step.integer(1), step.integer(2)});
    if (steps.empty()) steps.push_back({std::nullopt, 0, INT64_MAX});

    // Level 10000 is that of an operator's launch.
    sqlite::Statement task{profile, R"(
        SELECT call.startNs, call.endNs, TASK.startNs, TASK.endNs
        FROM TASK CROSS JOIN CANN_API call USING (connectionId) WHERE call.type = 10000)"};
    while (task.next()) {
        const std::int64_t launch_ns = task.integer(0);
        auto own = std::partition_point(steps.begin(), steps.end(),
                                        [&](const StepBounds& each) { return each.host_start_ns <= launch_ns; });
        if (own == steps.begin()) continue;
        --own;
        if (task.integer(1) > own->host_end_ns) continue;
        own->start_ns = std::min(own->start_ns, task.integer(2));
        own->end_ns = std::max(own->end_ns, task.integer(3));
    }
    for (StepBounds& each : steps) {
        if (each.start_ns == INT64_MAX) each.start_ns = each.host_start_ns;
    }
    return steps;
}

/// Sweeps over one device's kernels in one step, in order of start.
class StepSweep {
public:
    enum Kind : std::uint8_t { computing, communicating, receiving };

    void add(std::int64_t kind, std::int64_t start_ns, std::int64_t end_ns) {
        first_ns_ = std::min(first_ns_, start_ns);
        has_computed_ |= kind == computing;
        const Overlap::Cut cut =
            overlap_.add(kind == computing ? Activity::computing : Activity::communicating, start_ns, end_ns);
        (kind == computing ? split_.computing_ns : split_.communicating_ns) += cut.work.ns();
        busy_ns_ += cut.busy_ns;
        if (kind == receiving) split_.receiving_ns = saturated_sum(split_.receiving_ns, end_ns - start_ns);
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

}  // namespace

void split_steps(sqlite::Database& profile, std::int64_t first_operator_ns,
                 const std::function<void(const StepSplit&)>& take) {
    const std::vector<StepBounds> steps = find_bounds(profile);
    profile.execute(R"(
        CREATE TEMP TABLE collectives (start INTEGER, id, stop, kind, device, PRIMARY KEY (start, id)) WITHOUT ROWID;
        INSERT INTO collectives
        SELECT startNs, opId, endNs, iif(name.value GLOB 'hcom_receive*', 2, 1), deviceId
        FROM COMMUNICATION_OP CROSS JOIN STRING_IDS name ON name.id = opName)");
    sqlite::Statement kernel{profile, R"(
        SELECT startNs, endNs, 0, deviceId FROM TASK CROSS JOIN COMPUTE_TASK_INFO USING (globalTaskId)
        WHERE startNs >= ?1 AND startNs < ?2
        UNION ALL
        SELECT start, stop, kind, device FROM collectives WHERE start >= ?1 AND start < ?2
        ORDER BY 1)"};

    std::map<std::int64_t, std::vector<StepSplit>> devices;
    std::map<std::int64_t, StepSweep> sweeps;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        sweeps.clear();
        for (kernel.with(steps[i].start_ns, steps[i].end_ns); kernel.next();)
            sweeps[kernel.integer(3)].add(kernel.integer(2), kernel.integer(0), kernel.integer(1));
        for (auto& [device, sweep] : sweeps) {
            devices[device].resize(steps.size());
            devices[device][i] = sweep.finish(steps[i].number ? steps[i].host_start_ns : first_operator_ns);
        }
    }
    for (auto& [device, splits] : devices) {
        for (std::size_t i = 0; i < steps.size(); ++i) {
            splits[i].device = device;
            splits[i].step = steps[i].number;
            take(splits[i]);
        }
    }
}

}  // namespace npupipe::torch_db
