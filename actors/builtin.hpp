// The sources and transforms that are part of the library.
#pragma once

#include <vector>

#include "engine/component_type.hpp"

namespace npupipe::actors {

std::vector<core::ComponentType> builtin_types();

}  // namespace npupipe::actors
