#include "csv/cells.hpp"

#include "text/characters.hpp"

namespace npupipe::csv {
namespace {

/// Quotes do not stop a spreadsheet from running a formula, but an apostrophe does. Some trim spaces first.
std::string defuse(std::string text) {
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(text.begin(), '\'');
    return text;
}

}  // namespace

std::string text_cell(std::string_view text) {
    std::string cell = defuse(text::make_printable(text));
    if (cell.find_first_of(",\"") == std::string::npos) return cell;

    std::string quoted = "\"";
    for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::string list_item(std::string_view text) { return defuse(text::make_printable(text, ",\";")); }

}  // namespace npupipe::csv
