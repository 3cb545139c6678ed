#include "config/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "config/spec.hpp"
#include "config/spelling.hpp"

namespace npupipe::core {
namespace {

namespace fs = std::filesystem;

/// Throws std::filesystem::filesystem_error.
std::set<fs::path> shared_objects(const fs::path& path) {
    if (!fs::is_directory(path)) return {path};
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator{path}) {
        if (entry.path().extension() == ".so") files.insert(entry.path());
    }
    return files;
}

std::string unreadable(const fs::path& path, const fs::filesystem_error& error) {
    return fmt::format("cannot load {}: {}; check the plugin's path", path.string(), error.code().message());
}

}  // namespace

Catalog::Catalog(std::vector<ComponentType> built_in, Loader loader) : loader_{std::move(loader)} {
    for (ComponentType& each : built_in) {
        const auto type = std::make_shared<const ComponentType>(std::move(each));
        entries_[type->name] = {type, "npupipe itself"};
    }
}

void Catalog::add_bundled(const fs::path& folder) { bundled_failures_ = load(folder); }

void Catalog::add_plugins(const std::vector<Element>& paths, Problems& problems) {
    for (const Element& path : paths) {
        if (path.shape != Element::Shape::text) {
            has_gaps_ = true;
            continue;
        }
        for (std::string& failure : load(path.text)) {
            problems.add(path.where, "plugins", std::move(failure));
            has_gaps_ = true;
        }
    }
}

std::vector<std::string> Catalog::load(const fs::path& path) {
    std::set<fs::path> files;
    try {
        files = shared_objects(path);
    } catch (const fs::filesystem_error& error) {
        return {unreadable(path, error)};
    }
    if (files.empty()) return {fmt::format("the folder {} holds no plugin (*.so)", path.string())};

    std::vector<std::string> failures;
    for (const fs::path& file : files) {
        try {
            load_file(file);
        } catch (const fs::filesystem_error& error) {
            failures.push_back(unreadable(file, error));
        } catch (const std::runtime_error& error) {
            failures.emplace_back(error.what());
        }
    }
    return failures;
}

void Catalog::load_file(const fs::path& file) {
    const fs::path real = fs::canonical(file);
    if (!files_.insert(real).second) return;
    for (const Type& type : loader_(real)) {
        const auto [entry, is_new] = entries_.emplace(type->name, Entry{type, file.string()});
        if (is_new) continue;
        throw std::runtime_error(fmt::format("both {} and {} define the type '{}'; rename it, or load only one of them",
                                             entry->second.origin, file.string(), type->name));
    }
}

Catalog::Type Catalog::find(const std::string& name) const {
    const auto entry = entries_.find(name);
    return entry == entries_.end() ? nullptr : entry->second.type;
}

std::vector<Catalog::Type> Catalog::types() const {
    std::vector<Type> result;
    for (const Role role : roles) {
        for (const auto& [name, entry] : entries_) {
            if (entry.type->role == role) result.push_back(entry.type);
        }
    }
    return result;
}

std::string Catalog::unknown_type(const std::string& name, std::optional<Role> role) const {
    std::vector<std::string> names;
    for (const Type& type : types()) {
        if (!role || type->role == *role) names.push_back(type->name);
    }
    std::string message = fmt::format("no {} type is called '{}'{}", role ? role_name(*role) : "component", name,
                                      suggestion(name, names));
    if (role.value_or(Role::sink) == Role::sink) {
        for (const std::string& failure : bundled_failures_) message += fmt::format(" (bundled sinks: {})", failure);
    }
    return message;
}

}  // namespace npupipe::core
