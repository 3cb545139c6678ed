// The clocks of a live source's sessions, each fitted to its readings.
#pragma once

#include <map>
#include <span>

#include "decode/records.hpp"
#include "decode/session_records.hpp"
#include "support/columns.hpp"

namespace npupipe::actors {

inline constexpr auto clock_fits_table = declare_table(
    "clock_fits", "How well a live device's clock is known: a row every 10 s, and one when its session ends.",
    column::device, column::instant("at_ns", "At(us)", "The time that the session had reached"),
    column::real("drift_ppm", "Drift(ppm)", "How far the device's counter is off its stated rate").in("ppm"),
    column::duration("error_bound_ns", "Error Bound(us)", "The most that a converted time can be wrong by"));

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
