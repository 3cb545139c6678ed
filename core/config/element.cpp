#include "config/element.hpp"

#include <fmt/core.h>

namespace npupipe::core {
namespace {

std::string describe(const Element& element) {
    switch (element.shape) {
        case Element::Shape::text:
            return fmt::format("'{}'", element.text);
        case Element::Shape::list:
            return "a list";
        case Element::Shape::map:
            return "a map";
        default:
            return "nothing";
    }
}

}  // namespace

bool expect(const Element& element, Element::Shape shape, const std::string& wanted, const std::string& path,
            Problems& problems) {
    if (element.shape != shape && element.shape != Element::Shape::faulty) {
        problems.add(element.where, path, fmt::format("expected {}, but found {}", wanted, describe(element)));
    }
    return element.shape == shape;
}

std::vector<Element> texts_of(const Element& element, const std::string& wanted, const std::string& path,
                              Problems& problems) {
    std::vector<Element> items = element.shape == Element::Shape::list ? element.children : std::vector{element};
    for (Element& item : items) {
        if (!expect(item, Element::Shape::text, wanted, path, problems)) item.shape = Element::Shape::faulty;
    }
    return items;
}

}  // namespace npupipe::core
