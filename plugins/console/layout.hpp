// Spells counts, durations and names for a person, and lines them up in columns.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::console {

/// Such as "1,234,567".
std::string spell_count(std::uint64_t count);
/// In the largest unit that gives a whole part, such as "784.80 us".
std::string spell_duration(Duration duration);
/// Safe for a terminal, and at most 60 of its columns wide: the middle of a longer name gives way to "...".
std::string spell_name(std::string_view name);

/// A line of a table. Only its last part, the label, may hold characters that are not one column wide.
struct Line {
    std::vector<std::string> figures;
    std::string label;
};

/// Aligns the figures to the right, with the labels after them.
std::string line_up(const std::vector<Line>& lines);

}  // namespace npupipe::console
