// The clocks of a live source's sessions, each fitted to its readings.
#pragma once

#include <map>
#include <span>

#include "decode/records.hpp"
#include "decode/session_records.hpp"

namespace npupipe::actors {

/// It reports each device's drift and error bound in the table `clock_fits`: now and then, and as a session ends.
class FittedClocks {
public:
    explicit FittedClocks(core::Outlet& outlet) : outlet_{outlet} {}

    /// Whether the records at hand are a session's.
    bool is_in_session() const { return current_ != nullptr; }

    void follow(const SessionMark& mark);
    void add(const ClockReading& reading);
    void convert(std::span<TickSpan> spans);
    void convert(std::span<TickTask> tasks);

private:
    struct Session {
        std::map<std::uint32_t, ClockFit> fits;  ///< by device
        core::Watermark reached = core::start_of_time;
        core::Watermark report_at = core::start_of_time;
    };

    void report(const Session& session);

    core::Outlet& outlet_;
    std::map<std::uint32_t, Session> sessions_;
    Session* current_ = nullptr;
};

}  // namespace npupipe::actors
