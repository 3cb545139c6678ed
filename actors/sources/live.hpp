// The `live` source: the records of running processes, from the collectors inside them.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType live_type();

}  // namespace npupipe::actors
