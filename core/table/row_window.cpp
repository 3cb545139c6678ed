#include "table/row_window.hpp"

#include <algorithm>
#include <cassert>

namespace npupipe::actors {

void RowWindow::write(core::Batch& tables, bool is_last, core::Batch* subjects) {
    if (!is_last && rows_.size() < max_rows) return;
    was_full_ |= rows_.size() >= max_rows;
    const auto key = [this](const Row& row) { return std::pair{was_full_ ? 0 : row.group_, row.subject_.start_ns}; };
    const auto is_before = [&](const Row& a, const Row& b) { return key(a) < key(b); };
    if (!std::is_sorted(rows_.begin(), rows_.end(), is_before)) std::stable_sort(rows_.begin(), rows_.end(), is_before);

    const std::size_t count = is_last ? rows_.size() : rows_.size() - max_rows / 2;
    const std::span<npupipe_cell> cells = tables.arena().allocate<npupipe_cell>(count * layout_.size());
    std::fill(cells.begin(), cells.end(), npupipe_cell{});
    for (std::size_t i = 0; i < count; ++i) {
        const std::span<npupipe_cell> row = cells.subspan(i * layout_.size(), layout_.size());
        assert(layout_.fits(rows_[i].cells_));
        if (subjects != nullptr) subjects->append(rows_[i].subject_);
        std::copy(rows_[i].cells_.begin(), rows_[i].cells_.end(), row.begin());
        for (const auto& [column, text] : rows_[i].texts_) row[column].value.text = tables.arena().text(text);
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(count));
    layout_.write(tables, cells);
}

}  // namespace npupipe::actors
