#include "table/row_window.hpp"

#include <algorithm>
#include <utility>

#include "support/nearly_sorted.hpp"

namespace npupipe::actors {

Row& Row::operator<<(std::string_view text) {
    if (!std::exchange(has_texts_, true)) texts_->clear();
    texts_->append(text);
    return *this << npupipe_cell{own_text, {.integer = std::ssize(text)}};
}

Row& RowWindow::add(const RowSubject& subject, std::uint32_t group) {
    const std::size_t width = layout_.size();
    if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<std::uint32_t>(texts_.size()));
        texts_.emplace_back();
        cells_.resize(cells_.size() + width);
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    held_.push_back({subject, group, slot});
    latest_.next_ = &cells_[slot * width];
    latest_.end_ = std::fill_n(latest_.next_, width, npupipe_cell{});
    latest_.texts_ = &texts_[slot];
    latest_.has_texts_ = false;
    return latest_;
}

void RowWindow::copy_cells(std::size_t slot, std::span<npupipe_cell> row, core::Arena& arena) const {
    std::size_t text_start = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const npupipe_cell& cell = row[i] = cells_[slot * row.size() + i];
        if (cell.type != Row::own_text) continue;
        const std::string_view text = std::string_view{texts_[slot]}.substr(text_start, cell.value.integer);
        text_start += text.size();
        row[i] = core::cell::text(arena.text(text));
    }
}

void RowWindow::write_oldest(core::Batch& tables, bool is_last, core::Batch* subjects) {
    was_full_ |= held_.size() >= max_rows;
    sort_nearly_sorted(held_.begin(), held_.end(), [by_group = !was_full_](const Held& a, const Held& b) {
        return by_group && a.group != b.group ? a.group < b.group : a.subject.start_ns < b.subject.start_ns;
    });

    const std::size_t count = is_last ? held_.size() : held_.size() - max_rows / 2;
    const std::size_t width = layout_.size();
    const std::span<npupipe_cell> cells = tables.arena().allocate<npupipe_cell>(count * width);
    for (std::size_t i = 0; i < count; ++i) {
        if (subjects != nullptr) subjects->append(held_[i].subject);
        copy_cells(held_[i].slot, cells.subspan(i * width, width), tables.arena());
        assert(layout_.fits(cells.subspan(i * width, width)));
        free_slots_.push_back(held_[i].slot);
    }
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
    layout_.write(tables, cells);
}

}  // namespace npupipe::actors
