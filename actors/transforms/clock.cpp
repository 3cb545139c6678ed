#include "transforms/clock.hpp"

#include "clock/anchored_clocks.hpp"
#include "clock/fitted_clocks.hpp"

namespace npupipe::actors {
namespace {

class Clock final : public core::Actor {
public:
    Clock(const Options& /*options*/, core::Outlet& outlet) : outlet_{outlet} {}

    void on_batch(core::BatchRef batch) override {
        if (batch->holds<SessionMark>()) return fitted_.follow(batch->records<SessionMark>().front());
        if (batch->holds<ClockReading>()) return fitted_.add(batch->records<ClockReading>().front());
        if (batch->holds<CaptureRecord>()) {
            anchored_.open(*batch);
        } else if (batch->holds<TickSpan>()) {
            batch = outlet_.own(std::move(batch));
            const std::span spans = batch->records<TickSpan>();
            fitted_.is_in_session() ? fitted_.convert(spans) : anchored_.convert(spans);
            batch->relabel<npupipe_span>();
        } else if (batch->holds<TickTask>()) {
            batch = outlet_.own(std::move(batch));
            if (!fitted_.is_in_session()) return anchored_.add_tasks(std::move(batch));
            fitted_.convert(batch->records<TickTask>());  // fitted clocks leave no offset to estimate
            batch->relabel<npupipe_task>();
        }
        outlet_.emit(std::move(batch));
    }

    core::Watermark on_watermark(core::Watermark time) override { return anchored_.advance(time); }
    void on_flush() override { anchored_.flush(); }
    void finish(npupipe_ending /*ending*/) override { anchored_.finish(); }

private:
    core::Outlet& outlet_;
    AnchoredClocks anchored_{outlet_};
    FittedClocks fitted_{outlet_};
};

}  // namespace

core::ComponentType clock_type() {
    return {
        .name = "clock",
        .help =
            "Converts ticks to nanoseconds since the Unix epoch. It estimates a capture's offsets, and fits a live "
            "source's clocks.",
        .accepts = core::tick_records | core::timed_records | core::tables,
        .consumes = core::tick_records,
        .produces = core::timed_records,
        .make = core::make_actor<Clock>,
    };
}

}  // namespace npupipe::actors
