#include "table/table_builder.hpp"

#include <cassert>

namespace npupipe::core {

void TableBuilder::add_row(std::span<const npupipe_cell> cells) {
    assert(cells.size() == layout_.size() && layout_.fits(cells));
    cells_.insert(cells_.end(), cells.begin(), cells.end());
}

void TableBuilder::write_to(Batch& batch) const {
    const std::span<npupipe_cell> cells{batch.arena().copy<npupipe_cell>(cells_), cells_.size()};
    for (npupipe_cell& cell : cells) {
        const bool is_own = cell.type == NPUPIPE_CELL_TEXT && cell.value.text->id == 0;
        if (is_own) cell.value.text = batch.arena().text(view(cell.value.text));
    }
    layout_.write(batch, cells);
}

void TableBuilder::move_to(Batch& batch, bool is_last) {
    if (cells_.empty() && !is_last) return;
    write_to(batch);
    cells_.clear();
    texts_.reset();
}

}  // namespace npupipe::core
