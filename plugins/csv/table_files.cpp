#include "csv/table_files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "output/digits.hpp"
#include "support/characters.hpp"

namespace npupipe::csv {
namespace {

/// The name becomes part of a path, so it must not be able to leave the folder.
std::string file_name(Table table) {
    constexpr std::size_t max_size = 200;
    const std::string_view name = table.name();
    if (name.empty() || name.size() > max_size ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos) {
        throw std::runtime_error("a table is called '" + text::make_printable(name) + "', but a name has 1 to " +
                                 std::to_string(max_size) + " lower-case letters, digits and underscores");
    }
    return std::string{name} + ".csv";
}

char separator_after(std::size_t column, Table table) { return column + 1 < table.column_count() ? ',' : '\n'; }

std::string header_of(Table table) {
    std::string header;
    for (std::size_t i = 0; i < table.column_count(); ++i) {
        header += text_cell(table.column(i)) + separator_after(i, table);
    }
    return header;
}

/// The vendor prints these with more than three decimals.
bool has_exact_reals(Table table) {
    return table.name() == "scope_summary" || table.name() == "l2_cache" || table.name() == "fusion_op";
}

/// The shortest text that reads back as the same number, as Python spells it: 1.0, 0.25, 1e-05.
char* write_exactly(char* out, double value) {
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
    const std::chars_format format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
    char* end = std::to_chars(out, out + output::max_integer, value, format).ptr;
    return is_plain && std::find(out, end, '.') == end ? output::write(end, ".0") : end;
}

char* write_number(char* out, const npupipe_cell& cell, bool is_exact) {
    switch (cell.type) {
        case NPUPIPE_CELL_INTEGER:
            return output::write_signed(out, cell.value.integer);
        case NPUPIPE_CELL_REAL:
            if (!std::isfinite(cell.value.real)) break;
            if (is_exact) return write_exactly(out, cell.value.real);
            return output::drop_zero_decimals(output::write_three_decimals(out, cell.value.real));
        case NPUPIPE_CELL_DURATION:
            return output::drop_zero_decimals(output::write_thousandths(out, cell.value.integer));
        case NPUPIPE_CELL_INSTANT:
            return output::write(output::write_thousandths(out, cell.value.integer), "\t");
        default:
            break;
    }
    return output::write(out, not_available);
}

}  // namespace

void TableFiles::write(Table table) {
    const std::string name = file_name(table);
    if (table.row_count() == 0) return;

    auto started = started_.find(name);
    const std::string header = header_of(table);
    if (started == started_.end()) {
        started = started_.emplace(name, Started{header, &folder_.create(name)}).first;
        started->second.file->append(header);
    } else if (started->second.header != header) {
        throw std::runtime_error("two tables with different columns would both be written to " + name);
    }

    const bool is_exact = has_exact_reals(table);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        for (std::size_t column = 0; column < table.column_count(); ++column) {
            write_cell(*started->second.file, table.row(row)[column], is_exact, separator_after(column, table));
        }
    }
}

void TableFiles::write_cell(output::File& file, const npupipe_cell& cell, bool is_exact, char separator) {
    char* out = cell.type == NPUPIPE_CELL_TEXT
                    ? cells_.write(file.room(output::TextWriter::room_for(cell.value.text)), cell.value.text)
                    : write_number(file.room(output::max_real), cell, is_exact);
    *out++ = separator;
    file.commit(out);
}

}  // namespace npupipe::csv
