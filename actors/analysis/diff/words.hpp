// Spells the figures of a comparison for a person.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::actors::diff {

inline std::int64_t whole(double value) { return std::llround(std::clamp(value, -0x1p62, 0x1p62)); }
inline std::string spell_time(double ns) { return (whole(ns) < 0 ? "-" : "") + text::spell_duration(std::abs(whole(ns))); }
inline std::string spell_change(double ns) { return (whole(ns) < 0 ? "" : "+") + spell_time(ns); }
inline std::string spell_calls(double count) { return text::spell_count(static_cast<std::uint64_t>(whole(count))); }

inline std::string spell_percent(std::optional<double> percent) {
    return percent ? fmt::format("{:+.1f}%", std::abs(*percent) < 0.05 ? 0.0 : *percent) : "-";
}

/// For text from a profile, inside a sentence. Markdown shows what is between backquotes as it is.
inline std::string in_backquotes(std::string_view text) { return '`' + text::make_printable(text, "`") + '`'; }
inline std::string quoted_name(std::string_view name) { return in_backquotes(std::string_view{text::spell_name(name)}); }

}  // namespace npupipe::actors::diff
