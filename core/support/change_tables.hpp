// Chooses and spells the rows of a comparison that a person sees, on the console and in Markdown alike.
#pragma once

#include <npupipe/diff.hpp>

#include <string>
#include <vector>

#include "support/layout.hpp"

namespace npupipe::words {

/// Only the title and the labels of the rows hold text from a profile, and those are as they came.
struct ChangeTable {
    std::string title;
    text::Line header;
    std::vector<text::Line> rows;
};

/// The parts and the groups of each whole, the memory peaks, and the members. Each has `top` rows at most, and then
/// one for the rest; but every block is listed.
std::vector<ChangeTable> change_tables(const Comparison& comparison, std::size_t top);

/// The few shapes that changed most, if the operator has several.
std::vector<const OperatorChange*> notable_shapes(const OperatorChange& change);

/// The few members that are worth showing in full: those that fail the gate, or are clearly slower.
std::vector<const Comparison*> notable_members(const Comparison& comparison);

}  // namespace npupipe::words
