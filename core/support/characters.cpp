#include "support/characters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace npupipe::text {
namespace {

Character decode(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return {text.substr(0, 1), lead, true};

    const Character invalid{text.substr(0, 1)};
    const std::size_t size = std::countl_one(lead);
    if (size < 2 || size > 4 || size > text.size()) return invalid;
    char32_t code = lead & (0x7FU >> size);
    for (const char next : text.substr(1, size - 1)) {
        if ((next & 0xC0) != 0x80) return invalid;
        code = code << 6 | (next & 0x3F);
    }

    constexpr std::array<char32_t, 5> least_of_size{0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least_of_size[size] || code > 0x10FFFF || surrogate) return invalid;
    return {text.substr(0, size), code, true};
}

}  // namespace

bool Character::printable() const {
    const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return valid && !control && !breaks_or_reorders;
}

Character take_character(std::string_view& text) {
    const Character character = decode(text);
    text.remove_prefix(character.bytes.size());
    return character;
}

std::string make_printable(std::string_view text, std::string_view also) {
    constexpr std::string_view hex = "0123456789abcdef";
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
    if (std::all_of(text.begin(), text.end(), is_plain) &&
        (also.empty() || text.find_first_of(also) == std::string_view::npos))
        return std::string{text};
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const Character character = take_character(text);
        if (character.printable() && also.find(character.bytes) == std::string_view::npos) {
            result += character.bytes;
            continue;
        }
        for (const unsigned char byte : character.bytes) result += {'\\', 'x', hex[byte >> 4], hex[byte & 0xF]};
    }
    return result;
}

}  // namespace npupipe::text
