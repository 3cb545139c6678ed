// Cuts a trace into rounds. No entry names its round, so they are told apart by stage times and by tasks that repeat.
#pragma once

#include <cstdint>
#include <vector>

#include "ledger/account.hpp"
#include "pypto/trace.hpp"

namespace npupipe::actors {

/// One launch of the operator. No two of its runs have one key.
struct Round {
    std::uint32_t number = 0;
    std::vector<CoreRun> runs;  ///< by start
    std::vector<StageStamp> stamps;
    bool has_stale_types = false;  ///< its cores' types may be those of a later round, with another block count
};

/// PyPTO calls the AI CPU's lane AIV, since it clears the buffer's type to that. The lane's index gives it away.
void relabel_ai_cpu(CoreTrace& trace);

/// Sorts the runs by start, and leaves out those that repeat another exactly.
void order_runs(CoreTrace& trace, core::Account& account);

/// Gives each run its reading. The runs are in order.
void join_counters(CoreTrace& trace, core::Account& account);

/// Takes the trace's runs, which are in order, and its stamps. A round that no stamp names gets the number after the
/// one before, or `first_number`.
std::vector<Round> cut_rounds(CoreTrace& trace, std::uint32_t first_number = 0);

}  // namespace npupipe::actors
