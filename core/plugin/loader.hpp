// Turns the sinks of a plugin into component types.
#pragma once

#include <npupipe/plugin.h>

#include <filesystem>
#include <memory>
#include <vector>

#include "engine/component_type.hpp"

namespace npupipe::core {

/// Loads a shared object, which stays loaded while any of its types is in use.
/// Throws std::runtime_error with a message that names the file, the cause and the fix.
std::vector<std::shared_ptr<const ComponentType>> load_plugin(const std::filesystem::path& file);

}  // namespace npupipe::core
