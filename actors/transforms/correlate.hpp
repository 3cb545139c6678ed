// The transform that does all the matching.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType correlate_type();

}  // namespace npupipe::actors
