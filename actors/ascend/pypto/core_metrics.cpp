#include "pypto/core_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "support/parsing.hpp"

namespace npupipe::actors {

CoreMetrics::CoreMetrics(const CoreDevice& device, std::string_view group) : rated_mhz_{device.rated_mhz} {
    const wire::Family family = device.arch->family;
    headers_.push_back({"total_cycles", NPUPIPE_METRIC_COUNT});
    if (group.empty()) {
        for (std::size_t counter = 0; counter < wire::counters_of(family); ++counter) {
            raw_.push_back(counter);
            headers_.push_back({fmt::format("counter_{}", counter), NPUPIPE_METRIC_COUNT});
        }
        return;
    }

    const wire::CoreGroup chosen = wire::choose_core_group(family, group);
    std::string_view names = chosen.counter_names;
    for (std::size_t counter = 0; counter < chosen.side.events.size(); ++counter) {
        if (chosen.side.events[counter] == 0) continue;
        raw_.push_back(counter);
        headers_.push_back({std::string{text::cut(names, ' ')}, NPUPIPE_METRIC_COUNT});
    }
    for (const wire::GroupColumn& column : wire::find_group(family, chosen.side.group)->columns) {
        const CountedColumn counted{column, chosen.side.events};
        const auto is_it = [&](const PmuMetrics::Header& header) { return header.name == column.name; };
        // A raw counter may be all that there is to a column.
        if (!counted.is_complete || std::any_of(headers_.begin(), headers_.end(), is_it)) continue;
        derived_.push_back({counted, column.cores});
        for (std::string& name : headers_of(column, "")) headers_.push_back({std::move(name)});
    }
}

void CoreMetrics::compute(const npupipe_core_task& task, std::span<double> values) const {
    const npupipe_counters& counters = *task.counters;
    double* out = values.data();
    *out++ = static_cast<double>(counters.cycles);
    for (const std::size_t counter : raw_) *out++ = static_cast<double>(counters.values[counter]);

    // PyPTO's own folder does not say the frequency. The task's cycles over its time are as good.
    const double time_us = static_cast<double>(task.end_ns - task.start_ns) / 1000;
    const double own_mhz = time_us == 0 ? 0 : static_cast<double>(counters.cycles) / time_us;
    const wire::Cores other = task.core_type == NPUPIPE_CORE_AIC ? wire::Cores::vector : wire::Cores::cube;
    for (const auto& [column, cores] : derived_) {
        double* const end = column.compute(counters, time_us, rated_mhz_ != 0 ? rated_mhz_ : own_mhz, out);
        if (cores == other) std::fill(out, end, std::numeric_limits<double>::quiet_NaN());
        out = end;
    }
}

}  // namespace npupipe::actors
