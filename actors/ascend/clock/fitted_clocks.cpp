#include "clock/fitted_clocks.hpp"

#include "table/table_builder.hpp"

namespace npupipe::actors {
namespace {

constexpr std::int64_t first_report_ns = 1'000'000'000;
constexpr std::int64_t report_period_ns = 10'000'000'000;

}  // namespace

void FittedClocks::follow(const SessionMark& mark) {
    current_ = &sessions_[mark.session];
    if (mark.reached == core::end_of_time) {
        report(*current_);
        sessions_.erase(mark.session);
        current_ = nullptr;
    } else if (mark.reached != core::start_of_time) {
        current_->reached = mark.reached;
        if (current_->report_at == core::start_of_time) current_->report_at = mark.reached + first_report_ns;
        if (mark.reached < current_->report_at) return;
        current_->report_at = mark.reached + report_period_ns;
        report(*current_);
    }
}

void FittedClocks::add(const ClockReading& reading) {
    const auto [fit, is_new] = current_->fits.try_emplace(reading.device, reading.hz, reading.bracket);
    if (!is_new) fit->second.add(reading.bracket);
}

void FittedClocks::convert(std::span<TickSpan> spans) {
    ClockFit& host = current_->fits.at(NPUPIPE_NONE);
    for (TickSpan& ticks : spans) {
        ticks.span.start_ns = host.unix_ns(ticks.start());
        ticks.span.end_ns = host.unix_ns(ticks.end());
    }
}

void FittedClocks::convert(std::span<TickTask> tasks) {
    ClockFit& host = current_->fits.at(NPUPIPE_NONE);
    for (TickTask& ticks : tasks) {
        npupipe_task& task = ticks.task;
        ClockFit& clock = (task.flags & NPUPIPE_TASK_XPU) != 0 ? host : current_->fits.at(task.device);
        task.start_ns = clock.unix_ns(ticks.start());
        task.end_ns = clock.unix_ns(ticks.end());
        if (ticks.launch() != Ticks{0}) task.launch_ns = host.unix_ns(ticks.launch());
    }
}

void FittedClocks::report(const Session& session) {
    namespace cell = core::cell;
    core::TableBuilder table{outlet_.names(), clock_fits_table};
    for (const auto& [device, fit] : session.fits) {
        if (device == NPUPIPE_NONE || session.reached == core::start_of_time) continue;
        table.add_row({cell::integer(device), cell::instant(session.reached), cell::real(fit.drift_ppm()),
                       cell::duration(fit.bound_ns())});
    }
    core::BatchRef tables = outlet_.pool().make<npupipe_table>();
    table.move_to(*tables, false);
    outlet_.account().created += tables->size();
    outlet_.emit(std::move(tables));
}

}  // namespace npupipe::actors
