// The source that runs the simulator.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType device_sim_type();

}  // namespace npupipe::actors
