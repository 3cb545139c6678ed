#include "table/table_builder.hpp"

#include <cassert>

namespace npupipe::core {

TableBuilder::TableBuilder(Names& names, std::string_view name, const std::vector<std::string_view>& columns)
    : name_{names.intern(name)} {
    for (const std::string_view column : columns) columns_.push_back(names.intern(column));
}

void TableBuilder::add_row(std::span<const npupipe_cell> cells) {
    assert(cells.size() == columns_.size());
    cells_.insert(cells_.end(), cells.begin(), cells.end());
}

void TableBuilder::write_to(Batch& batch) const {
    const std::span<npupipe_cell> cells{batch.arena().copy<npupipe_cell>(cells_), cells_.size()};
    for (npupipe_cell& cell : cells) {
        const bool is_own = cell.type == NPUPIPE_CELL_TEXT && cell.value.text->id == 0;
        if (is_own) cell.value.text = batch.arena().text(view(cell.value.text));
    }
    batch.append(npupipe_table{
        .name = name_,
        .columns = batch.arena().copy<Name>(columns_),
        .cells = cells.data(),
        .column_count = static_cast<std::uint32_t>(columns_.size()),
        .row_count = static_cast<std::uint32_t>(row_count()),
    });
}

void TableBuilder::move_to(Batch& batch, bool is_last) {
    if (cells_.empty() && !is_last) return;
    write_to(batch);
    cells_.clear();
    texts_.reset();
}

}  // namespace npupipe::core
