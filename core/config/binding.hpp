// Gives each option of a component its value: from the pipeline, from its options file, or by default.
#pragma once

#include "config/spec.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

/// Sets `values` and `buffer` of a component that has its type. Returns whether all is well, and reports what is not.
bool bind_options(const ComponentSpec& spec, PlannedComponent& component, const Environment& environment,
                  Problems& problems);

}  // namespace npupipe::core
