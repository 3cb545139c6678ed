// The `pypto` source: the leaf tasks that PyPTO has left on disk.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType pypto_type();

}  // namespace npupipe::actors
