#include "table/row_window.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>

namespace npupipe::actors {

Row& RowWindow::add(const RowSubject& subject) {
    if (written_.empty()) written_.emplace_back(0);
    Row& row = rows_.emplace_back(std::move(written_.back()));
    written_.pop_back();
    row.subject_ = subject;
    row.group_ = 0;
    row.cells_.clear();
    row.texts_.clear();
    row.text_ends_.clear();
    return row;
}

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
        auto text_end = rows_[i].text_ends_.begin();
        std::size_t text_start = 0;
        for (npupipe_cell& cell : row) {
            if (cell.type != NPUPIPE_CELL_TEXT || cell.value.text != nullptr) continue;
            cell.value.text =
                tables.arena().text(std::string_view{rows_[i].texts_}.substr(text_start, *text_end - text_start));
            text_start = *text_end++;
        }
    }
    const auto kept = rows_.begin() + static_cast<std::ptrdiff_t>(count);
    written_.assign(std::make_move_iterator(rows_.begin()), std::make_move_iterator(kept));
    rows_.erase(rows_.begin(), kept);
    layout_.write(tables, cells);
}

}  // namespace npupipe::actors
