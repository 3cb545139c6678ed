#include "support/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/characters.hpp"

namespace npupipe::text {
namespace {

/// Never too few: no character below the Hangul letters is wide, and most in use above them are.
std::size_t columns_of(const Character& character) { return character.code < 0x1100 ? 1 : 2; }

std::size_t columns_of(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) columns += columns_of(take_character(text));
    return columns;
}

/// Removes whole characters that fill at least so many columns, and returns how many they fill.
std::size_t skip_columns(std::string_view& text, std::size_t columns) {
    std::size_t skipped = 0;
    while (skipped < columns) skipped += columns_of(take_character(text));
    return skipped;
}

}  // namespace

std::string spell_count(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string spell_count(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", spell_count(count), noun, count == 1 ? "" : "s");
}

std::string spell_percent(double percent) { return std::isfinite(percent) ? fmt::format("{:.1f}%", percent) : "-"; }

std::string spell_duration(std::int64_t ns) {
    auto value = static_cast<double>(ns);
    if (std::abs(value) < 1000) return fmt::format("{} ns", ns);
    for (const char* unit : {"us", "ms"}) {
        value /= 1000;
        if (std::abs(value) < 999.995) return fmt::format("{:.2f} {}", value, unit);
    }
    return fmt::format("{:.2f} s", value / 1000);
}

std::string spell_name(std::string_view name) {
    constexpr std::size_t max_columns = 60;
    constexpr std::size_t head_columns = 34;
    constexpr std::string_view gap = "...";

    std::string whole = make_printable(name);
    const std::size_t columns = columns_of(whole);
    if (columns <= max_columns) return whole;

    // Kernels of one family differ only at the end of their names.
    std::string_view tail = whole;
    skip_columns(tail, head_columns);
    const std::string head = whole.substr(0, whole.size() - tail.size());
    skip_columns(tail, columns + gap.size() - max_columns);
    return fmt::format("{}{}{}", head, gap, tail);
}

std::string wrap(std::string_view paragraph, std::string_view lead) {
    constexpr std::size_t max_columns = 100;
    std::string text{lead};
    std::size_t columns = lead.size();
    while (!paragraph.empty()) {
        const std::string_view word = paragraph.substr(0, paragraph.find(' '));
        paragraph.remove_prefix(std::min(word.size() + 1, paragraph.size()));
        if (columns > lead.size()) {
            const bool fits = columns + 1 + columns_of(word) <= max_columns;
            text += fits ? " " : '\n' + std::string(lead.size(), ' ');
            columns = fits ? columns + 1 : lead.size();
        }
        text += word;
        columns += columns_of(word);
    }
    return text + '\n';
}

std::string line_up(const std::vector<Line>& lines) {
    std::vector<std::size_t> widths;
    for (const Line& line : lines) {
        widths.resize(std::max(widths.size(), line.figures.size()));
        for (std::size_t i = 0; i < line.figures.size(); ++i) widths[i] = std::max(widths[i], line.figures[i].size());
    }
    std::string text;
    for (const Line& line : lines) {
        for (std::size_t i = 0; i < line.figures.size(); ++i)
            text += fmt::format("  {:>{}}", line.figures[i], widths[i]);
        text += line.label.empty() ? "\n" : fmt::format("  {}\n", line.label);
    }
    return text;
}

}  // namespace npupipe::text
