#include "config/printing.hpp"

#include <fmt/format.h>

namespace npupipe::core {
namespace {

bool is_control(char byte) { return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f; }

/// Not left to yaml-cpp's emitter, which replaces the bytes of a path that is not UTF-8.
std::string yaml_text(const std::string& text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    const bool is_special = text.empty() || text == "-" || text == "null" || text == "Null" || text == "NULL";
    if (!is_special && text.find_first_not_of(plain) == std::string::npos) return text;
    std::string quoted = "\"";
    for (const char byte : text) {
        if (byte == '"' || byte == '\\') quoted += '\\';
        quoted += is_control(byte) ? fmt::format("\\x{:02x}", static_cast<int>(byte)) : std::string{byte};
    }
    return quoted + '"';
}

/// Values are expanded when they are read, and keys are not.
std::string yaml_value(const std::string& text) {
    std::string escaped;
    for (const char byte : text) escaped.append(byte == '$' ? 2 : 1, byte);
    return yaml_text(escaped);
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is no deeper than limit::nesting
std::string yaml_element(const Element& element) {
    if (element.shape == Element::Shape::text) return yaml_value(element.text);
    const bool is_map = element.shape == Element::Shape::map;
    std::vector<std::string> items;
    items.reserve(element.children.size());
    for (const Element& child : element.children) {
        items.push_back(is_map ? fmt::format("{}: {}", yaml_text(child.key), yaml_element(child))
                               : yaml_element(child));
    }
    return is_map ? fmt::format("{{{}}}", fmt::join(items, ", ")) : fmt::format("[{}]", fmt::join(items, ", "));
}

std::string yaml_component(const ComponentSpec& component) {
    Element map{.shape = Element::Shape::map};
    map.children.emplace_back(component.type).key = "type";
    if (!component.inputs.empty()) {
        map.children.push_back({.shape = Element::Shape::list, .children = component.inputs, .key = "inputs"});
    }
    map.children.insert(map.children.end(), component.options.begin(), component.options.end());
    return fmt::format("  {}: {}\n", yaml_text(component.name), yaml_element(map));
}

/// For the inside of a quoted string. Graphviz reads character entities there too.
std::string dot_text(const std::string& text) {
    std::string escaped;
    for (const char byte : text) {
        if (byte == '"' || byte == '\\') escaped += '\\';
        escaped += is_control(byte) ? fmt::format("\\\\x{:02x}", static_cast<int>(byte)) : std::string{byte};
        if (byte == '&') escaped += "amp;";
    }
    return escaped;
}

const char* dot_shape(Role role) {
    if (role == Role::source) return "cylinder";
    return role == Role::transform ? "box" : "note";
}

}  // namespace

std::string to_yaml(const Spec& spec) {
    std::string text;
    if (!spec.plugins.empty()) {
        text = fmt::format("plugins: {}\n", yaml_element({.shape = Element::Shape::list, .children = spec.plugins}));
    }
    for (const Role role : roles) {
        std::string section;
        for (const ComponentSpec& component : spec.components) {
            if (component.role == role) section += yaml_component(component);
        }
        if (!section.empty()) text += fmt::format("{}:\n{}", section_name(role), section);
    }
    return text;
}

std::string to_dot(const Plan& plan) {
    std::string text = "digraph pipeline {\n  rankdir=LR;\n";
    for (const PlannedComponent& component : plan) {
        text += fmt::format("  \"{0}\" [label=\"{0}\\n{1}\", shape={2}];\n", dot_text(component.name),
                            dot_text(component.type->name), dot_shape(component.type->role));
    }
    for (const PlannedComponent& component : plan) {
        for (const std::size_t input : component.inputs) {
            text += fmt::format("  \"{}\" -> \"{}\"{};\n", dot_text(plan[input].name), dot_text(component.name),
                                component.buffer.drops_when_full ? " [style=dashed]" : "");
        }
    }
    return text + "}\n";
}

}  // namespace npupipe::core
