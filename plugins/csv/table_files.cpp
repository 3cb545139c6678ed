#include "csv/table_files.hpp"

#include <stdexcept>

#include "output/digits.hpp"
#include "support/characters.hpp"
#include "support/columns.hpp"

namespace npupipe::csv {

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
