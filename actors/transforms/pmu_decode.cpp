#include "transforms/pmu_decode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "decode/capture_record.hpp"
#include "pypto/core_metrics.hpp"

namespace npupipe::actors {
namespace {

constexpr Option group{
    "pmu", "",
    "A PMU group's name or number, to decode the counters as. By default the capture's own or, if it "
    "names none, that in PYPTO_PROF_PMU_EVENT_TYPE or PROF_PMU_EVENT_TYPE"};

std::string check_group(const Options& options) {
    const std::string problem = options[group].empty() ? "" : wire::problem_on_every_chip(options[group]);
    return problem.empty() ? "" : "pmu: " + problem;
}

/// 910B's cube cores count a variant of the pipes' group.
std::string plain_name(const std::string& name) { return name == "PipeUtilizationExct" ? "PipeUtilization" : name; }

/// Where the capture says what its counters counted, that holds. A column is never made of events that it lacks.
PmuSide as_group(const PmuSide& counted, const PmuSide& chosen) {
    if (counted.events.empty()) return chosen;
    const auto is_counted = [&](std::uint16_t event) {
        return event == 0 || std::find(counted.events.begin(), counted.events.end(), event) != counted.events.end();
    };
    if (chosen.group.starts_with("Custom")) {
        if (chosen.events == counted.events) return chosen;
    } else if (plain_name(counted.group) == plain_name(chosen.group)) {
        return counted;
    } else if (std::all_of(chosen.events.begin(), chosen.events.end(), is_counted)) {
        return {chosen.group, counted.events};
    }
    throw std::runtime_error(fmt::format("the capture counted {} ({:#x}), and {} needs other events ({:#x})",
                                         counted.group, fmt::join(counted.events, ","), chosen.group,
                                         fmt::join(chosen.events, ",")));
}

/// A capture that lists no events counted those of the group that it names, if this release knows that group.
PmuSetup with_events(wire::Family family, const PmuSetup& own) {
    const std::optional<PmuSetup> named = wire::find_pmu(family, plain_name(own.cube.group));
    if (!named) return own;
    const bool lacks_vector = family != wire::Family::ascend_310b && own.vector.events.empty();
    return {named->cube, lacks_vector ? named->vector : own.vector};
}

PmuSetup setup_of(const CaptureInfo& capture, const std::string& choice) {
    const PmuSetup& own = *capture.pmu;
    const wire::Family family = capture.chip->family;
    if (choice.empty()) {
        if (!own.cube.events.empty()) return own;
        if (!own.cube.group.empty()) return with_events(family, own);
    }
    const std::optional<PmuSetup> chosen =
        choice.empty() ? wire::pmu_of_environment(family) : wire::choose_pmu(family, choice);
    if (!chosen) return own;
    if (family == wire::Family::ascend_310b) return {as_group(own.cube, chosen->cube)};
    return {as_group(own.cube, chosen->cube), as_group(own.vector, chosen->vector)};
}

class PmuDecode final : public core::Actor {
public:
    PmuDecode(const Options& options, core::Outlet& outlet) : outlet_{outlet}, choice_{options[group]} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<CaptureRecord>()) {
            adopt_capture(*batch, capture_);
            if (capture_->pmu) batch = add_columns(outlet_.own(std::move(batch)));
        } else if (metrics_ && batch->holds<npupipe_task>()) {
            batch = outlet_.own(std::move(batch));
            for (npupipe_task& task : batch->records<npupipe_task>()) {
                if (task.pmu != nullptr) decode(task, batch->arena());
            }
        } else if (batch->holds<CoreRound>()) {
            adopt_core_device(batch->records<CoreRound>().front().device);
        } else if (!core_metrics_.empty() && batch->holds<npupipe_core_task>()) {
            batch = outlet_.own(std::move(batch));
            decode_core_tasks(*batch);
        }
        outlet_.emit(std::move(batch));
    }

private:
    std::vector<npupipe_metric> columns_of(const std::vector<PmuMetrics::Header>& headers) {
        std::vector<npupipe_metric> columns;
        columns.reserve(headers.size());
        for (const PmuMetrics::Header& header : headers)
            columns.push_back({outlet_.names().intern(header.name), header.style});
        return columns;
    }

    core::BatchRef add_columns(core::BatchRef batch) {
        const PmuSetup setup = setup_of(*capture_, choice_);
        metrics_.emplace(capture_->chip->family, setup);
        for (const std::string& unknown : metrics_->unknown_groups()) {
            outlet_.account().note(core::reason::group_unknown, 1, {.detail = unknown});
        }
        const std::vector<npupipe_metric> columns = columns_of(metrics_->headers());
        npupipe_capture& capture = batch->records<CaptureRecord>().front().capture;
        set_events(setup, capture);
        capture.metrics = batch->arena().copy<npupipe_metric>(columns);
        capture.metric_count = static_cast<std::uint32_t>(columns.size());
        return batch;
    }

    void decode(npupipe_task& task, core::Arena& arena) {
        const DeviceInfo& device = *capture_->device(task.device);
        const core::Place place{task.device, task.start_ns};
        if (task.pmu->overflowed != 0) {
            outlet_.account().note(core::reason::counters_overflowed, 1, place);
            if (capture_->chip->family == wire::Family::ascend_310b) return;  // only there the vendor prints no values
        } else if (PmuMetrics::is_impossible(task, device)) {
            outlet_.account().note(core::reason::counters_impossible, 1, place);
        }
        const std::span<double> values = arena.allocate<double>(metrics_->headers().size());
        metrics_->compute(task, device, values);
        task.metrics = values.data();
    }

    /// PyPTO's records never name their group.
    void adopt_core_device(const CoreDevice& device) {
        if (!device.has_counters || core_metrics_.contains(device.id)) return;
        const std::string choice = choice_.empty() ? wire::pmu_choice_of_environment() : choice_;
        if (choice.empty() && core_metrics_.empty()) outlet_.account().note(core::reason::core_group_missing);
        core_metrics_.try_emplace(device.id, device, choice);
    }

    /// A batch is of one device.
    void decode_core_tasks(core::Batch& batch) {
        const auto metrics = core_metrics_.find(batch.records<npupipe_core_task>().front().device);
        if (metrics == core_metrics_.end()) return;
        const std::vector<npupipe_metric> columns = columns_of(metrics->second.headers());
        const npupipe_metric* kept = batch.arena().copy<npupipe_metric>(columns);
        for (npupipe_core_task& task : batch.records<npupipe_core_task>()) {
            task.metric_columns = kept;
            task.metric_count = static_cast<std::uint32_t>(columns.size());
            if (task.counters == nullptr) continue;
            const std::span<double> values = batch.arena().allocate<double>(columns.size());
            metrics->second.compute(task, values);
            task.metrics = values.data();
        }
    }

    core::Outlet& outlet_;
    std::string choice_;
    std::shared_ptr<const CaptureInfo> capture_;
    std::optional<PmuMetrics> metrics_;
    std::map<std::uint32_t, CoreMetrics> core_metrics_;  ///< by device
};

}  // namespace

core::ComponentType pmu_decode_type() {
    return {
        .name = "pmu_decode",
        .help =
            "Works out the PMU columns of tasks and leaf tasks, such as pipe ratios and bandwidths, from their raw "
            "counters.",
        .options = {group.raw()},
        .accepts = core::timed_records | core::tables,
        .check = check_group,
        .make = core::make_actor<PmuDecode>,
    };
}

}  // namespace npupipe::actors
