#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <regex>
#include <sstream>

#include "config/limits.hpp"
#include "support/parsing.hpp"

namespace npupipe::core {
namespace {

using Shape = Element::Shape;

Location locate(const std::string& file, const YAML::Mark& mark) { return {file, mark.line + 1, mark.column + 1}; }

/// Works from the parser's events, because yaml-cpp's own tree allows cycles and is complete before it can be measured.
class TreeBuilder final : public YAML::EventHandler {
public:
    explicit TreeBuilder(const std::string& file) : file_{file}, root_{.where = {file, 1, 1}} {}

    Element take() { return std::move(root_); }

    void OnDocumentStart(const YAML::Mark& mark) override {
        if (started_) refuse(locate(file_, mark), "expected the end of the file, which holds only one YAML document");
        started_ = true;
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        // The mark of a missing value is that of whatever follows it.
        const bool has_key = !open_.empty() && open_.back().key;
        add(admit({.where = has_key ? open_.back().key->where : locate(file_, mark)}), anchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  const std::string& value) override {
        add(admit({.shape = Shape::text, .text = value, .where = locate(file_, mark)}), anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) refuse(locate(file_, mark), "an alias cannot stand inside what it refers to");
        Element copy = found->second;
        copy.where = locate(file_, mark);
        add(admit(std::move(copy)), YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Shape::list, mark, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Shape::map, mark, anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Open {
        Element element;
        YAML::anchor_t anchor;
        std::optional<Element> key;  ///< that waits for its value
    };

    void open(Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
        open_.push_back({admit({.shape = shape, .where = locate(file_, mark)}), anchor, std::nullopt});
    }

    void close() {
        Open done = std::move(open_.back());
        open_.pop_back();
        add(std::move(done.element), done.anchor);
    }

    Element admit(Element element) {
        measure(element, open_.size(), element.where);
        return element;
    }

    // NOLINTNEXTLINE(misc-no-recursion): it refuses past limit::nesting
    void measure(const Element& element, std::size_t depth, const Location& where) {
        if (depth > limit::nesting) refuse(where, fmt::format("nested deeper than {} levels", limit::nesting));
        elements_ += element.key.empty() ? 1 : 2;
        bytes_ += element.key.size() + element.text.size();
        if (elements_ > limit::elements || bytes_ > limit::file_bytes) {
            refuse(where, fmt::format("more than {} keys and values, or {} bytes of them, with aliases expanded",
                                      limit::elements, limit::file_bytes));
        }
        if (element.text.size() > limit::text_bytes) {
            refuse(where, fmt::format("a text is longer than {} bytes", limit::text_bytes));
        }
        for (const Element& child : element.children) measure(child, depth + 1, where);
    }

    void add(Element element, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = element;
        if (open_.empty()) {
            root_ = std::move(element);
            return;
        }
        Open& parent = open_.back();
        if (parent.element.shape == Shape::map && !parent.key) {
            if (element.shape != Shape::text || element.text.empty() || element.text.size() > limit::key_bytes) {
                refuse(element.where, fmt::format("expected a key: a text of 1 to {} bytes", limit::key_bytes));
            }
            parent.key = std::move(element);
            return;
        }
        if (parent.key) {
            element.key = parent.key->text;
            element.key_where = parent.key->where;
            parent.key.reset();
        }
        parent.element.children.push_back(std::move(element));
    }

    const std::string& file_;
    Element root_;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Element> anchors_;
    std::size_t elements_ = 0;
    std::size_t bytes_ = 0;
    bool started_ = false;
};

/// What the parser's own words leave out. It often stops a line after a character that only looks right.
std::string_view advice(std::string_view text, const YAML::Mark& mark) {
    const std::size_t stop = std::min(static_cast<std::size_t>(mark.pos), text.size());
    if (stop > 0 && text.substr(stop - 1, 2) == "${") return "; put a value that holds ${...} in quotes";
    std::string_view near = text.substr(0, text.find('\n', stop));
    const std::size_t line_before = near.substr(0, near.rfind('\n')).rfind('\n');
    if (line_before != std::string_view::npos) near.remove_prefix(line_before);
    const auto has = [&](std::string_view part) { return near.find(part) != std::string_view::npos; };
    if (has("\t")) return "; this line or the one before holds a tab, where YAML needs spaces";
    if (has("\u00A0") || has("\u3000")) return "; this line or the one before holds a non-breaking or wide space";
    if (has("\uFF1A")) return "; this line or the one before holds a wide colon, where YAML needs ': '";
    return "";
}

}  // namespace

Element parse_yaml(std::string_view text, const std::string& file) {
    if (text.size() > limit::file_bytes) refuse({file}, fmt::format("larger than {} bytes", limit::file_bytes));
    text = text::without_bom(text);

    // YAML takes a lone CR for a line break, but yaml-cpp does not.
    const std::string lines = std::regex_replace(std::string{text}, std::regex{"\r\n?"}, "\n");
    std::istringstream stream{lines};
    TreeBuilder builder{file};
    try {
        YAML::Parser parser{stream};
        while (parser.HandleNextDocument(builder)) {
        }
    } catch (const YAML::Exception& error) {
        refuse(locate(file, error.mark), fmt::format("not valid YAML: {}{}", error.msg, advice(lines, error.mark)));
    }
    return builder.take();
}

}  // namespace npupipe::core
