// Puts a Join between batches: it takes the records of each batch, and emits the spans and tasks that result.
#pragma once

#include "engine/outlet.hpp"
#include "join/join.hpp"

namespace npupipe::actors {

inline constexpr std::size_t tasks_per_batch = 1024;

/// Batches of a kind that the join does not use are passed on as they are.
void add_batch(core::BatchRef batch, Join& join, core::Outlet& outlet);

}  // namespace npupipe::actors
