// Reads names from a capture, which may hold any bytes, as UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace npupipe::text {

struct Character {
    std::string_view bytes;  ///< one byte if it is not valid
    char32_t code = 0;
    bool valid = false;

    /// False for invalid bytes, control characters, line separators and marks that reorder the text around them.
    bool printable() const;
};

/// Takes the first character off a text that is not empty.
Character take_character(std::string_view& text);

/// Spells each byte of what is not printable, or is among the ASCII characters `also`, as \xNN.
std::string make_printable(std::string_view text, std::string_view also = "");

}  // namespace npupipe::text
