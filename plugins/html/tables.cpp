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

Tables::Kept& Tables::kept_of(Table table, const ShownTable& shown) {
    const std::string name{table.name()};
    PageJson json;
    json.columns({table.raw().declared, table.column_count()});
    if (shown.name.empty()) write_help(json, table);
    const std::string columns{json.take()};
    if (!shown.name.empty() && columns.size() > max_header_bytes)
        throw std::runtime_error("the table '" + name + "' has too many columns for the report");
    Kept& kept = tables_.try_emplace(name, Kept{shown, columns, TopRows{shown.max_bytes}}).first->second;
    if (kept.columns != columns) throw std::runtime_error("the columns of the table '" + name + "' changed");
    return kept;
}

void Tables::add_step(Table steps, std::size_t row) {
    constexpr int examples_of_a_kind = 3;
    const npupipe_cell kind = steps.cell(row, "kind");
    bool is_example = false;
    if (kind.type == NPUPIPE_CELL_TEXT) {
        int& examples = examples_[{integer_in(steps, row, "device_id"), std::string{to_string_view(kind.value.text)}}];
        is_example = examples < examples_of_a_kind;
        if (is_example) ++examples;
    }
    steps_.add(steps, row, is_example);
}

std::int64_t Tables::rank_of(Kept& kept, Table table, std::size_t row) {
    if (kept.shown.subject == Subject::several_profiles) {
        const npupipe_cell verdict = table.cell(row, "verdict");
        if (verdict.type == NPUPIPE_CELL_TEXT && verdict.value.text->size > 0) return INT64_MAX;
    }
    if (!kept.shown.ranked_by.empty()) return integer_in(table, row, kept.shown.ranked_by);

    const bool is_by_device = kept.shown.subject == Subject::profile;
    Progress& device = kept.devices[is_by_device ? integer_in(table, row, "device_id") : 0];
    if (kept.shown.whole_by.empty()) return -device.count++;

    // The rows of one picture share a rank that no other row has.
    const npupipe_cell cell = table.cell(row, kept.shown.whole_by);
    const std::string text = cell.type == NPUPIPE_CELL_TEXT
                                 ? std::string{to_string_view(cell.value.text)}
                                 : std::to_string(integer_in(table, row, kept.shown.whole_by));
    if (device.count == 0 || device.cell != text) {
        constexpr int row_bits = 32;
        constexpr std::int64_t most_turns = 1 << 30;
        device.cell = text;
        device.rank = -((std::min(++device.count, most_turns) << row_bits) + kept.count);
    }
    return device.rank;
}

void Tables::add(Table table) {
    const std::string_view name = table.name();
    const auto* const own = std::find_if(shown_tables.begin(), shown_tables.end(),
                                         [&](const ShownTable& each) { return each.name == name; });
    const bool is_unshown = name.starts_with("scope_") || name.ends_with("_samples") ||
                            std::find(unshown_tables.begin(), unshown_tables.end(), name) != unshown_tables.end();
    if (own == shown_tables.end() && is_unshown) return;
    Kept& kept =
        kept_of(table, own != shown_tables.end() ? *own : ShownTable{"", "", max_more_row_bytes, Subject::any});
    subject_ = std::max(subject_, kept.shown.subject);

    PageJson json;
    for (std::size_t i = 0; i < table.row_count(); ++i, ++kept.count) {
        if (name == "steps") {
            add_step(table, i);
            continue;
        }
        kept.rows.add(rank_of(kept, table, i), [&] {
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
        if (kept.shown.subject != Subject::any && kept.shown.subject != subject_) continue;
        const Ties ties = kept.shown.whole_by.empty() ? Ties::earliest : Ties::all_or_none;
        const std::string rows = name == "steps" ? steps_.rows() : kept.rows.json(ties);
        const bool has_section = !kept.shown.name.empty();
        if (!has_section) more_bytes += kept.columns.size() + rows.size();
        const bool fits = has_section || more_bytes <= max_more_bytes;
        json.open(quote(name) + ':', '{');
        json.literal("", fits ? kept.columns : R"("help":"","ids":[])");
        json.close_table(static_cast<std::uint64_t>(kept.count), fits ? rows : "[]");
    }
    json.close('}');
    return std::string{json.take()};
}

std::string Tables::step_groups() const { return subject_ == Subject::profile ? steps_.json() : StepGroups{}.json(); }

}  // namespace npupipe::html
