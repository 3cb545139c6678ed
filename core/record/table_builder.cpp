#include "record/table_builder.hpp"

#include <cassert>

namespace npupipe::core {

TableBuilder::TableBuilder(Names& names, std::string_view name, std::initializer_list<std::string_view> columns)
    : name_{names.intern(name)} {
    for (const std::string_view column : columns) columns_.push_back(names.intern(column));
}

void TableBuilder::add_row(std::initializer_list<npupipe_cell> cells) {
    assert(cells.size() == columns_.size());
    cells_.insert(cells_.end(), cells);
}

void TableBuilder::write_to(Batch& batch) const {
    batch.append(npupipe_table{
        .name = name_,
        .columns = batch.arena().copy<Name>(columns_),
        .cells = batch.arena().copy<npupipe_cell>(cells_),
        .column_count = static_cast<std::uint32_t>(columns_.size()),
        .row_count = static_cast<std::uint32_t>(cells_.size() / columns_.size()),
    });
}

}  // namespace npupipe::core
