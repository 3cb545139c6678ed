#include "csv/cells.hpp"

#include "support/characters.hpp"

namespace npupipe::csv {
namespace {

/// Quotes do not stop a spreadsheet from running a formula, but an apostrophe does. Some trim spaces first.
std::string defuse(std::string text) {
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos)
        text.insert(text.begin(), '\'');
    return text;
}

}  // namespace

std::string text_cell(std::string_view text) {
    std::string cell = defuse(text::make_printable(text));
    if (cell.find(',') == std::string::npos && cell.find('"') == std::string::npos) return cell;

    std::string quoted = "\"";
    quoted.reserve(cell.size() + 2);
    for (const char c : cell) {
        if (c == '"') quoted += c;
        quoted += c;
    }
    quoted += '"';
    return quoted;
}

std::string list_item(std::string_view text) { return defuse(text::make_printable(text, ",\";")); }

std::string header_of(std::span<const npupipe_column> columns) {
    std::string header;
    for (const npupipe_column& column : columns)
        header += text_cell(column.header) + (&column == &columns.back() ? '\n' : ',');
    return header;
}

}  // namespace npupipe::csv
