#include "config/spec.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/spelling.hpp"

namespace npupipe::core {
namespace {

using Shape = Element::Shape;

/// The child that has this key or, failing that, a slip of it, which is reported.
const Element* find_key(const Element& map, const std::string& key, const std::string& path, Problems& problems) {
    for (const Element& child : map.children) {
        if (child.key == key) return &child;
    }
    for (const Element& child : map.children) {
        if (!nearest(child.key, {key})) continue;
        problems.add(child.key_where, path, fmt::format("unknown key '{}'{}", child.key, suggestion(child.key, {key})));
        return &child;
    }
    return nullptr;
}

ComponentSpec read_component(const Element& element, Role role, Problems& problems) {
    const Element faulty{.shape = Shape::faulty};
    ComponentSpec component{.role = role, .name = element.key, .where = element.key_where, .type = faulty};
    const std::string path = component.path();
    if (!expect(element, Shape::map, "a map such as {type: ...}", path, problems)) {
        if (role != Role::source) component.inputs = {faulty};
        return component;
    }

    const Element* type = find_key(element, "type", path, problems);
    if (type == nullptr) {
        problems.add(component.where, path, "'type' is missing; `npupipe list` shows the types");
    } else if (expect(*type, Shape::text, "the name of a type", below(path, "type"), problems)) {
        component.type = *type;
    }

    const Element* inputs = role == Role::source ? nullptr : find_key(element, "inputs", path, problems);
    if (inputs != nullptr) component.inputs = texts_of(*inputs, "a component's name", below(path, "inputs"), problems);

    for (const Element& child : element.children) {
        if (&child != type && &child != inputs) component.options.push_back(child);
    }
    return component;
}

void read_section(const Element& section, Spec& spec) {
    const auto* role =
        std::find_if(roles.begin(), roles.end(), [&](Role each) { return section_name(each) == section.key; });
    if (role == roles.end() && section.key != "plugins") {
        const std::string advice = suggestion(section.key, {"sources", "transforms", "sinks", "plugins"});
        spec.problems.add(section.key_where, "", fmt::format("unknown key '{}'{}", section.key, advice));
        spec.has_gaps = true;
    } else if (section.shape == Shape::nothing) {
        return;
    } else if (role == roles.end()) {
        spec.plugins = texts_of(section, "a file or a folder", section.key, spec.problems);
    } else if (expect(section, Shape::map, "a map from names to components", section.key, spec.problems)) {
        for (const Element& child : section.children) {
            spec.components.push_back(read_component(child, *role, spec.problems));
        }
    } else {
        spec.has_gaps = true;
    }
}

}  // namespace

std::string role_name(Role role) {
    if (role == Role::source) return "source";
    return role == Role::transform ? "transform" : "sink";
}

Spec read_spec(std::string_view text, const std::string& file, const Environment& environment) {
    Spec spec;
    const Element root = read_document(text, file, environment, spec.problems);
    spec.where = root.where;
    if (expect(root, Shape::map, "a map with the keys sources, transforms and sinks", "", spec.problems)) {
        for (const Element& section : root.children) read_section(section, spec);
    } else {
        spec.has_gaps = true;
    }
    return spec;
}

}  // namespace npupipe::core
