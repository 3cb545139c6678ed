// Holds what the poller has taken until its round has ended.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "pypto/rounds.hpp"

namespace npupipe::actors {

class LiveRounds {
public:
    explicit LiveRounds(core::Account& account) : account_{account} {}

    CoreTrace& trace() { return trace_; }
    /// Of the runs that are held, or 0.
    std::int64_t latest_start_ns() const;

    /// Removes and returns the rounds with numbers below `finished`.
    std::vector<Round> take(std::int64_t finished);
    /// Removes and returns all rounds, ended or not.
    std::vector<Round> take_all() { return take(INT64_MAX); }

private:
    core::Account& account_;
    CoreTrace trace_;
    std::set<Core> seen_cores_;
    bool have_types_varied_ = false;
    std::uint32_t next_number_ = 0;
    std::int64_t finished_ = 0;  ///< at the last call
};

}  // namespace npupipe::actors
