// A table's row, read by the ids of its columns and spelt for a terminal.
#pragma once

#include <npupipe/records.hpp>

#include <string>
#include <vector>

#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::console {

inline constexpr const char* unknown = "-";

/// A column that is missing reads as an empty cell.
class Row {
public:
    Row(Table table, std::size_t index) : table_{table}, index_{index} {}

    npupipe_cell operator[](std::string_view column) const { return table_.cell(index_, column); }

    std::string whole(std::string_view column) const {
        const npupipe_cell cell = (*this)[column];
        return cell.type == NPUPIPE_CELL_TEXT ? text::make_printable(to_string_view(cell.value.text)) : "";
    }

    std::string spell(std::string_view column) const {
        const npupipe_cell cell = (*this)[column];
        switch (cell.type) {
            case NPUPIPE_CELL_TEXT:
                return text::spell_name(to_string_view(cell.value.text));
            case NPUPIPE_CELL_INTEGER:
                return text::spell_count(cell.value.integer);
            case NPUPIPE_CELL_REAL:
                return text::spell_percent(cell.value.real);
            case NPUPIPE_CELL_DURATION:
                return text::spell_duration(cell.value.integer);
            default:
                return unknown;
        }
    }

    std::vector<std::string> spell(std::initializer_list<std::string_view> columns) const {
        std::vector<std::string> figures;
        for (const std::string_view column : columns) figures.push_back(spell(column));
        return figures;
    }

private:
    Table table_;
    std::size_t index_;
};

inline std::string with_header(const text::Line& header, std::vector<text::Line> lines) {
    lines.insert(lines.begin(), header);
    return text::line_up(lines);
}

}  // namespace npupipe::console
