#include "support/change_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/comparison_words.hpp"

namespace npupipe::words {
namespace {

/// A part that moves the whole by less than this share gets no row of its own.
constexpr double notable_share = 0.001;
constexpr std::size_t most_layer_rows = 5;
constexpr std::size_t most_in_full = 3;

std::optional<double> percent_of(double change, double whole) {
    return whole > 0 ? std::optional{100 * change / whole} : std::nullopt;
}

/// The last row adds up the others, so that the column Change adds up to the whole's.
std::vector<text::Line> part_rows(const std::vector<PartChange>& parts, const WholeChange& whole, std::size_t top,
                                  bool are_groups) {
    std::vector<text::Line> rows;
    const auto add = [&](const PartChange& part) {
        text::Line line{{spell_change(part.change()), spell_percent(percent_of(part.change(), whole.before))},
                        part.name};
        if (are_groups) {
            line.figures.insert(line.figures.end(), {spell_time(part.before), spell_time(part.after)});
        } else {
            line.figures.push_back(part.kind);
        }
        rows.push_back(std::move(line));
    };
    PartChange rest;
    for (const PartChange& part : parts) {
        const bool is_notable = part.kind == "block" || std::abs(part.change()) >= notable_share * whole.before;
        if (rows.size() < top && is_notable) {
            add(part);
        } else {
            rest.before += part.before;
            rest.after += part.after;
        }
    }
    rest.name = fmt::format("({} more)", text::spell_count(parts.size() - rows.size()));
    if (!rows.empty() && rows.size() < parts.size() && (are_groups || rounded(rest.change()) != 0)) add(rest);
    return rows;
}

void add_whole_tables(const WholeChange& whole, std::size_t top, std::vector<ChangeTable>& tables) {
    const std::string subject = one_unit(whole.unit);
    const std::ptrdiff_t parts_table = std::ssize(tables);
    tables.push_back(
        {fmt::format("What makes up the change of {} ({})", subject, spell_change(whole.after - whole.before)),
         {{"Change", "Of whole", "Cause"}, "Name"},
         part_rows(whole.parts, whole, top, false)});
    for (auto first = whole.groups.begin(); first != whole.groups.end();) {
        const auto last =
            std::find_if(first, whole.groups.end(), [&](const PartChange& part) { return part.kind != first->kind; });
        const std::size_t most = first->kind == "layer"   ? std::min(top, most_layer_rows)
                                 : first->kind == "block" ? SIZE_MAX
                                                          : top;
        tables.push_back({fmt::format("By {}, for {}", first->kind, subject),
                          {{"Change", "Of whole", "A", "B"}, "Name"},
                          part_rows({first, last}, whole, most, true)});
        first = last;
    }
    // Across devices, a list of new and gone kernels says least.
    double in_one_run = 0;
    for (const PartChange& part : whole.parts)
        in_one_run += part.kind == "new" || part.kind == "gone" ? part.before + part.after : 0;
    if (in_one_run > (whole.before + whole.after) / 3)
        std::rotate(tables.begin() + parts_table, tables.begin() + parts_table + 1, tables.end());
}

ChangeTable memory_table(const Comparison& comparison) {
    const auto spell = [](std::optional<double> mb) { return mb ? spell_calls(*mb) + " MB" : "-"; };
    ChangeTable table{"Memory peaks", {{"Allocated A", "Allocated B", "Reserved A", "Reserved B"}, "Component"}};
    for (const MemoryChange& peak : comparison.memory) {
        table.rows.push_back({{spell(peak.allocated_before), spell(peak.allocated_after), spell(peak.reserved_before),
                               spell(peak.reserved_after)},
                              peak.component});
    }
    return table;
}

/// Those that fail come first, and then those that became slowest.
std::vector<const Comparison*> ranked_members(const Comparison& comparison) {
    std::vector<const Comparison*> members;
    members.reserve(comparison.members.size());
    for (const Comparison& member : comparison.members) members.push_back(&member);
    const auto rank = [](const Comparison* member) {
        return std::pair{member->passed(), -member->wholes.front().percent.value_or(0)};
    };
    std::stable_sort(members.begin(), members.end(), [&](const auto* a, const auto* b) { return rank(a) < rank(b); });
    return members;
}

ChangeTable members_table(const Comparison& comparison, std::size_t top) {
    ChangeTable table{comparison.name.empty() ? "Run by run" : "Rank by rank",
                      {{"Gate", "Outcome", "Change", "A", "B", "Unit"}, "Name"}};
    std::size_t listed = 0;
    for (const Comparison* member : ranked_members(comparison)) {
        if (listed >= top && member->passed()) break;
        ++listed;
        for (const WholeChange& whole : member->wholes) {
            table.rows.push_back({{!member->fail_over ? "-"
                                   : member->passed() ? "passes"
                                                      : "FAILS",
                                   whole.outcome, spell_percent(whole.percent), spell_time(whole.before),
                                   spell_time(whole.after), text::make_printable(whole.unit)},
                                  member->name});
        }
    }
    if (listed < comparison.members.size())
        table.rows.push_back({std::vector<std::string>(table.header.figures.size()),
                              fmt::format("({} more)", text::spell_count(comparison.members.size() - listed))});
    return table;
}

}  // namespace

std::vector<ChangeTable> change_tables(const Comparison& comparison, std::size_t top) {
    std::vector<ChangeTable> tables{members_table(comparison, top)};
    for (const WholeChange& whole : comparison.wholes) add_whole_tables(whole, top, tables);
    tables.push_back(memory_table(comparison));
    std::erase_if(tables, [](const ChangeTable& table) { return table.rows.empty(); });
    return tables;
}

std::vector<const OperatorChange*> notable_shapes(const OperatorChange& change) {
    std::vector<const OperatorChange*> shapes;
    if (change.shapes.size() < 2) return shapes;
    for (const OperatorChange& shape : change.shapes) {
        const bool is_notable = shape.outcome != OperatorChange::Outcome::within_spread && shapes.size() < most_in_full;
        if (is_notable || (shape.is_regression && shapes.size() < 2 * most_in_full)) shapes.push_back(&shape);
    }
    return shapes;
}

std::vector<const Comparison*> notable_members(const Comparison& comparison) {
    std::vector<const Comparison*> members = ranked_members(comparison);
    // If all ranks together fail, that has been shown already.
    const auto is_regression = [](const auto& change) { return change.is_regression; };
    const bool is_shown = std::any_of(comparison.wholes.begin(), comparison.wholes.end(), is_regression) ||
                          std::any_of(comparison.changes.begin(), comparison.changes.end(), is_regression);
    std::erase_if(members, [&](const Comparison* member) {
        return member->passed() && (!comparison.name.empty() || member->wholes.front().outcome != "slower");
    });
    members.resize(std::min(members.size(), is_shown ? 0 : most_in_full));
    return members;
}

}  // namespace npupipe::words
