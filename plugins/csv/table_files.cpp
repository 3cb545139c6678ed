#include "csv/table_files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "output/digits.hpp"
#include "support/characters.hpp"
#include "support/columns.hpp"

namespace npupipe::csv {
namespace {

/// The shortest text that reads back as the same number, as Python spells it: 1.0, 0.25, 1e-05.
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

}  // namespace

std::string file_name(std::string_view table) {
    constexpr std::size_t max_size = 200;
    if (!is_identifier(table) || table.size() > max_size) {
        throw std::runtime_error("a table is called '" + text::make_printable(table) + "', but a name has 1 to " +
                                 std::to_string(max_size) + " lower-case letters, digits and underscores");
    }
    return std::string{table} + ".csv";
}

void TableFiles::write(Table table) {
    const std::string name = file_name(table.name());
    if (table.row_count() == 0) return;

    auto started = started_.find(name);
    const std::string header = header_of({table.raw().declared, table.column_count()});
    if (started == started_.end()) {
        started = started_.emplace(name, Started{header, &folder_.create(name)}).first;
        started->second.file->append(header);
    } else if (started->second.header != header) {
        throw std::runtime_error("two tables with different columns would both be written to " + name);
    }

    for (std::size_t row = 0; row < table.row_count(); ++row) {
        for (std::size_t column = 0; column < table.column_count(); ++column) {
            write_cell(*started->second.file, table.row(row)[column], table.raw().declared[column],
                       column + 1 < table.column_count() ? ',' : '\n');
        }
    }
}

void TableFiles::write_cell(output::File& file, const npupipe_cell& cell, const npupipe_column& column,
                            char separator) {
    char* out = cell.type == NPUPIPE_CELL_TEXT
                    ? cells_.write(file.room(output::TextWriter::room_for(cell.value.text)), cell.value.text)
                    : write_number(file.room(output::max_real), cell, column);
    *out++ = separator;
    file.commit(out);
}

}  // namespace npupipe::csv
