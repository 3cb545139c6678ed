// A hybrid model has layers that mix their tokens without attention, often with kernels that no table knows.
#pragma once

#include <span>
#include <vector>

#include "model/outline.hpp"

namespace npupipe::actors {

/// Finds the parts that stand, again and again, ahead of a feed-forward part like one that follows attention.
/// Returns a position in each: that of its last product but one, which can stand for attention.
std::vector<std::size_t> unknown_mixers(std::span<const Landmark> outline);

}  // namespace npupipe::actors
