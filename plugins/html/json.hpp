// Writes values for the page, as JSON that is safe inside a script element.
#pragma once

#include <npupipe/records.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "output/json_writer.hpp"

namespace npupipe::html {

/// A longer text loses its middle.
inline constexpr std::size_t max_text_bytes = 2000;

/// Any bytes as a string without '<'. What is not printable reads as \xNN, as in the CSV files.
std::string quote(std::string_view text);

/// The value of an integer, a duration or an instant. It is 0 if the cell is empty, or the table lacks the column.
std::int64_t integer_in(Table table, std::size_t row, std::string_view id);

/// The page's arrays have a place for each value, so one that is absent is null.
class PageJson : public output::JsonWriter {
public:
    void words(std::string_view key, std::string_view text) { literal(key, quote(text)); }
    void id_or_null(std::string_view key, std::uint32_t id) {
        id == NPUPIPE_NONE ? literal(key, "null") : number(key, id);
    }
    /// A string of digits, because ns since the epoch do not fit the page's doubles.
    void digits(std::string_view key, std::int64_t ns) { string(key, std::to_string(ns)); }

    /// Durations are in ns. It leaves off the empty cells at its end, which without counters are most of an operator's.
    void row(std::span<const npupipe_cell> cells);
    /// The members `columns`, `ids`, `types` and `units`, each with an element for each column.
    void columns(std::span<const npupipe_column> declared);
    /// Closes a table's object. `count` includes the rows that were left out.
    void close_table(std::uint64_t count, std::string_view rows);
};

}  // namespace npupipe::html
