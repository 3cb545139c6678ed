// The source that streams what the process's own threads record through <npupipe/scopes.hpp>.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType host_scopes_type();

}  // namespace npupipe::actors
