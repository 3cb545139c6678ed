// The `summaries` source: merges the summaries of many ranks into the tables of their cluster.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType summaries_type();

}  // namespace npupipe::actors
