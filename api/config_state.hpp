// What a Config holds.
#pragma once

#include <npupipe/config.hpp>

#include "config/catalog.hpp"
#include "config/spec.hpp"
#include "engine/plan.hpp"

namespace npupipe {

/// It would otherwise be exported with the class that it is a member of.
struct [[gnu::visibility("hidden")]] Config::State {
    core::Spec spec;
    std::vector<std::filesystem::path> stats_files;
    bool force = false;

    core::ComponentSpec& add(core::Role role, const std::string& name, const std::string& type, const Inputs& inputs,
                             const Settings& settings);

    /// These two throw ConfigError.
    core::Plan plan() const;
    core::Catalog catalog() const;
};

/// For the functions of the library that run a Config without a Pipeline.
struct ConfigAccess {
    static core::Plan plan(const Config& config) { return config.state_->plan(); }
    /// Adds a source of a type that no catalog has.
    static void add_source(Config& config, const std::string& name, core::ComponentType type) {
        core::ComponentSpec& component = config.state_->add(core::Role::source, name, type.name, {}, {});
        component.own_type = std::make_shared<const core::ComponentType>(std::move(type));
    }
};

}  // namespace npupipe
