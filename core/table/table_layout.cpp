#include "table/table_layout.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace npupipe::core {

TableLayout::TableLayout(Names& names, const TableType& type, std::span<const npupipe_column> more)
    : name_{names.intern(type.name)}, help_{type.help}, columns_{type.columns.begin(), type.columns.end()} {
    columns_.insert(columns_.end(), more.begin(), more.end());
    for (const npupipe_column& column : columns_) headers_.push_back(names.intern(column.header));
}

TableLayout::TableLayout(Names& names, std::string_view name, const std::vector<std::string_view>& headers)
    : name_{names.intern(name)} {
    for (const std::string_view header : headers) {
        const bool is_time = header.ends_with("(us)");
        std::string id;
        for (const unsigned char each : header.substr(0, header.size() - (is_time ? 4 : 0))) {
            if (each == '/' || each == '%') {
                id += each == '/' ? "_per_" : "percent";
            } else if (each != ')') {
                id += std::isalnum(each) != 0 ? static_cast<char>(std::tolower(each)) : '_';
            }
        }
        headers_.push_back(names.intern(header));
        columns_.push_back(
            {names.intern(is_time ? id + "_ns" : id)->data, headers_.back()->data, is_time ? "us" : "", ""});
    }
}

bool TableLayout::fits(std::span<const npupipe_cell> row) const {
    const auto agree = [](const npupipe_cell& cell, const npupipe_column& column) {
        return cell.type == NPUPIPE_CELL_EMPTY || cell.type == column.type || column.type == NPUPIPE_CELL_EMPTY;
    };
    return row.size() <= size() && std::equal(row.begin(), row.end(), columns_.begin(), agree);
}

void TableLayout::write(Batch& tables, std::span<const npupipe_cell> cells) const {
    tables.append(npupipe_table{
        .name = name_,
        .columns = tables.arena().copy<Name>(headers_),
        .cells = cells.data(),
        .column_count = static_cast<std::uint32_t>(size()),
        .row_count = static_cast<std::uint32_t>(cells.size() / size()),
        .declared = tables.arena().copy<npupipe_column>(columns_),
        .help = help_,
    });
}

}  // namespace npupipe::core
