// The two JSON files that torch_npu leaves beside a capture when profiling stops.
#pragma once

#include <string_view>

#include "sim/agenda.hpp"
#include "sim/scenario.hpp"
#include "wire/collector.hpp"

namespace npupipe::sim {

/// Both files start with it. It tells them from a user's files of the same names.
inline constexpr std::string_view torch_settings_start = R"({"written_by": "npupipe_sim",)";

/// Their paths start with "../".
void send_torch_settings(const Scenario& scenario, Time end, wire::Collector& collector);

}  // namespace npupipe::sim
