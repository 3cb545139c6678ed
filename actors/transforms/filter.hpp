// The `filter` transform: keeps, or leaves out, the tasks of some steps, times, devices, streams or names.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType filter_type();

}  // namespace npupipe::actors
