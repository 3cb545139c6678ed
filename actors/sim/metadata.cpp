#include "sim/metadata.hpp"

#include "sim/chip.hpp"
#include "wire/metadata_text.hpp"

namespace npupipe::sim {
namespace {

constexpr std::int64_t host_counter_at_anchor = 8'640'000'000'000;
/// Host ticks between reading the host's counter and a device's.
constexpr std::int64_t device_read_ticks = 986;

wire::Moment moment_at(const Scenario& scenario, Time since_anchor) {
    return {anchor_unix_ns + scenario.clock.host_offset_ns + since_anchor.count(),
            anchor_monotonic_ns + since_anchor.count()};
}

wire::ProcessFacts facts_of(const Scenario& scenario) {
    const Chip& chip = chip_named(scenario.chip);
    return {.platform = static_cast<std::uint32_t>(chip.platform),
            .driver = static_cast<std::uint32_t>(chip.driver),
            .process = process_id,
            .program = std::string{program_name},
            .host_name = scenario.rank < 0 ? "simulator"
                                           : "simulator-" + std::to_string(scenario.rank / scenario.ranks_per_host),
            .rank = scenario.rank,
            .host_hz = scenario.clock.host_ticks ? chip.host_hz : 0,
            .level = scenario.level,
            .pmu = pmu_setup(scenario).value_or(wire::PmuSetup{}),
            .l2_events = std::string{scenario.has("l2_cache") ? chip.l2_events : ""},
            .start = moment_at(scenario, 0ns),
            .has_samples = scenario.has("sampling")};
}

/// In a paced run behind the simulated driver, a counter is the one that the driver shows.
Clock from_origin(const Scenario& scenario, Clock clock) {
    clock.unix_at_anchor_ns += scenario.clock.host_offset_ns;
    if (scenario.clock.origin_ns == 0) return clock;
    clock.anchor = counter_at(scenario.clock.origin_ns - anchor_lead.count(), clock.hz, clock.drift_ppm);
    return clock;
}

}  // namespace

Clock host_clock(const Scenario& scenario) {
    if (!scenario.clock.host_ticks) return from_origin(scenario, {anchor_monotonic_ns, ns_per_second});
    return from_origin(scenario, {host_counter_at_anchor, chip_named(scenario.chip).host_hz});
}

Clock device_clock(const Scenario& scenario, std::uint32_t device) {
    // Devices are powered up one after another, so their counters are seconds apart.
    const std::int64_t hz = chip_named(scenario.chip).device_hz;
    return from_origin(scenario,
                       {(86'000 - 7 * std::int64_t{device}) * hz, hz, scenario.clock.offset, scenario.clock.drift_ppm});
}

void send_start_metadata(const Scenario& scenario, wire::Collector& collector) {
    const Chip& chip = chip_named(scenario.chip);
    const wire::ProcessFacts process = facts_of(scenario);
    send_start_files(process, {anchor_monotonic_ns, host_counter_at_anchor}, std::nullopt, collector);
    const Time lag{device_read_ticks * ns_per_second / host_clock(scenario).hz};
    for (const std::uint32_t id : scenario.device_ids()) {
        const Clock clock = device_clock(scenario, id);
        send_start_files(
            process,
            {anchor_monotonic_ns + (clock.offset - lag).count(), host_counter_at_anchor - device_read_ticks,
             device_read_ticks},
            wire::DeviceFacts{id, clock.hz, chip.core_mhz, chip.cube_cores, chip.vector_cores, clock.anchor},
            collector);
    }
}

void send_end_metadata(const Scenario& scenario, Time end, wire::Collector& collector) {
    // As far after the run as the anchors are before it, for the same reason.
    const wire::Moment last = moment_at(scenario, end + 2 * anchor_lead);
    send_end_file(last, std::nullopt, collector);
    for (const std::uint32_t id : scenario.device_ids()) send_end_file(last, id, collector);
}

}  // namespace npupipe::sim
