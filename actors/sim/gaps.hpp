// Leaves the device idle for a known reason.
#pragma once

#include "sim/host_thread.hpp"

namespace npupipe::sim {

/// Plans the scenario's gap for this turn, if it has any, and a kernel on the main stream that ends it.
void plan_gap(HostThread& thread, std::size_t turn);

}  // namespace npupipe::sim
