#include "decode/pmu_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "decode/capture_record.hpp"

namespace npupipe::actors {
namespace {

std::string plain_name(const std::string& name) { return name == wire::cube_pipes_group ? "PipeUtilization" : name; }

/// If the capture says which events it counted, the chosen group must get by with those.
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
PmuSetup with_events(const wire::Chip& chip, const PmuSetup& own) {
    const std::optional<PmuSetup> named = wire::find_pmu(chip.family, plain_name(own.cube.group));
    if (!named) return own;
    return {named->cube, chip.has_vector_cores && own.vector.events.empty() ? named->vector : own.vector};
}

PmuSetup setup_of(const wire::Chip& chip, const PmuSetup& own, const std::string& choice) {
    if (choice.empty()) {
        if (!own.cube.events.empty()) return own;
        if (!own.cube.group.empty()) return with_events(chip, own);
    }
    const std::optional<PmuSetup> chosen =
        choice.empty() ? wire::pmu_of_environment(chip.family) : wire::choose_pmu(chip.family, choice);
    if (!chosen) return own;
    return {as_group(own.cube, chosen->cube), chip.has_vector_cores ? as_group(own.vector, chosen->vector) : PmuSide{}};
}

}  // namespace

std::vector<npupipe_metric> metric_columns(const std::vector<PmuMetrics::Header>& headers, core::Names& names) {
    std::vector<npupipe_metric> columns;
    columns.reserve(headers.size());
    for (const PmuMetrics::Header& header : headers) columns.push_back({names.intern(header.name), header.style});
    return columns;
}

PmuColumns::PmuColumns(const CaptureInfo& capture, const std::string& choice, core::Account& account)
    : capture_{capture},
      account_{account},
      setup_{setup_of(*capture.chip, capture.pmu.value_or(PmuSetup{}), choice)},
      metrics_{capture.chip->family, setup_} {
    for (const std::string& group : metrics_.unknown_groups())
        account.note(core::reason::group_unknown, 1, {.detail = group});
}

void PmuColumns::add_columns(core::Batch& batch, core::Names& names) const {
    const std::vector<npupipe_metric> columns = metric_columns(metrics_.headers(), names);
    npupipe_capture& capture = batch.records<CaptureRecord>().front().capture;
    set_events(*capture_.chip, setup_, batch.records<CaptureRecord>().front());
    capture.metrics = batch.arena().copy<npupipe_metric>(columns);
    capture.metric_count = static_cast<std::uint32_t>(columns.size());
}

void PmuColumns::add_values(core::Batch& tasks) const {
    for (npupipe_task& task : tasks.records<npupipe_task>()) {
        if (task.pmu == nullptr) continue;
        const DeviceInfo& device = *capture_.device(task.device);
        const core::Place place{task.device, task.start_ns};
        if (task.pmu->overflowed != 0) {
            account_.note(core::reason::counters_overflowed, 1, place);
            if (capture_.chip->exporter.omits_overflowed_counters) continue;
        } else if (PmuMetrics::is_impossible(task, device)) {
            account_.note(core::reason::counters_impossible, 1, place);
        }
        const std::span<double> values = tasks.arena().allocate<double>(metrics_.headers().size());
        metrics_.compute(task, device, values);
        task.metrics = values.data();
    }
}

}  // namespace npupipe::actors
