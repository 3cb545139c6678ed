// A tree of settings in which every key and value knows where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/problems.hpp"

namespace npupipe::core {

struct Element {  // NOLINT(misc-no-recursion): copying goes no deeper than limit::nesting
    enum class Shape : std::uint8_t {
        nothing,
        text,
        list,
        map,
        faulty,  ///< its problem has been reported, so that nothing more is said of it
    };

    Shape shape = Shape::nothing;
    std::string text;
    std::vector<Element> children;
    Location where;
    std::string key;  ///< of a map's child
    Location key_where;
};

inline Element text_element(std::string text) { return {.shape = Element::Shape::text, .text = std::move(text)}; }

/// The dotted path of `key` below `path`, which may be empty.
inline std::string below(const std::string& path, const std::string& key) {
    return path.empty() ? key : path + '.' + key;
}

/// Whether the element has this shape. If not, reports that `wanted` was expected.
bool expect(const Element& element, Element::Shape shape, const std::string& wanted, const std::string& path,
            Problems& problems);

/// The texts of a list. A lone text counts as a list of one. Whatever else it finds is reported, and returned as
/// faulty.
std::vector<Element> texts_of(const Element& element, const std::string& wanted, const std::string& path,
                              Problems& problems);

}  // namespace npupipe::core
