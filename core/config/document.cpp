#include "config/document.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "config/limits.hpp"
#include "config/yaml.hpp"

namespace npupipe::core {
namespace {

/// `reference` is what stands between "${" and "}".
std::string look_up(std::string_view reference, const Environment& environment) {
    constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const std::size_t split = reference.find(":-");
    const std::string name{reference.substr(0, split)};
    if (name.empty() || name.find_first_not_of(name_characters) != std::string_view::npos) {
        throw std::invalid_argument(
            fmt::format("'${{{}}}' is neither ${{NAME}} nor ${{NAME:-default}}; write $$ for a plain $", reference));
    }
    if (reference.find("${") != std::string_view::npos)
        throw std::invalid_argument("a default cannot hold another variable");

    const std::optional<std::string> value = environment.variable(name);
    // As in a shell, the default stands in for an empty value too.
    if (split != std::string_view::npos && value.value_or("").empty()) return std::string{reference.substr(split + 2)};
    if (value) return *value;
    throw std::invalid_argument(
        fmt::format("the environment variable {0} is not set; set it, or write ${{{0}:-default}}", name));
}

/// Throws std::invalid_argument. What a variable holds is never expanded again.
std::string expand(std::string_view text, const Environment& environment) {
    std::string result;
    while (!text.empty()) {
        if (text.starts_with("${")) {
            const std::size_t end = text.find('}');
            if (end == std::string_view::npos)
                throw std::invalid_argument("'${' has no closing '}'; write $$ for a plain $");
            result += look_up(text.substr(2, end - 2), environment);
            text.remove_prefix(end + 1);
        } else {
            result += text.front();
            text.remove_prefix(text.starts_with("$$") ? 2 : 1);
        }
        if (result.size() > limit::text_bytes) {
            throw std::invalid_argument(fmt::format("expands to more than {} bytes", limit::text_bytes));
        }
    }
    return result;
}

void remove_repeated_keys(Element& map, const std::string& path, Problems& problems) {
    std::map<std::string, int> first_lines;
    std::vector<Element> kept;
    for (Element& child : map.children) {
        const auto [first, is_new] = first_lines.emplace(child.key, child.key_where.line);
        if (is_new) {
            kept.push_back(std::move(child));
        } else {
            problems.add(child.key_where, path,
                         fmt::format("'{}' is given twice, first on line {}", child.key, first->second));
        }
    }
    map.children = std::move(kept);
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is no deeper than limit::nesting
void prepare(Element& element, const std::string& path, const Environment& environment, Problems& problems) {
    if (element.shape == Element::Shape::map) remove_repeated_keys(element, path, problems);
    for (Element& child : element.children) {
        prepare(child, child.key.empty() ? path : below(path, child.key), environment, problems);
    }
    try {
        element.text = expand(element.text, environment);
    } catch (const std::invalid_argument& error) {
        problems.add(element.where, path, error.what());
        element.shape = Element::Shape::faulty;
    }
}

std::optional<std::string> process_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): the library never sets one
    if (value == nullptr) return std::nullopt;
    return value;
}

std::string read_bounded(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"), std::fclose};
    if (!file) throw std::system_error(errno, std::generic_category());
    std::string text(limit::file_bytes + 1, '\0');
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category());
    return text;
}

}  // namespace

Environment process_environment() { return {process_variable, read_bounded}; }

Element read_document(std::string_view text, const std::string& file, const Environment& environment,
                      Problems& problems) {
    Element root = parse_yaml(text, file);
    prepare(root, "", environment, problems);
    return root;
}

}  // namespace npupipe::core
