#include "decode/pmu_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "record/pipe_use.hpp"

namespace npupipe::actors {
namespace {

using wire::CoreTime;

/// As printf rounds: by the exact value, although the product may have been rounded to a tie.
double rounded(double value, double scale) {
    const double scaled = value * scale;
    const double nearest = std::nearbyint(scaled);
    if (std::abs(scaled - nearest) != 0.5) return nearest / scale;
    const double error = std::fma(value, scale, -scaled);
    return (error == 0 ? nearest : scaled + std::copysign(0.5, error)) / scale;
}

double quotient(double dividend, double divisor) { return divisor == 0 ? 0 : dividend / divisor; }

double duration_us(const npupipe_task& task) { return static_cast<double>(task.end_ns - task.start_ns) / 1000; }

/// A tick need not be a whole number of nanoseconds.
double duration_of_whole_ticks_us(const npupipe_task& task, const TickClock& clock) {
    const double mhz = static_cast<double>(clock.hz()) / 1e6;
    return std::nearbyint(duration_us(task) * mhz) / mhz;
}

}  // namespace

CountedColumn::CountedColumn(const wire::GroupColumn& column, std::span<const std::uint16_t> events)
    : form{column.form} {
    std::span<const wire::Term> terms = column.terms;
    if (form == wire::Form::quotient) {
        divisor = wire::counter_of(events, terms.back().event);
        terms = terms.first(1);
    }
    for (const wire::Term& term : terms) {
        if (const auto counter = wire::counter_of(events, term.event)) weights.emplace_back(*counter, term.weight);
    }
    is_complete = weights.size() + (divisor ? 1 : 0) == column.terms.size();
}

double* CountedColumn::compute(const npupipe_counters& counters, double time_us, double rated_mhz, double* out) const {
    const auto cycles = static_cast<double>(counters.cycles);
    double sum = 0;
    for (const auto& [counter, weight] : weights) sum += static_cast<double>(counters.values[counter]) * weight;
    switch (form) {
        case wire::Form::pipe:
            *out++ = time_us * quotient(sum, cycles);
            [[fallthrough]];
        case wire::Form::ratio:
            *out++ = quotient(sum, cycles);
            break;
        case wire::Form::bandwidth:
            *out++ = quotient(sum, quotient(cycles, rated_mhz * 1e6)) / (1U << 30U);
            break;
        case wire::Form::count:
            *out++ = sum;
            break;
        case wire::Form::quotient:
            *out++ = divisor ? quotient(sum, static_cast<double>(counters.values[*divisor])) : 0;
            break;
    }
    return out;
}

std::vector<std::string> headers_of(const wire::GroupColumn& column, std::string_view prefix) {
    const std::string name = std::string{prefix} + column.name;
    if (column.form == wire::Form::pipe) return {name + "_time(us)", name + "_ratio"};
    return {column.form == wire::Form::bandwidth ? name + "(GB/s)" : name};
}

PmuMetrics::PmuMetrics(wire::Family family, const PmuSetup& setup) : chip_{wire::chip_of(family)} {
    add_side(false, setup.cube, setup.cube);
    if (chip_.has_vector_cores) add_side(true, setup.vector, setup.cube);

    const auto ratio_of = [this](std::string_view pipe) {
        const std::optional<std::size_t> plain = header_at(fmt::format("{}_ratio", pipe));
        return plain ? plain : header_at(fmt::format("{}_exe_ratio", pipe));
    };
    vec_ratio_ = ratio_of("vec");
    mac_ratio_ = ratio_of("mac");
    mte2_ratio_ = ratio_of("mte2");
    has_memory_bound_ = vec_ratio_ && mac_ratio_ && mte2_ratio_;  // no prefix: a chip with one kind of core
    has_cube_utilization_ = header_at("mac_ratio") || header_at("aic_mac_ratio");
    if (has_memory_bound_) headers_.push_back({"memory_bound"});
    if (has_cube_utilization_) headers_.push_back({"cube_utilization(%)", NPUPIPE_METRIC_PERCENT});
}

std::optional<std::size_t> PmuMetrics::header_at(std::string_view name) const {
    const auto found = std::find_if(headers_.begin(), headers_.end(), [&](const Header& h) { return h.name == name; });
    if (found == headers_.end()) return std::nullopt;
    return found - headers_.begin();
}

/// A custom group's headers are named by the cube's events, on both sides.
void PmuMetrics::add_side(bool is_vector, const PmuSide& setup, const PmuSide& named_by) {
    const bool is_only_side = !chip_.has_vector_cores;
    const std::string_view prefix = is_only_side ? "" : is_vector ? "aiv_" : "aic_";
    sides_.push_back({is_vector});
    headers_.push_back({is_vector ? "aiv_time(us)" : "aicore_time(us)"});
    headers_.push_back({fmt::format("{}total_cycles", prefix), NPUPIPE_METRIC_COUNT});

    if (setup.group.starts_with("Custom")) {
        for (std::size_t i = 0; i < named_by.events.size(); ++i) {
            headers_.push_back({fmt::format("{}r{:x}", prefix, named_by.events[i])});
            sides_.back().columns.emplace_back(i);
        }
    } else if (const wire::PmuGroup* group = wire::find_group(chip_.family, setup.group)) {
        const wire::Cores other = is_vector ? wire::Cores::cube : wire::Cores::vector;
        for (const wire::GroupColumn& column : group->columns) {
            if (is_only_side || column.cores != other) add_column(column, prefix, setup);
        }
    } else if (unknown_groups_.empty() || unknown_groups_.back() != setup.group) {
        unknown_groups_.push_back(setup.group);
    }
}

void PmuMetrics::add_column(const wire::GroupColumn& column, std::string_view prefix, const PmuSide& setup) {
    const std::size_t first_header = headers_.size();
    for (std::string& name : headers_of(column, prefix)) headers_.push_back({std::move(name)});
    if (column.is_blank_on_310b && chip_.exporter.blanks_vector_columns) {
        for (std::size_t i = first_header; i < headers_.size(); ++i) blanks_.push_back(i);
    }
    sides_.back().columns.emplace_back(column, setup.events);
}

/// How long the task kept one kind of core busy.
double PmuMetrics::time_us(const npupipe_task& task, const npupipe_counters& counters, std::uint32_t cores) const {
    // By way of seconds, as the vendor does, since that decides which way a half goes.
    if (chip_.core_time == CoreTime::measured)
        return rounded(static_cast<double>(counters.elapsed_ns) / 1e9 * 1e6, 100);
    const double blocks = counters.is_main != 0 ? task.block_count : task.mix_block_count;
    const double hz = task.pmu->frequency_mhz * 1e6;
    if (blocks == 0 || cores == 0 || hz == 0) return 0;
    const double time = static_cast<double>(counters.cycles) * 1e6 / hz / blocks * std::ceil(blocks / cores);
    return chip_.core_time == CoreTime::cycles_at_rated_frequency ? rounded(time, 100) : time;
}

double* PmuMetrics::compute_side(const Side& side, const npupipe_task& task, const DeviceInfo& device,
                                 double* out) const {
    npupipe_counters counters = side.is_vector ? task.pmu->vector : task.pmu->cube;
    if (chip_.exporter.needs_mix_block_count && counters.is_main == 0 && task.mix_block_count == 0) counters = {};
    const double time = time_us(task, counters, side.is_vector ? device.vector_cores : device.cube_cores);
    *out++ = time;
    *out++ = static_cast<double>(counters.cycles);
    for (const CountedColumn& column : side.columns) out = column.compute(counters, time, device.rated_mhz, out);
    return out;
}

void PmuMetrics::compute(const npupipe_task& task, const DeviceInfo& device, std::span<double> values) const {
    double* out = values.data();
    for (const Side& side : sides_) out = compute_side(side, task, device, out);

    // The vendor derives these from the ratios as it prints them.
    const auto printed = [&](std::optional<std::size_t> column) { return rounded(values[*column], 1000); };
    if (has_memory_bound_) *out++ = quotient(printed(mte2_ratio_), std::max(printed(mac_ratio_), printed(vec_ratio_)));
    if (has_cube_utilization_) {
        const double cube_cycles = values[1];
        const double capacity = static_cast<double>(device.rated_mhz) * device.cube_cores;
        const bool is_idle = chip_.exporter.zeroes_utilization_of_idle_cube && printed(mac_ratio_) == 0;
        const double task_us =
            chip_.exporter.keeps_fractions_of_ns ? duration_of_whole_ticks_us(task, device.clock) : duration_us(task);
        *out++ = is_idle ? 0 : quotient(rounded(quotient(100 * cube_cycles, capacity), 1e6), task_us);
    }
    for (const std::size_t blank : blanks_) values[blank] = std::numeric_limits<double>::quiet_NaN();
}

bool PmuMetrics::is_impossible(const npupipe_task& task, const DeviceInfo& device) {
    return CoreCapacity{device.rated_mhz, device.cube_cores, device.vector_cores}.is_exceeded_by(task);
}

}  // namespace npupipe::actors
