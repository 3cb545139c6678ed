// Reads and checks what a plugin declares, which is foreign memory of a size that the plugin chose.
#pragma once

#include <npupipe/plugin.h>

#include <vector>

namespace npupipe::core {

/// A sink's declaration, copied into this release's structs. Its text and functions are still the plugin's.
struct SinkDeclaration {
    npupipe_sink_type type;  ///< `help` is never null
    std::vector<npupipe_option> options;
};

// Both throw std::runtime_error, saying what is malformed.

/// The sinks of a plugin whose ABI version is supported. There is at least one, and none is null.
std::vector<const npupipe_sink_type*> read_sinks(const npupipe_plugin& plugin);

SinkDeclaration read_declaration(const npupipe_sink_type& declared);

}  // namespace npupipe::core
