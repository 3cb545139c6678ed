// Reads a settings file: parses it, checks its keys and expands its variables.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "config/element.hpp"

namespace npupipe::core {

/// All that configuration reads from outside. Tests and fuzzers bring their own.
struct Environment {
    std::function<std::optional<std::string>(const std::string& name)> variable;
    /// Throws std::system_error. It need not read further than just past limit::file_bytes.
    std::function<std::string(const std::string& path)> read_file;
};

/// This process's variables and files.
Environment process_environment();

/// Throws ConfigError if the text is no YAML or passes a limit. Reports repeated keys, which it leaves out, and
/// variables that it cannot expand.
Element read_document(std::string_view text, const std::string& file, const Environment& environment,
                      Problems& problems);

}  // namespace npupipe::core
