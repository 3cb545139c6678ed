// Turns any bytes into one CSV cell of valid UTF-8 that a spreadsheet takes as text.
#pragma once

#include <npupipe/plugin.h>

#include <span>
#include <string>
#include <string_view>

namespace npupipe::csv {

inline constexpr std::string_view not_available = "N/A";

std::string text_cell(std::string_view text);

/// One of the words that a cell joins with ';'. It never needs quotes.
std::string list_item(std::string_view text);

/// A file's first line.
std::string header_of(std::span<const npupipe_column> columns);

}  // namespace npupipe::csv
