// The source that reads the text dumps of the graph engine's host profiler.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType ge_dump_type();

}  // namespace npupipe::actors
