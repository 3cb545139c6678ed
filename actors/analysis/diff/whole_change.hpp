// Compares the time of one unit of work, and splits the change into parts that add up to it.
#pragma once

#include "diff/unit_choice.hpp"

namespace npupipe::actors::comparing {

/// It is a regression if it is clearly slower, and by more than `fail_over`.
WholeChange compare_whole(const UnitPair& pair, std::optional<double> fail_over);

}  // namespace npupipe::actors::comparing
