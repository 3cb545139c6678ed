#include "config/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace npupipe::core {
namespace {

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

/// Counts insertions, deletions, replacements and swaps of neighbours. Case is free.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    const auto same = [&](std::size_t i, std::size_t j) { return lower(a[i - 1]) == lower(b[j - 1]); };
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j);
            if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid) {
    constexpr std::size_t longest_word = 40;  // comparing is quadratic, and nobody types more
    if (word.size() > longest_word) return std::nullopt;
    std::optional<std::string> best;
    std::size_t to_beat = (word.size() + 2) / 3 + 1;
    for (const std::string& candidate : valid) {
        if (candidate.size() >= word.size() + to_beat) continue;
        const std::size_t distance = edit_distance(word, candidate);
        if (distance < to_beat) {
            to_beat = distance;
            best = candidate;
        }
    }
    return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& valid) {
    if (const auto meant = nearest(word, valid)) return fmt::format("; did you mean '{}'?", *meant);
    if (valid.empty()) return "";
    const std::size_t shown = std::min<std::size_t>(valid.size(), 20);
    return fmt::format("; choose from {}{}", fmt::join(valid.data(), valid.data() + shown, ", "),
                       shown < valid.size() ? ", ..." : "");
}

}  // namespace npupipe::core
