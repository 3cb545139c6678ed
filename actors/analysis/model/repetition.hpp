// Finds what repeats in a sequence of symbols, in linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace npupipe::actors {

using Symbols = std::span<const std::uint32_t>;

/// The shortest unit of the longest stretch that is one unit over and over, at least twice. Empty if there is none.
/// It looks from each eighth of the sequence, so it can miss a stretch that has less than two units after any of them.
Symbols repeating_unit(Symbols sequence);

/// Where a unit occurs, from the left and without overlap.
std::vector<std::size_t> occurrences(Symbols unit, Symbols sequence);

}  // namespace npupipe::actors
