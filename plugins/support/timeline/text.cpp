#include "timeline/text.hpp"

#include <algorithm>

#include "support/characters.hpp"

namespace npupipe::timeline {

std::string spell(std::string_view bytes, std::size_t most) {
    constexpr std::string_view ellipsis = "…";
    bytes = bytes.substr(0, most + 1);
    const bool is_plain = std::all_of(bytes.begin(), bytes.end(), [](char byte) { return byte >= ' ' && byte <= '~'; });
    std::string text = is_plain ? std::string{bytes} : text::make_printable(bytes);
    if (text.size() <= most) return text;

    std::size_t cut = most - ellipsis.size();
    while ((text[cut] & 0xC0) == 0x80) --cut;  // to the start of a character
    text.resize(cut);
    return text += ellipsis;
}

}  // namespace npupipe::timeline
