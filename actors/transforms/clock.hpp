// The transform that turns ticks into Unix time.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType clock_type();

}  // namespace npupipe::actors
