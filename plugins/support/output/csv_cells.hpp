// Turns any bytes into one CSV cell of valid UTF-8 that a spreadsheet takes as text.
#pragma once

#include <npupipe/plugin.h>

#include <span>
#include <string>
#include <string_view>

namespace npupipe::csv {

inline constexpr std::string_view not_available = "N/A";

bool looks_like_formula(std::string_view text);

std::string text_cell(std::string_view text);

/// One of the words that a cell joins with ';'. It never needs quotes.
std::string list_item(std::string_view text);

/// The shortest text that reads back as the same number, as Python spells it: 1.0, 0.25, 1e-05. It needs `max_integer`.
char* write_exactly(char* out, double value);

/// A table's cell that is not text, as the vendor's exporter spells it. It needs `max_real` bytes.
char* write_number(char* out, const npupipe_cell& cell, const npupipe_column& column);

/// A file's first line.
std::string header_of(std::span<const npupipe_column> columns);

}  // namespace npupipe::csv
