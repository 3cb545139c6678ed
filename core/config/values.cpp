#include "config/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "config/spelling.hpp"

namespace npupipe::core {
namespace {

struct Unit {
    std::string_view name;
    std::int64_t ns;
};
constexpr std::array<Unit, 6> units{{{"h", 3'600'000'000'000},
                                     {"m", 60'000'000'000},
                                     {"s", 1'000'000'000},
                                     {"ms", 1'000'000},
                                     {"us", 1'000},
                                     {"ns", 1}}};

std::vector<std::string> split(const char* joined) {
    std::vector<std::string> parts;
    std::string_view rest = joined == nullptr ? "" : joined;
    while (!rest.empty()) {
        parts.emplace_back(rest.substr(0, rest.find('|')));
        rest.remove_prefix(std::min(rest.size(), parts.back().size() + 1));
    }
    return parts;
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
    return number;
}

/// Exact: "1.5s" is 15 tenths of a second, and never passes through a double.
std::optional<std::int64_t> parse_duration(std::string_view text) {
    if (text == "0") return 0;
    std::string digits{text.substr(0, text.find_first_not_of("-0123456789."))};
    const auto* unit = std::find_if(units.begin(), units.end(),
                                    [&](const Unit& each) { return each.name == text.substr(digits.size()); });
    if (unit == units.end() || digits.find('-', 1) != std::string_view::npos) return std::nullopt;

    std::int64_t step = unit->ns;
    if (const std::size_t point = digits.find('.'); point != std::string_view::npos) {
        digits.erase(point, 1);
        for (std::size_t decimal = point; decimal < digits.size(); ++decimal) {
            if (step % 10 != 0) return std::nullopt;  // finer than a nanosecond
            step /= 10;
        }
    }
    const std::optional<std::int64_t> steps = parse_number<std::int64_t>(digits);
    std::int64_t ns = 0;
    if (!steps || __builtin_mul_overflow(*steps, step, &ns)) return std::nullopt;
    return ns;
}

std::string wanted(const npupipe_option& option) {
    switch (option.type) {
        case NPUPIPE_OPTION_BOOL:
            return "true or false";
        case NPUPIPE_OPTION_INTEGER:
            return "a whole number";
        case NPUPIPE_OPTION_REAL:
            return "a number";
        case NPUPIPE_OPTION_DURATION:
            return "a duration with a unit (ns, us, ms, s, m or h), such as 250us or 1.5s";
        default:
            return "a text";
    }
}

void check_text(const npupipe_option& option, const std::string& text) {
    if (text.find('\0') != std::string_view::npos) throw std::invalid_argument("a text cannot hold a zero byte");
    if (text.empty() && is_required(option)) throw std::invalid_argument("cannot be empty");
    const std::vector<std::string> choices = choices_of(option);
    if (!choices.empty() && std::find(choices.begin(), choices.end(), text) == choices.end()) {
        throw std::invalid_argument(fmt::format("'{}' is not a choice{}", text, suggestion(text, choices)));
    }
}

void check_bounds(const npupipe_option& option, const OptionValue& value, const std::string& text) {
    if ((option.flags & NPUPIPE_OPTION_BOUNDED) == 0) return;
    const bool within = option.type == NPUPIPE_OPTION_REAL
                            ? option.least.real <= value.real && value.real <= option.most.real
                            : option.least.integer <= value.integer && value.integer <= option.most.integer;
    if (within) return;
    throw std::invalid_argument(fmt::format("{} is out of range; give {} to {}", text,
                                            format_value(option, option.least), format_value(option, option.most)));
}

/// Throws std::invalid_argument.
OptionValue parse_text(const npupipe_option& option, const std::string& text) {
    const auto parsed = [&](auto result) {
        if (!result) throw std::invalid_argument(fmt::format("expected {}, but found '{}'", wanted(option), text));
        return *result;
    };
    OptionValue value;
    switch (option.type) {
        case NPUPIPE_OPTION_BOOL:
            if (text == "true" || text == "True" || text == "TRUE") return {.integer = 1};
            if (text == "false" || text == "False" || text == "FALSE") return {.integer = 0};
            return parsed(std::optional<OptionValue>{});
        case NPUPIPE_OPTION_INTEGER:
            value.integer = parsed(parse_number<std::int64_t>(text));
            break;
        case NPUPIPE_OPTION_REAL:
            value.real = parsed(parse_number<double>(text));
            break;
        case NPUPIPE_OPTION_DURATION:
            value.integer = parsed(parse_duration(text));
            break;
        default:
            check_text(option, text);
            return {.text = text};
    }
    check_bounds(option, value, text);
    return value;
}

std::optional<OptionValue> parse_one(const npupipe_option& option, const Element& element, const std::string& path,
                                     Problems& problems) {
    if (!expect(element, Element::Shape::text, wanted(option), path, problems)) return std::nullopt;
    try {
        return parse_text(option, element.text);
    } catch (const std::invalid_argument& error) {
        problems.add(element.where, path, error.what());
        return std::nullopt;
    }
}

}  // namespace

std::optional<OptionValue> parse_value(const npupipe_option& option, const Element& element, const std::string& path,
                                       Problems& problems) {
    if (option.type != NPUPIPE_OPTION_LIST) return parse_one(option, element, path, problems);
    std::vector<std::string> chosen;
    const std::vector<Element> items = texts_of(element, wanted(option), path, problems);
    for (const Element& item : items) {
        if (const auto value = parse_one(option, item, path, problems)) chosen.push_back(value->text);
    }
    if (chosen.size() < items.size()) return std::nullopt;
    return OptionValue{.text = fmt::to_string(fmt::join(chosen, "|"))};
}

bool takes_its_default(const npupipe_option& option) try {
    if (is_required(option)) return true;
    if (option.type == NPUPIPE_OPTION_LIST) {
        for (const std::string& item : split(option.preset.text)) check_text(option, item);
    } else if (option.type == NPUPIPE_OPTION_TEXT) {
        check_text(option, option.preset.text);
    } else {
        check_bounds(option, {.integer = option.preset.integer, .real = option.preset.real}, "");
    }
    return true;
} catch (const std::invalid_argument&) {
    return false;
}

std::string format_value(const npupipe_option& option, const npupipe_value& value) {
    switch (option.type) {
        case NPUPIPE_OPTION_BOOL:
            return value.integer != 0 ? "true" : "false";
        case NPUPIPE_OPTION_INTEGER:
            return fmt::to_string(value.integer);
        case NPUPIPE_OPTION_REAL:
            return fmt::to_string(value.real);
        case NPUPIPE_OPTION_DURATION:
            return format_duration(value.integer);
        case NPUPIPE_OPTION_LIST:
            return fmt::format("[{}]", fmt::join(split(value.text), ", "));
        default:
            return value.text == nullptr ? "" : value.text;
    }
}

std::string format_duration(std::int64_t ns) {
    if (ns == 0) return "0s";
    const auto* unit = std::find_if(units.begin(), units.end(), [&](const Unit& each) { return ns % each.ns == 0; });
    return fmt::format("{}{}", ns / unit->ns, unit->name);
}

std::vector<std::string> choices_of(const npupipe_option& option) { return split(option.choices); }

}  // namespace npupipe::core
