// Spells counts, durations and names for a person, and lines them up in columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npupipe::text {

/// Such as "1,234,567".
std::string spell_count(std::uint64_t count);
/// Such as "1 call" or "2,100 calls".
std::string spell_count(std::uint64_t count, std::string_view noun);
/// In the largest unit that gives a whole part, such as "784.80 us".
std::string spell_duration(std::int64_t ns);
/// A share of a whole, such as "12.5%".
std::string spell_percent(double percent);
/// Safe for a terminal, and at most 60 of its columns wide: the middle of a longer name gives way to "...".
std::string spell_name(std::string_view name);

/// Breaks a paragraph into lines of at most 100 columns, at spaces. The first starts with `lead`, the rest with spaces.
std::string wrap(std::string_view paragraph, std::string_view lead);

/// A line of a table. Only its last part, the label, may hold characters that are not one column wide.
struct Line {
    std::vector<std::string> figures;
    std::string label;
};

/// Aligns the figures to the right, with the labels after them.
std::string line_up(const std::vector<Line>& lines);

}  // namespace npupipe::text
