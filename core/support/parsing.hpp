// Takes apart small texts: file names, logs, dictionary lines and lists.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace npupipe::text {

/// Removes and returns all before the first separator, and removes the separator. Without one it takes everything.
inline std::string_view cut(std::string_view& text, char separator) {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(head.size() + 1, text.size()));
    return head;
}

inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blank = " \t\r";
    text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
    return text.substr(0, text.find_last_not_of(blank) + 1);
}

inline std::string_view without_bom(std::string_view text) {
    constexpr std::string_view bom = "\xEF\xBB\xBF";
    return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

/// Nothing unless the whole text is a number that fits.
template <class Number, class... Base>
std::optional<Number> number(std::string_view text, Base... base) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

}  // namespace npupipe::text
