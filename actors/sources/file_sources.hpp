// The sources that read a capture on disk.
#pragma once

#include "engine/component_type.hpp"

namespace npupipe::actors {

core::ComponentType task_track_type();
core::ComponentType soc_log_type();

}  // namespace npupipe::actors
