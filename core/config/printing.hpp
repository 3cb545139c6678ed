// Writes a pipeline out: as a pipeline file, or as a graph.
#pragma once

#include <string>

#include "config/spec.hpp"
#include "engine/plan.hpp"

namespace npupipe::core {

/// Reading the result gives the same pipeline, whatever the environment holds.
std::string to_yaml(const Spec& spec);

/// In the language of Graphviz.
std::string to_dot(const Plan& plan);

}  // namespace npupipe::core
