// The `core_perf` source: leaf tasks from the cores' buffers, while the operator runs.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType core_perf_type();

}  // namespace npupipe::actors
