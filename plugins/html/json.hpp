// Spells values as JSON that is safe inside a script element.
#pragma once

#include <npupipe/plugin.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace npupipe::html {

/// A longer text loses its middle.
inline constexpr std::size_t max_text_bytes = 2000;

/// Any bytes as a string without '<'. What is not printable reads as \xNN, as in the CSV files.
std::string quote(std::string_view text);

/// A string of digits, because ns since the epoch do not fit the page's doubles.
std::string spell_instant(std::int64_t ns);

/// Null for NPUPIPE_NONE.
std::string spell_id(std::uint32_t id);

/// Durations are in ns. Null if it is empty, not finite, or of an unknown type.
std::string spell_cell(const npupipe_cell& cell);

/// {columns, count, rows}, from the JSON of both arrays. `count` includes the rows that were left out.
std::string spell_table(std::string_view columns, std::uint64_t count, std::string_view rows);

/// Starts the next element of the array or object that `json` ends in.
inline std::string& next_in(std::string& json) {
    if (json.back() != '[' && json.back() != '{') json += ',';
    return json;
}

}  // namespace npupipe::html
