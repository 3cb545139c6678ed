// The transform that turns raw counters into the PMU columns.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType pmu_decode_type();

}  // namespace npupipe::actors
