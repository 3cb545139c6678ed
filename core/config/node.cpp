#include "config/node.hpp"

#include <fmt/core.h>

namespace npupipe::core {
namespace {

std::string describe(const Node& node) {
    switch (node.shape) {
        case Node::Shape::text:
            return fmt::format("'{}'", node.text);
        case Node::Shape::list:
            return "a list";
        case Node::Shape::map:
            return "a map";
        default:
            return "nothing";
    }
}

}  // namespace

bool expect(const Node& node, Node::Shape shape, const std::string& wanted, const std::string& path,
            Problems& problems) {
    if (node.shape != shape && node.shape != Node::Shape::faulty) {
        problems.add(node.where, path, fmt::format("expected {}, but found {}", wanted, describe(node)));
    }
    return node.shape == shape;
}

std::vector<Node> texts_of(const Node& node, const std::string& wanted, const std::string& path, Problems& problems) {
    std::vector<Node> items = node.shape == Node::Shape::list ? node.children : std::vector{node};
    for (Node& item : items) {
        if (!expect(item, Node::Shape::text, wanted, path, problems)) item.shape = Node::Shape::faulty;
    }
    return items;
}

}  // namespace npupipe::core
