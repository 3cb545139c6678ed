// Reads some columns of a table by their ids, with one search for each piece of the table.
#pragma once

#include <npupipe/records.hpp>

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace npupipe::cells {

/// Calls `take` for each row, with a cell for each id. A column that is missing is an error.
template <std::size_t Count, class Take>
void for_each_row(Table table, const char* const (&ids)[Count], const Take& take) {  // NOLINT(*-avoid-c-arrays)
    std::array<std::size_t, Count> places{};
    for (std::size_t i = 0; i < Count; ++i) {
        const std::optional<std::size_t> place = table.find_id(ids[i]);
        if (!place) throw std::runtime_error("the table " + std::string{table.name()} + " has no column " + ids[i]);
        places[i] = *place;
    }
    std::array<npupipe_cell, Count> cells{};
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        for (std::size_t i = 0; i < Count; ++i) cells[i] = table.row(row)[places[i]];
        take(cells);
    }
}

inline bool is_empty(const npupipe_cell& cell) { return cell.type == NPUPIPE_CELL_EMPTY; }

/// Empty for a cell that holds no text.
inline std::string_view text_of(const npupipe_cell& cell) {
    return cell.type == NPUPIPE_CELL_TEXT ? to_string_view(cell.value.text) : "";
}

}  // namespace npupipe::cells
