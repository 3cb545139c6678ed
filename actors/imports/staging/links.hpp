// Links each task with its launch and its PyTorch operator. Every step is a merge of two sorted streams, so no table
// of ids is held in memory.
#pragma once

#include "staging/staging.hpp"

namespace npupipe::imports {

/// Fills the staging's `links` and `operator_rows`.
void link_tasks(Staging& staging);

}  // namespace npupipe::imports
