// A pipeline as it was written, in a file or in code, before it is checked against the component types.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "config/document.hpp"
#include "engine/component_type.hpp"

namespace npupipe::core {

inline constexpr std::array roles{Role::source, Role::transform, Role::sink};

/// "source", "transform" or "sink".
std::string role_name(Role role);

/// The top-level key of a role's components.
inline std::string section_name(Role role) { return role_name(role) + 's'; }

struct ComponentSpec {
    Role role = Role::source;
    std::string name;
    Location where;
    Element type;                  ///< a text, or faulty
    std::vector<Element> inputs;   ///< likewise
    std::vector<Element> options;  ///< each with its key
    /// For a component that is an object of the embedding program. It stands in for a type from the catalog.
    std::shared_ptr<const ComponentType> own_type;

    std::string path() const { return below(section_name(role), name); }
};

struct Spec {
    Location where;
    std::vector<Element> plugins;  ///< texts, or faulty
    std::vector<ComponentSpec> components;
    Problems problems;  ///< that were found in reading it
    /// A part could not be read, so a component that seems to be missing may well be in there.
    bool has_gaps = false;
};

/// Throws ConfigError if the text is no YAML or passes a limit. It reads no file and loads no plugin.
Spec read_spec(std::string_view text, const std::string& file, const Environment& environment);

}  // namespace npupipe::core
