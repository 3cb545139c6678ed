#include "join/session_joins.hpp"

#include <stdexcept>

namespace npupipe::actors {

SessionJoins::SessionJoins(const Join::Settings& settings, core::Outlet& outlet)
    : settings_{settings}, outlet_{outlet} {
    // A kernel that once had no operator's span is not likely to get one, and a live view should not wait for it.
    constexpr std::chrono::nanoseconds live_span_patience = std::chrono::milliseconds{25};
    settings_.span_patience = std::min(settings.patience, live_span_patience);
    // A task whose launch record never comes holds back all later ones, and rows must appear within a second.
    settings_.record_patience = settings.patience / 4;
    // A collector's watermark is only its guess of how soon the driver hands records over.
    settings_.log_patience = settings.patience;
}

void SessionJoins::add(core::BatchRef batch) {
    if (batch->holds<CaptureRecord>()) return open(std::move(batch));
    if (batch->holds<SessionMark>()) {
        follow(batch->records<SessionMark>().front());
    } else if (batch->holds<ClockReading>()) {
        const ClockReading& reading = batch->records<ClockReading>().front();
        sessions_.at(current_).capture->set_clock(reading.device, reading.line);
    } else if (const auto session = sessions_.find(current_); session != sessions_.end()) {
        return add_batch(std::move(batch), session->second.join, outlet_);
    }
    outlet_.emit(std::move(batch));
}

/// Sinks get only the first session's capture record, which stands for all.
void SessionJoins::open(core::BatchRef batch) {
    const CaptureInfo& info = **batch->records<CaptureRecord>().front().info;
    const bool is_new = sessions_.try_emplace(current_, info, settings_, outlet_).second;
    if (!is_new || (has_opened_ && current_ == 1)) throw std::runtime_error("works on one live source, and no other");
    if (!std::exchange(has_opened_, true)) outlet_.emit(std::move(batch));
}

void SessionJoins::follow(const SessionMark& mark) {
    current_ = mark.session;
    if (mark.reached == core::start_of_time) return;
    // The tasks that were already queued when collection began have run by this time.
    const std::int64_t settled_ns = sessions_.at(current_).capture->start_ns + settings_.patience.count();
    advance(mark.reached);
    forgive_losses_at_session_bounds(mark, settled_ns);
}

/// Tasks that ran while collection was switched on or off lack some records, and that is no loss. A real loss at such
/// a moment is still reported, by its cause or as a gap in the log.
void SessionJoins::forgive_losses_at_session_bounds(const SessionMark& mark, std::int64_t settled_ns) {
    namespace reason = core::reason;
    const bool is_at_end = mark.ends_midway && mark.reached == core::end_of_time;
    if (!is_at_end && !mark.began_midway) return;
    outlet_.account().forgive({&reason::begin_missing, &reason::end_missing, &reason::launch_missing,
                               &reason::task_missing, &reason::operator_missing},
                              reason::switched_midway, is_at_end ? core::end_of_time : settled_ns);
}

void SessionJoins::advance(core::Watermark time) {
    Join& join = sessions_.at(current_).join;
    join.advance(time);
    release_all(join, false);
    if (time != core::end_of_time) return;
    join.finish();
    sessions_.erase(current_);
}

/// This overdraws the edges' credit, by no more than the join holds.
void SessionJoins::release_all(Join& join, bool flush) {
    for (bool has_more = true; has_more;) {
        core::BatchRef tasks = outlet_.pool().make<TickTask>();
        has_more = join.release(*tasks, tasks_per_batch, flush);
        outlet_.emit(std::move(tasks));
    }
}

void SessionJoins::flush() {
    for (auto& [number, session] : sessions_) {
        emit_one(SessionMark{number}, outlet_);
        release_all(session.join, true);
    }
    if (sessions_.contains(current_)) emit_one(SessionMark{current_}, outlet_);
}

void SessionJoins::finish() {
    while (!sessions_.empty()) {
        current_ = sessions_.begin()->first;
        emit_one(SessionMark{current_}, outlet_);
        advance(core::end_of_time);
    }
}

}  // namespace npupipe::actors
