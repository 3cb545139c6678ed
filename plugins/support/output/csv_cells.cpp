#include "output/csv_cells.hpp"

#include <npupipe/records.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "output/digits.hpp"
#include "support/characters.hpp"

namespace npupipe::csv {
namespace {

/// Quotes do not stop a spreadsheet from running a formula, but an apostrophe does.
std::string defuse(std::string text) {
    if (looks_like_formula(text)) text.insert(text.begin(), '\'');
    return text;
}

}  // namespace

/// Some spreadsheets trim spaces first.
bool looks_like_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first != std::string_view::npos && std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos;
}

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

char* write_exactly(char* out, double value) {
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
    const std::chars_format format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
    char* end = std::to_chars(out, out + output::max_integer, value, format).ptr;
    return is_plain && std::find(out, end, '.') == end ? output::write(end, ".0") : end;
}

char* write_number(char* out, const npupipe_cell& cell, const npupipe_column& column) {
    if (cell.type == NPUPIPE_CELL_EMPTY && column.when_empty != nullptr) return output::write(out, column.when_empty);
    switch (cell.type) {
        case NPUPIPE_CELL_INTEGER:
            return output::write_signed(out, cell.value.integer);
        case NPUPIPE_CELL_REAL:
            if (!std::isfinite(cell.value.real)) break;
            if (column.precision == NPUPIPE_EXACT) return write_exactly(out, cell.value.real);
            return output::drop_zero_decimals(output::write_three_decimals(out, cell.value.real));
        case NPUPIPE_CELL_DURATION:
            return output::drop_zero_decimals(output::write_thousandths(out, cell.value.integer));
        case NPUPIPE_CELL_INSTANT:
            if (!Column{column}.is_known(cell)) return output::write(out, "0");
            return output::write(output::write_thousandths(out, cell.value.integer), "\t");
        default:
            break;
    }
    return output::write(out, not_available);
}

std::string header_of(std::span<const npupipe_column> columns) {
    std::string header;
    for (const npupipe_column& column : columns)
        header += text_cell(column.header) + (&column == &columns.back() ? '\n' : ',');
    return header;
}

}  // namespace npupipe::csv
