// Joins the sessions of a live source. Each is a capture of its own, with its own clocks and watermark.
#pragma once

#include <map>

#include "decode/session_records.hpp"
#include "join/batch_join.hpp"

namespace npupipe::actors {

class SessionJoins {
public:
    SessionJoins(const Join::Settings& settings, core::Outlet& outlet);

    /// The first batch must be a SessionMark. Tasks are emitted as their session's marks advance.
    void add(core::BatchRef batch);
    /// Emits all tasks that need no record that is still to come.
    void flush();
    /// Ends the sessions that a failed source has left open.
    void finish();

private:
    /// A session's clocks change as it runs, so it has its own copy of its capture.
    struct Session {
        Session(const CaptureInfo& info, const Join::Settings& settings, core::Outlet& outlet)
            : capture{std::make_shared<CaptureInfo>(info)}, join{capture, settings, outlet.names(), outlet.account()} {}

        std::shared_ptr<CaptureInfo> capture;
        Join join;
    };

    void open(core::BatchRef batch);
    void follow(const SessionMark& mark);
    void advance(core::Watermark time);
    void release_all(Join& join, bool flush);
    void forgive_losses_at_session_bounds(const SessionMark& mark, std::int64_t settled_ns);

    Join::Settings settings_;
    core::Outlet& outlet_;
    std::map<std::uint32_t, Session> sessions_;
    std::uint32_t current_ = 0;  ///< the session that the next records belong to
    bool has_opened_ = false;
};

}  // namespace npupipe::actors
