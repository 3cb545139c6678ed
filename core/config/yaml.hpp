// Parses YAML into a located tree, within the limits.
#pragma once

#include <string>
#include <string_view>

#include "config/element.hpp"

namespace npupipe::core {

/// Throws ConfigError if the text is no YAML or passes a limit. A map keeps its repeated keys.
/// `file` only names the text in messages.
Element parse_yaml(std::string_view text, const std::string& file);

}  // namespace npupipe::core
