// The records by which one live source carries several sessions, each a capture of its own, as far as `clock`.
#pragma once

#include "capture/clock_fit.hpp"
#include "engine/outlet.hpp"

namespace npupipe::actors {

/// The records up to the next of these belong to a session. Without any, they belong to number 0.
struct SessionMark {
    static constexpr core::Kind kind = core::first_control_kind;

    std::uint32_t session;
    /// The session's own watermark, so that a process which stalls holds no other up. At end_of_time it is over.
    core::Watermark reached = core::start_of_time;
    /// Collection was switched on, or off, while the process ran. So tasks at that edge lack records.
    bool began_midway = false;
    bool ends_midway = false;
};

struct ClockReading {
    static constexpr core::Kind kind = core::first_control_kind + 1;

    std::uint32_t device;  ///< NPUPIPE_NONE for the host
    std::uint64_t hz;
    ClockFit::Bracket bracket;
    TickClock line;  ///< near enough to pace and expire by
};

template <class Record>
void emit_one(const Record& record, core::Outlet& outlet) {
    core::BatchRef batch = outlet.pool().make<Record>();
    batch->append(record);
    outlet.emit(std::move(batch));
}

}  // namespace npupipe::actors
