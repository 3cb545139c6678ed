#include "table/reference_page.hpp"

#include <fmt/format.h>

#include <map>

#include "support/task_tables.hpp"

namespace npupipe::core {
namespace {

std::string section_of(const TableType& table) {
    constexpr std::array types{"", "text", "integer", "real", "duration", "instant"};
    std::string text = fmt::format("\n## `{}`\n\n{}\n\n| Header | Id | Type | Unit | Holds |\n|---|---|---|---|---|\n",
                                   table.name, table.help);
    for (const npupipe_column& column : table.columns) {
        const std::string_view word = column.when_empty == nullptr ? "" : column.when_empty;
        text += fmt::format("| `{}` | `{}` | {} | {} | {}{} |\n", column.header, column.id, types.at(column.type),
                            column.unit, column.help, word.empty() ? "" : fmt::format(". Without one, `{}`", word));
    }
    return text;
}

}  // namespace

std::string tables_page(std::span<const TableType> tables) {
    std::string text =
        "# Tables and their columns\n\n"
        "`npupipe list --tables` prints this page. Each table is written to `<name>.csv`, under its headers and in its "
        "units.\n"
        "`summary.json` and [sinks](sinks.md#tables) find a column by its id, and have every duration and instant in "
        "nanoseconds.\n"
        "An instant counts from the Unix epoch. [Outputs](outputs.md) says how each format spells a cell.\n";
    for (const TableType& table : task_tables) text += section_of(table);
    std::map<std::string_view, TableType> by_name;
    for (const TableType& table : tables) by_name.emplace(table.name, table);
    for (const auto& [name, table] : by_name) text += section_of(table);
    return text;
}

}  // namespace npupipe::core
