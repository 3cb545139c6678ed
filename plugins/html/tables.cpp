#include "html/tables.hpp"

#include <algorithm>
#include <stdexcept>

#include "html/json.hpp"

namespace npupipe::html {
namespace {

void write_help(PageJson& json, Table table) {
    json.words(R"("help":)", table.help());
    json.open(R"("helps":)", '[');
    for (std::size_t i = 0; i < table.column_count(); ++i) json.words("", table.declared(i).help());
    json.close(']');
}

}  // namespace

void Tables::add(Table table) {
    const std::string name{table.name()};
    const auto* const own = std::find_if(shown_tables.begin(), shown_tables.end(),
                                         [&](const ShownTable& each) { return each.name == name; });
    const bool has_section = own != shown_tables.end();
    const bool is_unshown = name.starts_with("scope_") ||
                            std::find(unshown_tables.begin(), unshown_tables.end(), name) != unshown_tables.end();
    if (!has_section && is_unshown) return;
    const ShownTable shown = has_section ? *own : ShownTable{.max_bytes = max_more_row_bytes};
    has_cluster_ |= shown.is_of_cluster;

    PageJson json;
    json.columns({table.raw().declared, table.column_count()});
    if (!has_section) write_help(json, table);
    const std::string columns{json.take()};
    if (has_section && columns.size() > max_header_bytes)
        throw std::runtime_error("the table '" + name + "' has too many columns for the report");
    Kept& kept = tables_.try_emplace(name, Kept{columns, TopRows{shown.max_bytes}, has_section}).first->second;
    if (kept.columns != columns) throw std::runtime_error("the columns of the table '" + name + "' changed");

    for (std::size_t i = 0; i < table.row_count(); ++i) {
        const npupipe_cell ranked = table.cell(i, shown.ranked_by);
        std::int64_t rank = ranked.type == NPUPIPE_CELL_DURATION ? ranked.value.integer : 0;
        const npupipe_cell verdict = shown.is_of_cluster ? table.cell(i, "verdict") : npupipe_cell{};
        const bool is_slow = verdict.type == NPUPIPE_CELL_TEXT && verdict.value.text->size > 0;
        if (is_slow || kept.rows.count() < shown.first_rows) rank = INT64_MAX;
        kept.rows.add(rank, [&] {
            json.row(table.row(i));
            return std::string{json.take()};
        });
    }
}

std::string Tables::json() const {
    PageJson json;
    json.open("", '{');
    std::size_t more_bytes = 0;
    for (const auto& [name, kept] : tables_) {
        const std::string rows = kept.rows.json();
        if (!kept.has_section) more_bytes += kept.columns.size() + rows.size();
        const bool fits = kept.has_section || more_bytes <= max_more_bytes;
        json.open(quote(name) + ':', '{');
        json.literal("", fits ? kept.columns : R"("help":"","ids":[])");
        json.close_table(kept.rows.count(), fits ? rows : "[]");
    }
    json.close('}');
    return std::string{json.take()};
}

}  // namespace npupipe::html
