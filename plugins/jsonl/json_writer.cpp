#include "jsonl/json_writer.hpp"

#include <charconv>

#include "support/characters.hpp"

namespace npupipe::jsonl {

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

void JsonWriter::real(std::string_view key, double value) {
    if (!std::isfinite(value)) return;
    char* out = begin(key, output::max_real);
    end(std::to_chars(out, out + output::max_real, value).ptr);
}

void JsonWriter::extend(std::size_t needed) {
    constexpr std::size_t usual_line = 4096;
    const std::size_t written = at_ - line_;
    const std::size_t size = written + needed + usual_line;
    line_ = file_.room(size);
    at_ = line_ + written;
    limit_ = line_ + size;
}

}  // namespace npupipe::jsonl
