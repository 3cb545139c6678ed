#include "html/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "html/json.hpp"

namespace npupipe::html {
namespace {

std::string spell_columns(Table table) {
    std::string json = "[";
    for (std::size_t i = 0; i < table.column_count(); ++i) next_in(json) += quote(table.column(i));
    return json + ']';
}

/// Leaves off the empty cells at its end, which without counters are most of an operator's.
std::string spell_row(std::span<const npupipe_cell> cells) {
    while (!cells.empty() && cells.back().type == NPUPIPE_CELL_EMPTY) cells = cells.first(cells.size() - 1);
    std::string json = "[";
    for (const npupipe_cell& cell : cells) next_in(json) += spell_cell(cell);
    return json + ']';
}

}  // namespace

void Tables::add(Table table) {
    const auto* const shown = std::find_if(shown_tables.begin(), shown_tables.end(),
                                           [&](const ShownTable& each) { return each.name == table.name(); });
    if (shown == shown_tables.end()) return;

    has_cluster_ |= shown->is_of_cluster;

    const std::string columns = spell_columns(table);
    if (columns.size() > max_header_bytes) {
        throw std::runtime_error(fmt::format("the table '{}' has too many columns for the report", shown->name));
    }
    Kept& kept = tables_.try_emplace(shown->name, Kept{columns, TopRows{shown->max_bytes}}).first->second;
    if (kept.columns != columns) {
        throw std::runtime_error(fmt::format("the columns of the table '{}' changed", shown->name));
    }

    const auto ranked_by = table.find_column(shown->ranked_by);
    const std::size_t verdict = shown->is_of_cluster ? table.find_column("Verdict").value_or(SIZE_MAX) : SIZE_MAX;
    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const std::span<const npupipe_cell> row = table.row(i);
        std::int64_t rank = 0;
        if (ranked_by && row[*ranked_by].type == NPUPIPE_CELL_DURATION) rank = row[*ranked_by].value.integer;
        const bool is_slow =
            verdict < row.size() && row[verdict].type == NPUPIPE_CELL_TEXT && row[verdict].value.text->size > 0;
        if (is_slow || kept.rows.count() < shown->first_rows) rank = INT64_MAX;
        kept.rows.add(rank, [&] { return spell_row(row); });
    }
}

std::string Tables::json() const {
    std::string json = "{";
    for (const auto& [name, kept] : tables_) {
        next_in(json) += quote(name) + ':' + spell_table(kept.columns, kept.rows.count(), kept.rows.json());
    }
    return json + '}';
}

}  // namespace npupipe::html
