#include "html/json.hpp"

#include <fmt/core.h>
#include <npupipe/records.hpp>

#include <cmath>

#include "support/characters.hpp"

namespace npupipe::html {
namespace {

/// Goes back from a position to the start of its UTF-8 character.
std::size_t character_start(std::string_view text, std::size_t position) {
    const std::size_t earliest = position - 3;
    while (position > earliest && (text[position] & 0xC0) == 0x80) --position;
    return position;
}

std::string printable_ends(std::string_view text) {
    if (text.size() <= max_text_bytes) return text::make_printable(text);
    constexpr std::size_t half = max_text_bytes / 2;
    return text::make_printable(text.substr(0, character_start(text, half))) + "…" +
           text::make_printable(text.substr(character_start(text, text.size() - half)));
}

}  // namespace

std::string quote(std::string_view text) {
    std::string json = "\"";
    for (const char byte : printable_ends(text)) {
        if (byte == '<') {
            json += "\\u003c";
            continue;
        }
        if (byte == '"' || byte == '\\') json += '\\';
        json += byte;
    }
    return json + '"';
}

std::string spell_instant(std::int64_t ns) { return fmt::format("\"{}\"", ns); }

std::string spell_id(std::uint32_t id) { return id == NPUPIPE_NONE ? "null" : std::to_string(id); }

std::string spell_cell(const npupipe_cell& cell) {
    switch (cell.type) {
        case NPUPIPE_CELL_TEXT:
            return cell.value.text == nullptr ? "null" : quote(to_string_view(cell.value.text));
        case NPUPIPE_CELL_INTEGER:
        case NPUPIPE_CELL_DURATION:
            return std::to_string(cell.value.integer);
        case NPUPIPE_CELL_REAL:
            return std::isfinite(cell.value.real) ? fmt::format("{:.6g}", cell.value.real) : "null";
        case NPUPIPE_CELL_INSTANT:
            return spell_instant(cell.value.integer);
        default:
            return "null";
    }
}

std::string spell_table(std::string_view columns, std::uint64_t count, std::string_view rows) {
    return fmt::format(R"({{"columns":{},"count":{},"rows":{}}})", columns, count, rows);
}

}  // namespace npupipe::html
