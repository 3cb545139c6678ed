// Builds a table record, row by row.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "table/table_layout.hpp"

namespace npupipe::core {

namespace cell {
inline npupipe_cell text(Name name) {
    return {name == nullptr ? NPUPIPE_CELL_EMPTY : NPUPIPE_CELL_TEXT, {.text = name}};
}
inline npupipe_cell integer(std::int64_t value) { return {NPUPIPE_CELL_INTEGER, {.integer = value}}; }
inline npupipe_cell real(double value) { return {NPUPIPE_CELL_REAL, {.real = value}}; }
inline npupipe_cell duration(std::int64_t ns) { return {NPUPIPE_CELL_DURATION, {.integer = ns}}; }
inline npupipe_cell instant(std::int64_t ns) { return {NPUPIPE_CELL_INSTANT, {.integer = ns}}; }
}  // namespace cell

class TableBuilder {
public:
    /// `more` are columns that are known only at run time. They follow the declared ones.
    TableBuilder(Names& names, const TableType& type, std::span<const npupipe_column> more = {})
        : layout_{names, type, more} {}

    /// A cell for text that is too varied to be interned. It lasts until the table is cleared.
    npupipe_cell own(std::string_view text) { return cell::text(texts_.text(text)); }

    /// Takes a cell for each column, which is empty or has that column's type.
    void add_row(std::span<const npupipe_cell> cells);
    void add_row(std::initializer_list<npupipe_cell> cells) { add_row(std::span{cells}); }
    std::size_t row_count() const { return cells_.size() / layout_.size(); }

    /// Appends the table to a batch of tables.
    void write_to(Batch& batch) const;
    /// For a table that goes out piece by piece: appends the rows so far, if there are any or it is the last piece.
    void move_to(Batch& batch, bool is_last);

private:
    TableLayout layout_;
    std::vector<npupipe_cell> cells_;
    Arena texts_;
};

}  // namespace npupipe::core
