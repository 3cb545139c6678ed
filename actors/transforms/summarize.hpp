// The transform that hosts the analyses.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType summarize_type();

}  // namespace npupipe::actors
