#include "csv/table_files.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "output/csv_cells.hpp"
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

output::File& TableFiles::file_of(Table table) {
    const std::span columns{table.raw().declared, table.column_count()};
    auto started = started_.find(table.name());
    if (started == started_.end()) {
        constexpr std::size_t block = 64 << 10;  // a run can have dozens of these files
        started = started_.emplace(table.name(), Started{{}, &folder_.create(file_name(table.name()), block)}).first;
        for (const npupipe_column& column : columns) started->second.headers.emplace_back(column.header);
        started->second.file->append(header_of(columns));
    }
    const std::vector<std::string>& headers = started->second.headers;
    const auto is_same = [](const std::string& header, const npupipe_column& column) {
        return header == column.header;
    };
    if (!std::equal(headers.begin(), headers.end(), columns.begin(), columns.end(), is_same))
        throw std::runtime_error("two tables with different columns would both be written to " +
                                 file_name(table.name()));
    return *started->second.file;
}

}  // namespace npupipe::csv
