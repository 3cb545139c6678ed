// Which tables a timeline shows, and how.
#pragma once

#include <npupipe/records.hpp>

#include "timeline/note_spool.hpp"

namespace npupipe::timeline {

/// Puts the slices and counter values of a table's rows into the spool. Most tables have none.
void note_table(Table table, NoteSpool& spool);

}  // namespace npupipe::timeline
