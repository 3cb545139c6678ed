// The small text files of a capture: chip, profiling set-up and clock anchors.
#pragma once

#include <string_view>

#include "sim/clocks.hpp"
#include "sim/scenario.hpp"
#include "wire/collector.hpp"

namespace npupipe::sim {

/// In info.json. It tells a simulated capture from a real one.
inline constexpr std::string_view program_name = "npupipe_sim";
inline constexpr std::uint32_t process_id = 40'000;

Clock host_clock(const Scenario& scenario);
Clock device_clock(const Scenario& scenario, std::uint32_t device);

void send_start_metadata(const Scenario& scenario, wire::Collector& collector);
void send_end_metadata(const Scenario& scenario, Time end, wire::Collector& collector);

}  // namespace npupipe::sim
