// The component types that a pipeline may name: those built in, and those of plugins.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/element.hpp"
#include "engine/component_type.hpp"

namespace npupipe::core {

class Catalog {
public:
    using Type = std::shared_ptr<const ComponentType>;
    /// As load_plugin.
    using Loader = std::function<std::vector<Type>(const std::filesystem::path&)>;

    Catalog(std::vector<ComponentType> built_in, Loader loader);

    /// Loads the plugins that come with the library. One that fails is mentioned only when a type is not found, so that
    /// it does not stand in the way of pipelines that never use it.
    void add_bundled(const std::filesystem::path& folder);

    /// Loads a pipeline's `plugins`: shared objects, and folders of them.
    void add_plugins(const std::vector<Element>& paths, Problems& problems);

    /// Whether one of those failed, and may have held a type that seems to be unknown.
    bool has_gaps() const { return has_gaps_; }

    /// Null if there is none.
    Type find(const std::string& name) const;

    /// By role, then by name.
    std::vector<Type> types() const;

    /// Says that no type has this name, and suggests others: of this role, if there is one.
    std::string unknown_type(const std::string& name, std::optional<Role> role) const;

private:
    struct Entry {
        Type type;
        std::string origin;
    };

    /// Returns what went wrong.
    std::vector<std::string> load(const std::filesystem::path& path);
    void load_file(const std::filesystem::path& file);

    Loader loader_;
    std::map<std::string, Entry> entries_;
    std::set<std::filesystem::path> files_;
    std::vector<std::string> bundled_failures_;
    bool has_gaps_ = false;
};

}  // namespace npupipe::core
