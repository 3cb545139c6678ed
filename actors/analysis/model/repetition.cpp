#include "model/repetition.hpp"

#include <algorithm>

namespace npupipe::actors {
namespace {

/// For each position, for how long the sequence from there is like its own beginning: the Z algorithm.
std::vector<std::uint32_t> prefix_matches(Symbols sequence) {
    std::vector<std::uint32_t> lengths(sequence.size());
    for (std::size_t i = 1, left = 0, right = 0; i < sequence.size(); ++i) {
        std::size_t length = i < right ? std::min<std::size_t>(right - i, lengths[i - left]) : 0;
        while (i + length < sequence.size() && sequence[length] == sequence[i + length]) ++length;
        lengths[i] = static_cast<std::uint32_t>(length);
        if (i + length <= right) continue;
        left = i;
        right = i + length;
    }
    return lengths;
}

}  // namespace

Symbols repeating_unit(Symbols sequence) {
    constexpr std::size_t looks = 8;
    Symbols unit;
    std::size_t longest = 0;
    for (std::size_t look = 0; look < looks; ++look) {
        std::size_t start = sequence.size() * look / looks;
        const std::vector<std::uint32_t> matches = prefix_matches(sequence.subspan(start));
        std::size_t period = 0;
        std::size_t length = 0;
        for (std::size_t shift = 1; shift < matches.size(); ++shift) {
            if (matches[shift] < shift || shift + matches[shift] <= length) continue;
            period = shift;
            length = shift + matches[shift];
        }
        for (; period > 0 && start > 0 && sequence[start - 1] == sequence[start - 1 + period]; ++length) --start;
        if (length > longest) unit = sequence.subspan(start, period);
        longest = std::max(longest, length);
    }
    return unit;
}

std::vector<std::size_t> occurrences(Symbols unit, Symbols sequence) {
    std::vector<std::size_t> starts;
    if (unit.empty()) return starts;
    std::vector<std::uint32_t> both{unit.begin(), unit.end()};
    both.insert(both.end(), sequence.begin(), sequence.end());
    const std::vector<std::uint32_t> matches = prefix_matches(both);
    for (std::size_t i = 0; i < sequence.size(); ++i) {
        if (matches[unit.size() + i] < unit.size()) continue;
        starts.push_back(i);
        i += unit.size() - 1;
    }
    return starts;
}

}  // namespace npupipe::actors
