// Checks that each component is fed records that it can use.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/problems.hpp"
#include "engine/component_type.hpp"

namespace npupipe::core {

/// What an edge carries, by the component that it stems from. Tasks stem from their source, and tables from their
/// maker.
using Origins = std::map<std::string, Flows>;

/// One input of a component.
struct Feed {
    std::string name;
    Location where;
    std::optional<Flows> flows;  ///< unknown after a problem further up
    Origins origins;
};

/// Reports the inputs that do not suit the type. Returns what the component's output carries, if that can be known.
std::optional<Flows> check_flows(const ComponentType& type, const std::vector<Feed>& feeds, const std::string& path,
                                 Problems& problems);

/// The origins of that output.
Origins origins_of(const std::string& name, const ComponentType& type, const std::vector<Feed>& feeds);

}  // namespace npupipe::core
