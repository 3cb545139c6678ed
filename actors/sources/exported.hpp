// The source that reads a profile which another program has exported.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType exported_type();

}  // namespace npupipe::actors
