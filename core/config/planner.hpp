// Checks a pipeline as a whole, and turns it into the engine's plan.
#pragma once

#include "config/catalog.hpp"
#include "config/spec.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

/// Loads the spec's plugins into its own copy of the catalog. Throws ConfigError with every problem, those found in
/// reading too. What merely follows from another problem is not reported.
Plan make_plan(const Spec& spec, Catalog catalog, const Environment& environment);

}  // namespace npupipe::core
