// Gives the ranks of a job their numbers, and their groups one name each.
#pragma once

#include <vector>

#include "ranks/rank.hpp"

namespace npupipe::actors::ranks {

/// A raw capture has a group's name, communication.json its hash, and a table or a trace the last three digits of that.
/// Where ranks come in different forms, all get the fullest name.
void unify_group_names(std::vector<Rank>& ranks);

/// Null if no group says where the rank stands in it.
const Membership* largest_group(const Rank& rank);

/// Also sorts them by number, and then by time.
void give_numbers(std::vector<Rank>& ranks);

}  // namespace npupipe::actors::ranks
