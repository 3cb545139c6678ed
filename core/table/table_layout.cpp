#include "table/table_layout.hpp"

#include <algorithm>

namespace npupipe::core {

TableLayout::TableLayout(Names& names, const TableType& type, std::span<const npupipe_column> more)
    : name_{names.intern(type.name)}, help_{type.help}, columns_{type.columns.begin(), type.columns.end()} {
    columns_.insert(columns_.end(), more.begin(), more.end());
    for (const npupipe_column& column : columns_) headers_.push_back(names.intern(column.header));
}

bool TableLayout::fits(std::span<const npupipe_cell> row) const {
    const auto agree = [](const npupipe_cell& cell, const npupipe_column& column) {
        return cell.type == NPUPIPE_CELL_EMPTY || cell.type == column.type;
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
