// Declares a table: its name, its help and its columns. Every output format and the reference page come from that.
#pragma once

#include <npupipe/plugin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace npupipe {

/// A column while it is being declared. plugin.h says what each field means.
struct ColumnType {
    npupipe_column raw{};

    /// Such as "%", "KB" or "GB/s".
    constexpr ColumnType in(const char* unit) const {
        ColumnType changed = *this;
        changed.raw.unit = unit;
        return changed;
    }
    /// Its real numbers are printed with all their digits.
    constexpr ColumnType exact() const {
        ColumnType changed = *this;
        changed.raw.precision = NPUPIPE_EXACT;
        return changed;
    }
    constexpr ColumnType when_empty(const char* word) const {
        ColumnType changed = *this;
        changed.raw.when_empty = word;
        return changed;
    }
    constexpr ColumnType zero_is_none() const {
        ColumnType changed = *this;
        changed.raw.flags |= NPUPIPE_COLUMN_ZERO_IS_NONE;
        return changed;
    }

    constexpr operator npupipe_column() const { return raw; }
};

/// A column's strings must outlive the run's records: they are literals, or interned. The id of a time ends in "_ns".
namespace column {

constexpr ColumnType text(const char* id, const char* header, const char* help) {
    return {{id, header, "", help, nullptr, NPUPIPE_CELL_TEXT}};
}
constexpr ColumnType integer(const char* id, const char* header, const char* help) {
    return {{id, header, "", help, nullptr, NPUPIPE_CELL_INTEGER}};
}
constexpr ColumnType real(const char* id, const char* header, const char* help) {
    return {{id, header, "", help, nullptr, NPUPIPE_CELL_REAL, 3}};
}
constexpr ColumnType duration(const char* id, const char* header, const char* help) {
    return {{id, header, "us", help, nullptr, NPUPIPE_CELL_DURATION, 3}};
}
constexpr ColumnType instant(const char* id, const char* header, const char* help) {
    return {{id, header, "us", help, nullptr, NPUPIPE_CELL_INSTANT, 3}};
}

inline constexpr ColumnType device = integer("device_id", "Device_id", "The device's number");

}  // namespace column

/// A view of a table's declaration.
struct TableType {
    const char* name;
    const char* help;
    std::span<const npupipe_column> columns;
};

/// What `declare_table` returns. Keep it in a constexpr variable, because its TableType points into it.
template <std::size_t Count>
struct DeclaredTable {
    const char* name;
    const char* help;
    std::array<npupipe_column, Count> columns;

    constexpr operator TableType() const { return {name, help, columns}; }
};

/// Whether it can be the name of a table or the id of a column.
constexpr bool is_identifier(std::string_view text) {
    return !text.empty() && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

/// A header's name, and the unit in brackets at its end, which is empty if there is none.
constexpr std::pair<std::string_view, std::string_view> split_header(std::string_view header) {
    const std::size_t bracket = header.ends_with(')') ? header.rfind('(') : std::string_view::npos;
    if (bracket == std::string_view::npos) return {header, ""};
    return {header.substr(0, bracket), header.substr(bracket + 1, header.size() - bracket - 2)};
}

namespace detail {

template <class Part>
inline constexpr std::size_t columns_in = 1;
template <class Each, std::size_t Count>
inline constexpr std::size_t columns_in<std::array<Each, Count>> = Count;

constexpr void append(npupipe_column*& next, const npupipe_column& column) { *next++ = column; }
template <class Each, std::size_t Count>
constexpr void append(npupipe_column*& next, const std::array<Each, Count>& columns) {
    for (const Each& column : columns) *next++ = column;
}

/// In a constant expression, a rule that is broken stops the build.
constexpr void require(bool holds, const char* rule) {
    if (!holds) throw std::logic_error{rule};
}

}  // namespace detail

/// Each part is a column, or a std::array of columns that several tables share.
template <class... Part>
constexpr auto declare_table(const char* name, const char* help, const Part&... parts) {
    DeclaredTable<(detail::columns_in<Part> + ...)> table{name, help, {}};
    npupipe_column* next = table.columns.data();
    (detail::append(next, parts), ...);

    detail::require(is_identifier(name) && *help != '\0', "a table needs a lower-case name and a help");
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const std::string_view id = table.columns[i].id;
        detail::require(is_identifier(id) && *table.columns[i].help != '\0',
                        "a column needs a lower-case id and a help");
        for (std::size_t before = 0; before < i; ++before)
            detail::require(id != table.columns[before].id, "two columns have the same id");
    }
    return table;
}

}  // namespace npupipe
