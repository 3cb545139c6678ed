// Spells the figures of a comparison for a person.
#pragma once

#include <fmt/core.h>
#include <npupipe/diff.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>

#include "support/characters.hpp"
#include "support/layout.hpp"

namespace npupipe::words {

inline std::int64_t rounded(double value) { return std::llround(std::clamp(value, -0x1p62, 0x1p62)); }
inline std::string spell_time(double ns) {
    return (rounded(ns) < 0 ? "-" : "") + text::spell_duration(std::abs(rounded(ns)));
}
inline std::string spell_change(double ns) { return (rounded(ns) < 0 ? "" : "+") + spell_time(ns); }
inline std::string spell_calls(double count) { return text::spell_count(static_cast<std::uint64_t>(rounded(count))); }

inline std::string spell_percent(std::optional<double> percent) {
    return percent ? fmt::format("{:+.1f}%", std::abs(*percent) < 0.05 ? 0.0 : *percent) : "-";
}

/// For text from a profile, inside a sentence. Markdown shows what is between backquotes as it is.
inline std::string in_backquotes(std::string_view text) { return '`' + text::make_printable(text, "`") + '`'; }
inline std::string quoted_name(std::string_view name) {
    return in_backquotes(std::string_view{text::spell_name(name)});
}

/// Any other kind of step is only a letter, which may mean different steps in two runs.
inline bool is_named_kind(std::string_view kind) { return kind == "prefill" || kind == "decode"; }

/// Such as "decode step". A letter is worth showing only if there are several kinds.
inline std::string step_unit(const std::string& kind, bool is_only_kind) {
    return is_named_kind(kind) ? kind + " step" : is_only_kind || kind.empty() ? "step" : "step (kind " + kind + ')';
}

/// Such as "a step" or "the run".
inline std::string one_unit(const std::string& unit) {
    return unit == "run" ? "the run" : "a " + text::make_printable(unit, "`");
}

/// Puts "b2" before "b16".
inline bool is_before_by_numbers(const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
}

inline const char* spell_outcome(OperatorChange::Outcome outcome) {
    constexpr std::array names{"slower", "faster", "within spread", "new", "vanished"};
    return names.at(static_cast<std::size_t>(outcome));
}

/// "X", or "X -> Y" for two operators that were paired.
inline std::string name_of_operator(const OperatorChange& change) {
    if (change.before && change.after && change.before->name != change.after->name)
        return change.before->name + " -> " + change.after->name;
    return (change.before ? change.before : change.after)->name;
}

}  // namespace npupipe::words
