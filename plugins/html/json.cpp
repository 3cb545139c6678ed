#include "html/json.hpp"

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
    std::string json;
    for (const char byte : output::quote(printable_ends(text))) byte == '<' ? json += "\\u003c" : json += byte;
    return json;
}

std::int64_t integer_in(Table table, std::size_t row, std::string_view id) {
    const npupipe_cell cell = table.cell(row, id);
    const bool is_whole =
        cell.type == NPUPIPE_CELL_INTEGER || cell.type == NPUPIPE_CELL_DURATION || cell.type == NPUPIPE_CELL_INSTANT;
    return is_whole ? cell.value.integer : 0;
}

void PageJson::row(std::span<const npupipe_cell> cells) {
    constexpr int significant_digits = 6;
    while (!cells.empty() && cells.back().type == NPUPIPE_CELL_EMPTY) cells = cells.first(cells.size() - 1);
    open("", '[');
    for (const npupipe_cell& each : cells) {
        if (!Column{npupipe_column{}}.is_known(each)) {
            literal("", "null");
        } else if (each.type == NPUPIPE_CELL_TEXT) {
            words("", to_string_view(each.value.text));
        } else {
            each.type == NPUPIPE_CELL_INSTANT ? digits("", each.value.integer) : cell("", each, significant_digits);
        }
    }
    close(']');
}

void PageJson::columns(std::span<const npupipe_column> declared) {
    const auto list = [&](std::string_view key, const char* npupipe_column::*field) {
        open(key, '[');
        for (const npupipe_column& column : declared) words("", column.*field);
        close(']');
    };
    list(R"("columns":)", &npupipe_column::header);
    list(R"("ids":)", &npupipe_column::id);
    list(R"("units":)", &npupipe_column::unit);
    open(R"("types":)", '[');
    for (const npupipe_column& column : declared) number("", column.type);
    close(']');
}

void PageJson::close_table(std::uint64_t count, std::string_view rows) {
    number(R"("count":)", count);
    literal(R"("rows":)", rows);
    close('}');
}

}  // namespace npupipe::html
