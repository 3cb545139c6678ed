#include "output/json_writer.hpp"

#include <charconv>

#include "support/characters.hpp"

namespace npupipe::output {

std::string quote(std::string_view text) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::string json = "\"";
    while (!text.empty()) {
        const text::Character character = text::take_character(text);
        if (character.printable()) {
            if (character.code == '"' || character.code == '\\') json += '\\';
            json += character.bytes;
            continue;
        }
        // Nothing above U+FFFF is unprintable, so four digits do.
        const char32_t code = character.valid ? character.code : 0xFFFD;
        json += {'\\', 'u', hex[code >> 12], hex[code >> 8 & 0xF], hex[code >> 4 & 0xF], hex[code & 0xF]};
    }
    return json + '"';
}

void JsonWriter::real(std::string_view key, double value, int digits) {
    if (!std::isfinite(value)) return;
    char* out = begin(key, max_real);
    end(digits == 0 ? std::to_chars(out, out + max_real, value).ptr
                    : std::to_chars(out, out + max_real, value, std::chars_format::general, digits).ptr);
}

void JsonWriter::cell(std::string_view key, const npupipe_cell& cell, int digits) {
    switch (cell.type) {
        case NPUPIPE_CELL_TEXT:
            return text(key, cell.value.text);
        case NPUPIPE_CELL_REAL:
            return real(key, cell.value.real, digits);
        case NPUPIPE_CELL_INTEGER:
        case NPUPIPE_CELL_DURATION:
        case NPUPIPE_CELL_INSTANT:
            return integer(key, cell.value.integer);
        default:
            return;
    }
}

void JsonWriter::extend(std::size_t needed) {
    const std::size_t written = size();
    buffer_.resize(2 * (written + needed));
    at_ = buffer_.data() + written;
    limit_ = buffer_.data() + buffer_.size();
}

}  // namespace npupipe::output
